"""The documents of a combination, each as a sketch and a way to get it whole."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from peeksum.errors import InputError
from peeksum.reading import Columns, Document, Unreadable, read, read_all
from peeksum.reading.files import COLLECTIONS
from peeksum.storage import digest
from peeksum.summarize.combining.sketch import VERSION, Sketch
from peeksum.summarize.given import Given, as_document
from peeksum.summarize.writers.cache import SKETCHES_FILE, PassageCache

_STORED_AT_ONCE = 50


@dataclass(frozen=True)
class Entry:
    id: str
    sketch: Sketch
    load: Callable[[], Document]


def from_documents(documents: Iterable[Given], language: str) -> Iterator[Entry | Unreadable]:
    """Entries for documents that are at hand. A plain string is named by its place, from 1."""
    for number, given in enumerate(documents, 1):
        document = as_document(given, keep_going=True, name=f"text {number}")
        yield document if isinstance(document, Unreadable) else _entry(document, language, partial(_itself, document))


def from_files(
    inputs: Sequence[str],
    columns: Columns,
    encoding: str | None,
    language: str,
    cache: bool,
    output: os.stat_result | None,
) -> Iterator[Entry | Unreadable]:
    """Entries for files and folders, but for the `output`. With the `cache`, an unchanged file is not read."""
    store = PassageCache(SKETCHES_FILE) if cache else None
    known: list[Entry] = []
    keys: dict[str, str] = {}
    fresh: dict[str, list[int]] = {}
    roots = [Path(name) for name in inputs]

    def is_known(id: str) -> bool:
        if not (status := _status(id, roots)):
            return False
        if output and os.path.samestat(status, output):
            return True
        state = status.st_size, status.st_mtime_ns, status.st_ctime_ns
        keys[id] = key = digest(VERSION, os.path.realpath(id), state, encoding, language)
        if stored := store and store.get([key]).get(key):
            known.append(Entry(id, Sketch.unpacked(stored), partial(read, id, encoding=encoding)))
        return bool(stored)

    for document in read_all(inputs, columns, is_known, encoding=encoding):
        yield from known
        known.clear()
        if isinstance(document, Unreadable):
            yield document
            continue
        key = keys.pop(document.id, None)  # a row, or standard input, cannot be read again
        entry = _entry(
            document, language, partial(read, document.id, encoding=encoding) if key else partial(_itself, document)
        )
        if store and key and isinstance(entry, Entry):
            fresh[key] = entry.sketch.packed()
            if len(fresh) == _STORED_AT_ONCE:
                store.put(fresh)
                fresh.clear()
        yield entry
    if store:
        store.put(fresh)
    yield from known


def _entry(document: Document, language: str, load: Callable[[], Document]) -> Entry | Unreadable:
    try:
        sketch = Sketch.of(document, language)
    except InputError as error:
        return Unreadable(document.id, str(error))
    if not sketch.words:
        return Unreadable(document.id, f"{document.id}: has no prose to summarize. Check that it is the right file.")
    return Entry(document.id, sketch, load)


def _status(id: str, roots: Sequence[Path]) -> os.stat_result | None:
    """That of the file which an id names, unless the id is a row's."""
    path = Path(id)
    try:
        is_file = path.is_file() and any(map(path.is_relative_to, roots)) and path.suffix.lower() not in COLLECTIONS
        return path.stat() if is_file else None
    except (OSError, ValueError):
        return None


def _itself(document: Document) -> Document:
    return document
