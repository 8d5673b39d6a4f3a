"""Bytes to text."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import BinaryIO, NamedTuple

from peeksum.errors import InputError
from peeksum.reading import limits
from peeksum.reading.options import ReadOptions

SAMPLE_BYTES = 1 << 20
_DEBRIS = re.compile(r"\x1b\[[\d;]*[mK]|[\0\x1a]")


class Line(NamedTuple):
    """A line with its end. One that is over the limit on text comes in several pieces, all with the same number."""

    number: int
    text: str


@dataclass(frozen=True)
class Decoded:
    text: str
    warnings: tuple[str, ...] = ()  # for the document
    guessed: str | None = None  # the encoding, if none was given and the bytes were not sound Unicode


def decode(data: bytes, options: ReadOptions) -> Decoded:
    """The text of a whole file, without its byte-order mark."""
    limits.TEXT.check(len(data), options.name)
    encoding = options.encoding or _encoding_of(data, options.name)
    text = data.decode(encoding, "replace").removeprefix("\ufeff")
    warnings = () if data.isascii() and text.isascii() else _doubts(encoding, options)
    if "\ufffd" in text and (lost := text.count("\ufffd") - data.decode(encoding, "ignore").count("\ufffd")):
        warnings += (
            f"the text is not valid {encoding} in {lost} {'place' if lost == 1 else 'places'}, now marked \ufffd; "
            "mend the file, or name its encoding with --encoding",
        )
    return Decoded(text, warnings, encoding if warnings and not options.encoding else None)


def decode_document(data: bytes, options: ReadOptions) -> Decoded:
    """`decode`, with LF line ends, and without the colour codes and NUL padding that programs leave in their output."""
    decoded = decode(data, options)
    return replace(decoded, text=_DEBRIS.sub("", decoded.text.replace("\r\n", "\n").replace("\r", "\n")))


def decode_lines(stream: BinaryIO, options: ReadOptions, head: bytes = b"") -> tuple[Iterator[Line], tuple[str, ...]]:
    """The lines of a stream of any length, and any warning about its encoding. `head` was already taken from it.

    A byte that does not decode becomes a lone surrogate, so that it costs one row and not the rest of the file.
    """
    head = head or stream.read(SAMPLE_BYTES)
    # A plain-ASCII opening says nothing about the rest, which is UTF-8 far more often than not.
    plain = head.isascii() and b"\0" not in head
    encoding = options.encoding or ("utf-8" if plain else _encoding_of(head, options.name))
    text = io.TextIOWrapper(io.BufferedReader(_Resumed(head, stream)), encoding, "surrogateescape", newline="")
    return _lines(text, options.name), _doubts(encoding, options)


def _lines(stream: io.TextIOWrapper, name: str) -> Iterator[Line]:
    number, longest = 1, limits.TEXT.size
    try:
        while text := stream.readline(longest + 1):
            yield Line(number, text.removeprefix("\ufeff"))
            number += text.endswith(("\n", "\r"))
    except UnicodeError:
        raise InputError(f"{name}: the file is not valid {stream.encoding}; save it again as UTF-8") from None


def _encoding_of(data: bytes, name: str) -> str:
    import chardet

    # The rare legacy code pages are left out: on English with a few accents they outbid Windows-1252.
    found = chardet.detect(
        _without_strays(data),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) or 1,
        prefer_superset=True,
    )["encoding"]
    if found is None:
        raise InputError(f"{name}: this is binary data, not text; save it as text, PDF, DOCX, HTML or EPUB")
    return found


def _without_strays(data: bytes) -> bytes:
    """chardet rules UTF-8 out for one bad byte, however many good characters there are, and has no option not to."""
    sound = data.decode("utf-8", "ignore")
    kept = sound.encode()
    beyond_ascii = len(sound) - len(sound.encode("ascii", "ignore"))
    return kept if beyond_ascii >= len(data) - len(kept) and b"\0" not in data else data


def _doubts(encoding: str, options: ReadOptions) -> tuple[str, ...]:
    if options.encoding or encoding.lower().startswith("utf"):
        return ()
    return (
        f"the text is not Unicode, and was read as {encoding}; if that is wrong, name its encoding with --encoding",
    )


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
