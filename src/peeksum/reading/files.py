"""One file, one document."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from peeksum.errors import InputError, PeeksumError, first_line
from peeksum.reading import limits
from peeksum.reading.document import Document
from peeksum.reading.formats import REFUSED, reader_for, unsupported
from peeksum.reading.options import ReadOptions

COLLECTIONS = (".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")


def read(path: str | Path) -> Document:
    """Read one document. Raises `InputError`, with the cause and the fix, if that cannot be done."""
    started, name, suffix = time.perf_counter(), str(path), Path(path).suffix.lower()
    if suffix in COLLECTIONS:
        raise InputError(f"{name}: this is a collection of documents; read it with peeksum.reading.read_all")
    if suffix in REFUSED:
        raise InputError(unsupported(name, suffix))
    with opened(path) as stream:
        limits.FILE.check(os.fstat(stream.fileno()).st_size, name)
        data = drain(stream, name)
    return replace(parse(data, ReadOptions(name), suffix), seconds=time.perf_counter() - started)


def parse(data: bytes, options: ReadOptions, suffix: str = "") -> Document:
    name = options.name
    if not data:
        raise InputError(f"{name}: the file is empty; give one with text in it")
    reader = reader_for(data, suffix)
    try:
        return replace(reader.read(data, options), language=options.language)
    except PeeksumError:
        raise
    except MemoryError:
        raise InputError(f"{name}: there is not enough memory to read it; split the file") from None
    except Exception as error:
        # Parsers raise anything at all on a damaged file, and one such file must not end a night's batch.
        cause = first_line(error)[:120]
        raise InputError(f"{name}: the file is damaged ({cause}); fetch or export it again") from error


def drain(stream: BinaryIO, name: str, head: bytes = b"") -> bytes:
    """The rest of a stream whose size may be unknown, as a pipe's is."""
    pieces, size = [head], len(head)
    while piece := stream.read(1 << 20):
        size += len(piece)
        limits.FILE.check(size, name)
        pieces.append(piece)
    return b"".join(pieces)


@contextmanager
def opened(path: str | Path) -> Iterator[BinaryIO]:
    try:
        with Path(path).open("rb") as stream:
            yield stream
    except FileNotFoundError:
        raise InputError(f"{path}: no such file; check the path") from None
    except IsADirectoryError:
        raise InputError(f"{path}: this is a folder; name a file in it") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path and its permissions") from None
