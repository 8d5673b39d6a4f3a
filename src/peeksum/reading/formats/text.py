"""Plain text."""

import time
from collections.abc import Sequence
from dataclasses import replace

from peeksum.errors import InputError
from peeksum.reading.assembly import assemble, labelled
from peeksum.reading.decoding import decode_document
from peeksum.reading.document import Document
from peeksum.reading.hyphens import Joiner
from peeksum.reading.options import ReadOptions
from peeksum.reading.paragraphs import paragraphs
from peeksum.reading.parts import Part
from peeksum.reading.transcripts import find_transcript
from peeksum.reading.typewriting import plainly_typed


def from_text(text: str, id: str = "text", query: str | None = None) -> Document:
    """A document whose text is exactly `text`, so that offsets into one are offsets into the other."""
    started = time.perf_counter()
    transcript = find_transcript(text)
    blanked, parts = transcript.in_place() if transcript else (plain := plainly_typed(text), paragraphs(plain))
    return replace(_unaltered(text, blanked, parts, id), query=query, seconds=time.perf_counter() - started)


def _unaltered(text: str, blanked: str, parts: list[Part], name: str, warnings: Sequence[str] = ()) -> Document:
    interrupted = blanked != text and any(
        text[p.start : p.start + len(p.text)].split() != p.text.split() for p in parts
    )
    return replace(labelled(text, parts, name, warnings), blanked=blanked if interrupted else None)


def read(data: bytes, options: ReadOptions) -> Document:
    name = options.name
    decoded = decode_document(data, options)
    if transcript := find_transcript(decoded.text):
        if transcript.is_chat:  # its dates stay in the text, since seconds from the first message do not tell them
            return _unaltered(decoded.text, *transcript.in_place(), name, decoded.warnings)
        return assemble(transcript.parts(), name, decoded.warnings)
    text = plainly_typed(decoded.text)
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
