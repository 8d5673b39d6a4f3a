"""JSONL, CSV and Parquet files, a row at a time."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, BinaryIO

from peeksum.errors import InputError, first_line
from peeksum.reading import limits
from peeksum.reading.decoding import decode_lines
from peeksum.reading.files import COLLECTIONS, opened

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_LINES = 50
_UNDECODED = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Row:
    """`values` by lower-cased column name. With an `error`, they are whatever could be read."""

    line: int  # where the row begins, from 1; in Parquet, the row's number
    values: dict[str, Any] = field(default_factory=dict)
    error: str | None = None  # one line, starting with "file:line: "


def column_key(name: object) -> str:
    return str(name).strip().lower()


def rows(path: str | Path, required: Sequence[str]) -> Iterator[Row]:
    """Every row that is not empty. A bad row has an `error`; a file that cannot be read raises `InputError`."""
    name, suffix = str(path), Path(path).suffix.lower()
    if suffix not in COLLECTIONS:
        raise InputError(f"{name}: not a collection; give a file that ends in {', '.join(COLLECTIONS)}")
    wanted = [column_key(column) for column in required]
    with opened(path) as stream:
        if suffix == ".parquet":
            found = _parquet_rows(stream, name, wanted)
        elif suffix in (".csv", ".tsv"):
            found = _csv_rows(decode_lines(stream, name), name, wanted, "\t" if suffix == ".tsv" else ",")
        else:
            found = json_rows(decode_lines(stream, name), name, wanted)
        first = next(found, None)
        if first is None:
            raise InputError(f"{name}: there are no rows; give one document per row")
        yield first
        yield from found


def json_rows(lines: Iterable[str], name: str, required: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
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
            yield _row(record.pairs, name, number, required)
        else:
            yield Row(number, error=f"{name}:{number}: not a JSON object; put one JSON object on each line")


class _Object(dict[str, Any]):
    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def _row(pairs: Iterable[tuple[str, Any]], name: str, line: int, required: Sequence[str]) -> Row:
    values: dict[str, Any] = {}
    problem = None
    for column, value in pairs:
        key = column_key(column)
        if key in required and values.get(key, value) != value:
            problem = f"there are two columns named {key!r}; rename one"
        if isinstance(value, str) and not value.isascii() and _UNDECODED.search(value):
            problem = f"column {key!r} has bytes that are not text; save the file again as UTF-8"
        else:
            values.setdefault(key, value)
    problem = problem or _missing(values, required)
    return Row(line, values, f"{name}:{line}: {problem}" if problem else None)


def _missing(columns: Iterable[str], required: Sequence[str]) -> str | None:
    found = list(columns)
    for column in required:
        if column not in found:
            shown = ", ".join(repr(other[:30]) for other in found[:12]) or "none"
            return f"there is no column {column!r} (found {shown}); rename the column, or name the one to use"
    return None


def _csv_rows(lines: Iterator[str], name: str, required: Sequence[str], usual: str) -> Iterator[Row]:
    header, separator, offset = _find_header(lines, name, required, usual)
    csv.field_size_limit(max(csv.field_size_limit(), min(limits.TEXT.size, 2**31 - 1)))
    # A TSV may quote its cells or hold quotation marks as they are, and only strict reading tells which.
    raw: list[str] = []
    reader = csv.reader(_recording(lines, raw), delimiter=separator, strict=True, skipinitialspace=True)
    while True:
        line = offset + reader.line_num + 1
        raw.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if separator != "\t" or len(raw) != 1:
                span = f"lines {line} to {offset + reader.line_num}" if len(raw) > 1 else "this line"
                cause = limits.TEXT.refusal() if "limit" in str(error) else "close it, and double any inside a cell"
                yield Row(line, error=f"{name}:{line}: a quotation mark leaves {span} unreadable; {cause}")
                continue
            cells = raw[0].rstrip("\r\n").split("\t")
        if not any(cell.strip() for cell in cells) or [column_key(cell) for cell in cells] == header:
            continue
        row = _row(zip(header, chain(cells, repeat("")), strict=False), name, line, required)
        if any(cell.strip() for cell in cells[len(header) :]):
            problem = f"{len(cells)} cells under {len(header)} columns; put quotes around text that holds {separator!r}"
            row = Row(line, row.values, f"{name}:{line}: {problem}")
        yield row


def _recording(lines: Iterable[str], record: list[str]) -> Iterator[str]:
    for line in lines:
        record.append(line)
        yield line


def _find_header(lines: Iterator[str], name: str, required: Sequence[str], usual: str) -> tuple[list[str], str, int]:
    """The first line that names the required columns, the separator with which it does, and its number."""
    widest: list[str] = []
    for number, line in enumerate(islice(lines, _HEADER_WITHIN_LINES), 1):
        for separator in chain(usual, _SEPARATORS):
            cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
            header = [column_key(cell) for cell in cells]
            if any(header) and not _missing(header, required):
                return header, separator, number
            if sum(map(bool, header)) > len(widest) and (number == 1 or len(widest) < 2):
                widest = [column for column in header if column]
    if not widest:
        raise InputError(f"{name}: the file is empty; give a header and one document per row")
    raise InputError(f"{name}: {_missing(widest, required)}")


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
