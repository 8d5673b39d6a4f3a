"""JSONL, CSV and Parquet files, a row at a time."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice, repeat
from pathlib import Path
from typing import Any, BinaryIO

from peeksum.errors import InputError, first_line
from peeksum.reading import limits
from peeksum.reading.decoding import decode_lines
from peeksum.reading.delimited import Records, find_header
from peeksum.reading.files import COLLECTIONS, opened
from peeksum.reading.options import ReadOptions

_UNDECODED = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Row:
    """`values` by lower-cased column name. With an `error`, they are whatever could be read."""

    line: int  # where the row begins, from 1; in Parquet, the row's number
    values: dict[str, Any] = field(default_factory=dict)
    error: str | None = None  # one line, starting with "file:line: "
    warnings: tuple[str, ...] = ()


def column_key(name: object) -> str:
    return str(name).strip().lower()


def rows(
    path: str | Path, required: Sequence[str], optional: Sequence[str] = (), encoding: str | None = None
) -> Iterator[Row]:
    """Every row that is not empty. A bad row has an `error`; a file that cannot be read raises `InputError`.

    The `optional` columns help to tell the header from a title above it.
    """
    name, suffix = str(path), Path(path).suffix.lower()
    if suffix not in COLLECTIONS:
        raise InputError(f"{name}: not a collection; give a file that ends in {', '.join(COLLECTIONS)}")
    wanted = [column_key(column) for column in required]
    options = ReadOptions(name, encoding)
    with opened(path) as stream:
        if suffix == ".parquet":
            found = _parquet_rows(stream, name, wanted)
        elif suffix in (".csv", ".tsv"):
            found = _csv_rows(
                stream, options, wanted, [column_key(column) for column in optional], "\t" if suffix == ".tsv" else ","
            )
        else:
            found = json_rows(stream, options, wanted)
        first = next(found, None)
        if first is None:
            raise InputError(f"{name}: there are no rows; give one document per row")
        yield first
        yield from found


def json_rows(stream: BinaryIO, options: ReadOptions, required: Sequence[str], head: bytes = b"") -> Iterator[Row]:
    name, (lines, warnings) = options.name, decode_lines(stream, options, head)
    longest = limits.TEXT.size
    for number, pieces in groupby(lines, lambda line: line.number):
        line = next(pieces).text
        if len(line) > longest:
            yield Row(number, error=f"{name}:{number}: {limits.TEXT.refusal()}")
            continue
        if not line.strip():
            continue
        try:
            # Pairs, because a dict would silently keep only the last of two equal keys.
            record = json.loads(line, strict=False, object_pairs_hook=_Object)
        except (ValueError, RecursionError) as error:
            cause = (
                f"{error.msg.removesuffix(' at')} at column {error.colno}"
                if isinstance(error, json.JSONDecodeError)
                else "too large"
            )
            yield Row(number, error=f"{name}:{number}: not valid JSON ({cause}); put one JSON object on each line")
            continue
        if isinstance(record, _Object):
            yield _row(record.pairs, name, number, required, () if line.isascii() else warnings)
        else:
            yield Row(number, error=f"{name}:{number}: not a JSON object; put one JSON object on each line")


class _Object(dict[str, Any]):
    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def _row(
    pairs: Iterable[tuple[str, Any]], name: str, line: int, required: Sequence[str], warnings: tuple[str, ...] = ()
) -> Row:
    values: dict[str, Any] = {}
    problem = None
    for column, value in pairs:
        key = column_key(column)
        if key in required and values.get(key, value) != value:
            problem = f"there are two columns named {key!r}; rename one"
        if isinstance(value, str) and not value.isascii() and _UNDECODED.search(value):
            problem = (
                f"column {key!r} has bytes that are not text; mend the row, or name the file's encoding with --encoding"
            )
        else:
            values.setdefault(key, value)
    problem = problem or _missing(values, required)
    return Row(line, values, f"{name}:{line}: {problem}" if problem else None, warnings)


def shown(columns: Iterable[str]) -> str:
    """Column names, for a message."""
    return ", ".join(repr(column[:30]) for column in islice(columns, 12)) or "none"


def _missing(columns: Iterable[str], required: Sequence[str]) -> str | None:
    found = list(columns)
    for column in required:
        if column not in found:
            return f"there is no column {column!r} (found {shown(found)}); rename the column, or name the one to use"
    return None


def _csv_rows(
    stream: BinaryIO, options: ReadOptions, required: Sequence[str], optional: Sequence[str], usual: str
) -> Iterator[Row]:
    name, (lines, warnings) = options.name, decode_lines(stream, options)
    header, separator, lines = find_header(lines, required, optional, usual)
    if not any(header):
        raise InputError(f"{name}: the file is empty; give a header and one document per row")
    if problem := _missing(filter(None, header), required):
        raise InputError(f"{name}: {problem}")
    for line, cells, problem in Records(lines, separator, len(header)):
        if problem:
            yield Row(line, error=f"{name}:{line}: {problem}")
        elif any(cell.strip() for cell in cells) and [column_key(cell) for cell in cells] != header:
            pairs = zip(header, chain(cells, repeat("")), strict=False)
            row = _row(pairs, name, line, required, () if all(map(str.isascii, cells)) else warnings)
            if any(cell.strip() for cell in cells[len(header) :]):
                cause = (
                    f"{len(cells)} cells under {len(header)} columns; put quotes around text that holds {separator!r}"
                )
                row = Row(line, row.values, f"{name}:{line}: {cause}")
            yield row


def _parquet_rows(stream: BinaryIO, name: str, required: Sequence[str]) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        if problem := _missing(map(column_key, file.schema_arrow.names), required):
            raise InputError(f"{name}: {problem}")
        records = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(16, use_threads=False))
        for number, record in enumerate(records, 1):
            if any(value is not None for value in record.values()):
                yield _row(record.items(), name, number, required)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{name}: the Parquet file is damaged ({first_line(error)}); export it again") from None
