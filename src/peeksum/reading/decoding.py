"""Bytes to text."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import BinaryIO

from peeksum.errors import InputError
from peeksum.reading import limits
from peeksum.reading.options import ReadOptions

SAMPLE_BYTES = 1 << 20
_DEBRIS = re.compile(r"\x1b\[[\d;]*[mK]|[\0\x1a]")


@dataclass(frozen=True)
class Decoded:
    text: str
    warnings: tuple[str, ...] = ()  # for the document
    guessed: str | None = None  # the encoding, if it was neither Unicode nor given


def encoding_of(data: bytes, name: str) -> str:
    import chardet

    # The rare legacy code pages are left out: on English with a few accents they outbid Windows-1252.
    found = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) or 1, prefer_superset=True
    )["encoding"]
    if found is None:
        raise InputError(f"{name}: this is binary data, not text; save it as text, PDF, DOCX, HTML or EPUB")
    return found


def decode(data: bytes, options: ReadOptions) -> Decoded:
    """The text of a whole file, without its byte-order mark."""
    name = options.name
    limits.TEXT.check(len(data), name)
    encoding = options.encoding or encoding_of(data, name)
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: byte {error.start} is not valid {encoding}; save the file again as UTF-8") from None
    if options.encoding or encoding.lower().startswith(("utf", "ascii")) or text.isascii():
        return Decoded(text)
    return Decoded(
        text, (f"the text is not Unicode and was read as {encoding}; if that is wrong, give --encoding",), encoding
    )


def decode_document(data: bytes, options: ReadOptions) -> Decoded:
    """`decode`, with LF line ends, and without the colour codes and NUL padding that programs leave in their output."""
    decoded = decode(data, options)
    return replace(decoded, text=_DEBRIS.sub("", decoded.text.replace("\r\n", "\n").replace("\r", "\n")))


def decode_lines(stream: BinaryIO, name: str, head: bytes = b"") -> Iterator[str]:
    """The lines of a stream of any length, with their ends. `head` is what was already taken from it.

    A byte that does not decode becomes a lone surrogate, so that it costs one row and not the rest of the file.
    """
    head = head or stream.read(SAMPLE_BYTES)
    # A plain-ASCII opening says nothing about the rest, which is UTF-8 far more often than not.
    encoding = "utf-8" if head.isascii() and b"\0" not in head else encoding_of(head, name)
    longest = limits.TEXT.size
    whole = io.BufferedReader(_Resumed(head, stream))
    lines = io.TextIOWrapper(whole, codecs.lookup(encoding).name, errors="surrogateescape", newline="")
    try:
        while line := lines.readline(longest + 1):
            limits.TEXT.check(len(line), f"{name} (one line of it)")
            yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"{name}: the file is not valid {encoding}; save it again as UTF-8") from None


class _Resumed(io.RawIOBase):
    """A pipe cannot seek back over the sample."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
