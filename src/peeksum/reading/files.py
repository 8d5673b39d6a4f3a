"""One file, one document."""

import os
import re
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
_WHISPER_TABLE = re.compile(rb"(?:\xef\xbb\xbf)?start\tend\ttext\r?\n")


def read(
    path: str | Path | bytes | BinaryIO,
    *,
    name: str | None = None,
    encoding: str | None = None,
    password: str | None = None,
    language: str | None = None,
) -> Document:
    """Read one document. Raises `InputError`, with the cause and the fix, if that cannot be done.

    Bytes and binary streams need a `name`. It is the document's id, and its ending picks the reader.
    """
    started = time.perf_counter()
    own_name = str(path) if isinstance(path, str | os.PathLike) else getattr(path, "name", None)
    if not isinstance(name := name or own_name, str):
        raise InputError('bytes and streams need a name, whose ending tells their format; add one, as name="a.pdf"')
    options = ReadOptions(name, encoding, password, language)
    suffix = (Path(name).suffix or Path(str(own_name)).suffix).lower()
    if suffix in COLLECTIONS and suffix != ".tsv":
        raise _is_a_collection(name)
    if suffix in REFUSED:
        raise InputError(unsupported(name, suffix))
    data = _contents(path, name)
    if suffix == ".tsv" and not _WHISPER_TABLE.match(data):
        raise _is_a_collection(name)
    return replace(parse(data, options, suffix), seconds=time.perf_counter() - started)


def is_whisper_table(path: Path) -> bool:
    """Whether `path` is the TSV in which Whisper saves one transcript, and so no collection."""
    if path.suffix.lower() != ".tsv" or not os.path.isfile(path):  # noqa: PTH113 (Path.is_file can raise)
        return False
    with opened(path) as stream:
        return bool(_WHISPER_TABLE.match(stream.read(32)))


def _is_a_collection(name: str) -> InputError:
    return InputError(f"{name}: this is a collection of documents; read it with peeksum.reading.read_all")


def _contents(source: str | Path | bytes | BinaryIO, name: str) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        limits.FILE.check(len(source), name)
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        with opened(source) as stream:
            limits.FILE.check(os.fstat(stream.fileno()).st_size, name)
            return drain(stream, name)
    try:
        if isinstance(source.read(0), str):
            raise InputError(f'{name}: the stream gives text, not bytes; open it with mode "rb"')
        return drain(source, name)
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: the stream cannot be read ({first_line(error)}); open it again") from error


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
