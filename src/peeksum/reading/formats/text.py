"""Plain text."""

import time
from dataclasses import replace

from peeksum.errors import InputError
from peeksum.reading.assembly import labelled
from peeksum.reading.decoding import decode_document
from peeksum.reading.document import Document
from peeksum.reading.hyphens import Joiner
from peeksum.reading.options import ReadOptions
from peeksum.reading.paragraphs import paragraphs


def from_text(text: str, id: str = "text", query: str | None = None) -> Document:
    """A document whose text is exactly `text`, so that offsets into one are offsets into the other."""
    started = time.perf_counter()
    return replace(labelled(text, paragraphs(text), id), query=query, seconds=time.perf_counter() - started)


def read(data: bytes, options: ReadOptions) -> Document:
    name = options.name
    decoded = decode_document(data, options)
    text = decoded.text
    parts = paragraphs(text)
    if not parts:
        raise InputError(f"{name}: the file is empty but for white space; give one with text in it")
    joiner = Joiner([line.strip() for line in text.split("\n")])
    pieces, done, size = [], 0, 0
    for part in parts:
        gap, done = text[done : part.start], part.start + len(part.text)
        if part.kind != "aside" and "\n" in part.text:
            part.text = joiner.join([line.strip() for line in part.text.split("\n")])
        part.start = size + len(gap)
        size = part.start + len(part.text)
        pieces += [gap, part.text]
    return labelled("".join(pieces) + text[done:], parts, name, decoded.warnings)
