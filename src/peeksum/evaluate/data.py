"""Documents with any reference summaries, checked and sampled."""

import hashlib
import heapq
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from peeksum.errors import ConfigError, InputError, first_line
from peeksum.evaluate.dataset import Dataset
from peeksum.evaluate.pairs import find_pairs, read_pair
from peeksum.reading import Document, from_text
from peeksum.reading.collections import Row, column_key, rows

_LIKE_A_SUMMARY = re.compile("summ|abstract|highlight|reference|target|gold")


@dataclass(frozen=True)
class Item:
    """A document, and the summaries that it is scored against, if there are any."""

    document: Document
    references: tuple[str, ...]


@dataclass(frozen=True)
class Sample:
    """The part of a data set that was drawn."""

    tested: list[Item]  # in the order of the source
    spare: list[Item]  # outside `limit`, for fitting
    available: int
    skipped: list[str]  # why, for each row that `skip_invalid` left out


@dataclass(frozen=True)
class _Entry:
    """A checked row. Finding its paragraphs waits until it has been drawn."""

    id: str
    place: str
    references: tuple[str, ...]
    document: Callable[[], Document]


def load_examples(path: Path, encoding: str | None = None) -> list[Item]:
    """Every document of a JSONL, CSV or Parquet file with the usual columns, or of a folder of pairs."""
    items = load_sample(Dataset(path=path), encoding=encoding).tested
    if not items[0].references:
        raise ConfigError(f"{path}: has no summaries to learn from. Give each document one, in a column 'summary'.")
    return items


def load_sample(dataset: Dataset, seed: int = 0, at_least: int = 0, encoding: str | None = None) -> Sample:
    """Check every row, and draw `limit` of them, with spares up to `at_least`. A larger limit keeps those drawn."""
    seed = seed if dataset.seed is None else dataset.seed
    positions: dict[str, int] = {}
    skipped: list[str] = []

    def rank(entry: _Entry) -> bytes:
        return hashlib.sha256(ascii((seed, entry.id)).encode()).digest()

    entries = _usable(dataset, positions, skipped, encoding)
    try:
        drawn = heapq.nsmallest(max(dataset.limit, at_least), entries, rank) if dataset.limit else list(entries)
    except InputError as error:  # no document was tried, so this is the experiment's fault
        raise ConfigError(str(error)) from None
    if not drawn:
        cause = f" (the first: {skipped[0]})" if skipped else ""
        raise ConfigError(f"{dataset.path or dataset.hub}: no row can be used{cause}. Give documents with summaries.")
    tested = sorted(drawn[: dataset.limit], key=lambda entry: positions[entry.id])
    items = [Item(entry.document(), entry.references) for entry in tested + drawn[len(tested) :]]
    return Sample(items[: len(tested)], items[len(tested) :], len(positions), skipped)


def reading_warnings(documents: Iterable[Document]) -> list[str]:
    """The first few kinds of warning that reading gave, each once."""
    first: dict[str, str] = {}
    for document in documents:
        for warning in document.warnings:
            first.setdefault(warning, f"{document.id}: {warning}")
    return list(first.values())[:5]


def _usable(dataset: Dataset, positions: dict[str, int], skipped: list[str], encoding: str | None) -> Iterator[_Entry]:
    first: _Entry | None = None
    for check in _pending(dataset, encoding):
        try:
            entry = check()
            first = first or entry
            if bool(entry.references) != bool(first.references):
                lacking, other = (first, entry) if entry.references else (entry, first)
                raise InputError(f"{lacking.place}: has no summary, though {other.place} has; give all one, or none")
            if entry.id in positions:
                raise InputError(f"{entry.place}: the id {entry.id!r:.60} is used twice; give each row its own")
        except InputError as error:
            if not dataset.skip_invalid:
                raise
            skipped.append(str(error))
        else:
            positions[entry.id] = len(positions)
            yield entry


def _pending(dataset: Dataset, encoding: str | None) -> Iterable[Callable[[], _Entry]]:
    path, columns = dataset.path, dataset.columns
    if path and path.is_dir():
        pairs = find_pairs(path)
        has_summaries = any(files["summary"] for files in pairs.values())
        return [partial(_from_pair, id, files, encoding, has_summaries) for id, files in pairs.items()]
    if path and not path.exists():
        raise InputError(f"{path}: no such file or folder; check the path")
    named = [name for name in (columns.document, *(columns.summary or ()), columns.id, columns.query) if name]
    found = _file_rows(path, named, encoding) if path else _hub_rows(dataset, named)
    return (partial(_from_row, row, number, dataset) for number, row in enumerate(found, 1))


def _file_rows(path: Path, named: list[str], encoding: str | None) -> Iterator[Row]:
    """The reader refuses two columns of one name only if that name is required. So require what a table has."""
    if path.suffix.lower() in (".csv", ".tsv"):
        first = next(rows(path, named, encoding=encoding)).values
        named = named + [column for column in ("summary", "summaries") if column in first]
    return rows(path, named, encoding=encoding)


def _from_pair(id: str, files: dict[str, list[Path]], encoding: str | None, needs_summary: bool) -> _Entry:
    document, references = read_pair(id, files, encoding, needs_summary)
    return _Entry(id, str(files["document"][0]), references, lambda: document)


def _hub_rows(dataset: Dataset, named: list[str]) -> Iterator[Row]:
    try:
        from datasets import load_dataset
    except ImportError:
        raise InputError(f"{dataset.hub}: a hub data set needs an extra; run pip install 'peeksum[datasets]'") from None
    try:
        # Streaming fetches the one split. Otherwise the training split, often gigabytes, comes too.
        records = load_dataset(
            dataset.hub, dataset.subset, split=dataset.split, revision=dataset.revision, streaming=True
        )
        for number, record in enumerate(records, 1):
            values = {column_key(column): value for column, value in record.items()}
            if absent := [name for name in named if column_key(name) not in values]:
                raise LookupError(f"there is no column {absent[0]!r}, only {', '.join(values)}")
            yield Row(number, values)
    except Exception as error:  # the library raises errors of several unrelated families
        raise InputError(
            f"{dataset.hub}: cannot be loaded ({first_line(error)}); check its name, split, columns and the network"
        ) from error


def _from_row(row: Row, number: int, dataset: Dataset) -> _Entry:
    if row.error:
        raise InputError(row.error)
    columns, place = dataset.columns, f"{dataset.path or dataset.hub}:{row.line}"
    id = _cell(row, columns.id or "id", place).strip() or str(number)
    text, query = _cell(row, columns.document, place), _cell(row, columns.query or "query", place)
    if dataset.query_in_first_line:
        query, _, text = text.strip().partition("\n")
    if not text.strip():
        raise InputError(f"{place}: column {columns.document!r} is empty; fill it or remove the row")
    references = _references(row, columns.summary, place)

    def document() -> Document:
        read = from_text(text, id, query.strip() or None)
        return replace(read, warnings=(*row.warnings, *read.warnings))

    return _Entry(id, place, references, document)


def _cell(row: Row, column: str, place: str) -> str:
    value = row.values.get(column_key(column))
    if isinstance(value, list | dict | bytes):
        raise InputError(f"{place}: column {column!r} holds {type(value).__name__}; make it one string")
    return "" if _is_absent(value) else str(value)


def _is_absent(value: Any) -> bool:
    return value is None or value != value  # NaN is how pandas says none


def _references(row: Row, named: tuple[str, ...] | None, place: str) -> tuple[str, ...]:
    if named:
        found = [text for column in named for text in _texts(row, column, place)]
    else:
        found = _texts(row, "summaries", place) or _texts(row, "summary", place)
    if found:
        return tuple(found)
    if present := [column for column in named or ("summary", "summaries") if column_key(column) in row.values]:
        raise InputError(f"{place}: column {present[0]!r} is empty; add a reference summary or remove the row")
    likely = [column for column in row.values if _LIKE_A_SUMMARY.search(column)]
    if named or likely:  # to go on without references would hide the mistake
        shown = ", ".join(repr(column[:30]) for column in list(row.values)[:12])
        raise InputError(f"{place}: there is no column 'summary' (found {shown}); rename one, or set `columns.summary`")
    return ()


def _texts(row: Row, column: str, place: str) -> list[str]:
    value = row.values.get(column_key(column))
    # A CSV cell can hold a list only as text. Scoring that as one long summary would go unnoticed.
    if isinstance(value, str) and value.strip()[:2] in ('["', "['", "[]") and value.strip().endswith("]"):
        try:
            value = json.loads(value, strict=False)
        except ValueError:
            raise InputError(f'{place}: column {column!r} is not a JSON list; write ["one", "two"]') from None
    given: list[Any] = value if isinstance(value, list) else [value]
    texts = [text for text in given if not _is_absent(text)]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{place}: column {column!r} is not text; make it a string or a list of strings")
    return [text.strip() for text in texts if text.strip()]
