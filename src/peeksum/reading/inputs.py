"""Whatever was named on the command line, as one lazy stream of documents."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

from peeksum.errors import InputError
from peeksum.reading import collections, files, formats
from peeksum.reading.collections import Row, column_key, shown
from peeksum.reading.decoding import SAMPLE_BYTES
from peeksum.reading.document import Document
from peeksum.reading.formats.text import from_text
from peeksum.reading.options import ReadOptions

_STDIN = "stdin"
# An opening `{"` in UTF-8 or UTF-16, after any byte-order mark.
_JSON_OBJECT = re.compile(rb'(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*\{[\s\0]*"')


@dataclass(frozen=True)
class Columns:
    """The columns of a collection, in any letter case. Only `document` must be there."""

    id: str = "id"
    document: str = "document"
    query: str = "query"


@dataclass(frozen=True)
class Unreadable:
    """A file or row that gave no document. `error` is one line that names it, the cause and the fix."""

    id: str
    error: str
    file: str | None = field(default=None, compare=False)  # that it came from


# An id, known cheaply, and the work of reading it.
_Pending = tuple[str, Callable[[], Document | Unreadable]]


def read_all(
    inputs: Iterable[str | Path],
    columns: Columns = Columns(),
    skip: Callable[[str], bool] | None = None,
    *,
    encoding: str | None = None,
    password: str | None = None,
    language: str | None = None,
) -> Iterator[Document | Unreadable]:
    """Read files, folders, collections and `-`, in order. `skip` is asked once per id, before that one is parsed."""
    options = ReadOptions(_STDIN, encoding, password, language)
    for name, problem in _files(inputs):
        for id, load in [_failed(name, problem)] if problem else _pending(name, columns, options):
            if skip and skip(id):
                continue
            try:
                result = load()
            except InputError as error:
                result = Unreadable(id, str(error))
            yield replace(result, file=name) if isinstance(result, Unreadable) else result


def _pending(name: str, columns: Columns, options: ReadOptions) -> Iterator[_Pending]:
    try:
        if name == "-":
            yield from _standard_input(columns, options)
        elif _is_collection(Path(name), columns):
            rows = collections.rows(name, [columns.document], [columns.id, columns.query], options.encoding)
            yield from _records(rows, columns, replace(options, name=name))
        else:
            yield name, partial(files.read, **asdict(replace(options, name=name)), path=name)
    except InputError as error:
        yield _failed(_STDIN if name == "-" else name, str(error))


def _is_collection(path: Path, columns: Columns) -> bool:
    if path.suffix.lower() not in files.COLLECTIONS:
        return False
    return column_key(columns.document) == "text" or not files.is_whisper_table(path)


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:
        return False  # opening it gives the better message


def _failed(id: str, error: str) -> _Pending:
    return id, partial(Unreadable, id, error)


def _files(inputs: Iterable[str | Path]) -> Iterator[tuple[str, str | None]]:
    """The inputs, with each folder replaced by its files."""
    for name in map(str, inputs):
        if name in ("", "-") or not _is_folder(folder := Path(name)):
            yield name, None
        else:
            found = _walk(folder, frozenset())
            yield next(found, (name, f"{folder}: the folder has no files; check the path"))
            yield from found


def _walk(folder: Path, ancestors: frozenset[Path]) -> Iterator[tuple[str, str | None]]:
    """Each file's name, and why it cannot be read if that is plain already."""
    real = folder.resolve()
    if real in ancestors:  # a link back up
        return
    try:
        entries = sorted(entry.name for entry in folder.iterdir())
    except OSError as error:
        yield str(folder), f"{folder}: cannot be listed ({error.strerror}); check its permissions"
        return
    for entry in entries:
        # "~$" marks the lock file of a document open in Word; Windows hides it and the others by attribute.
        if entry.startswith((".", "~$")) or entry.lower() in ("thumbs.db", "desktop.ini", "__macosx"):
            continue
        path = folder / entry
        if _is_folder(path):
            yield from _walk(path, ancestors | {real})
        elif path.suffix.lower() not in (*formats.MODULES, *files.COLLECTIONS):
            yield str(path), formats.unsupported(str(path), path.suffix)
        elif _is_special(path):
            yield str(path), f"{path}: this is a pipe or a device, not a file; move it out of the folder"
        else:
            yield str(path), None


def _is_special(path: Path) -> bool:
    try:
        return path.exists() and not path.is_file()
    except OSError:
        return False


def _standard_input(columns: Columns, options: ReadOptions) -> Iterator[_Pending]:
    stream = sys.stdin.buffer
    head = stream.read(SAMPLE_BYTES)
    if not head:
        raise InputError(f"{_STDIN}: the input is empty; pipe some text in, or name a file")
    if _JSON_OBJECT.match(head):
        yield from _records(
            collections.json_rows(stream, options, [column_key(columns.document)], head), columns, options
        )
        return

    def load() -> Document:
        data = files.drain(stream, _STDIN, head)
        started = time.perf_counter()
        return replace(files.parse(data, options), seconds=time.perf_counter() - started)

    yield _STDIN, load


def _records(rows: Iterable[Row], columns: Columns, options: ReadOptions) -> Iterator[_Pending]:
    for row in rows:
        place = f"{options.name}:{row.line}"
        given = row.values.get(column_key(columns.id))
        id = place if given is None or given != given else str(given).strip() or place  # NaN is how pandas says none
        yield (
            _failed(id, row.error) if row.error else (id, partial(_document, row, id, place, columns, options.language))
        )


def _document(row: Row, id: str, place: str, columns: Columns, language: str | None) -> Document:
    text, query = row.values[column_key(columns.document)], row.values.get(column_key(columns.query))
    if text is None or text != text or (isinstance(text, str) and not text.strip()):
        raise InputError(f"{place}: column {columns.document!r} is empty; fill it or remove the row")
    if not isinstance(text, str):
        raise InputError(f"{place}: column {columns.document!r} holds {type(text).__name__}; make it one string")
    if isinstance(query, list | dict):
        raise InputError(f"{place}: column {columns.query!r} holds several values; make it one string")
    document = from_text(text, id, None if query is None or query != query else str(query).strip() or None)
    warnings = (*row.warnings, *_absent_columns(row, columns), *document.warnings)
    return replace(document, warnings=warnings, language=language)


def _absent_columns(row: Row, columns: Columns) -> Iterator[str]:
    """A collection may lack the usual columns, but one that the user named was expected."""
    for role, outcome in [("id", "its line number stands in"), ("query", "it has no query of its own")]:
        column = column_key(getattr(columns, role))
        if column not in (role, "", *row.values):
            yield f"the row has no column {column!r} (found {shown(row.values)}), so {outcome}; check --{role}-column"
