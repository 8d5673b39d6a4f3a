"""Parts to a `Document`, the same way for every format."""

import re
from collections.abc import Iterable, Sequence

from peeksum.errors import InputError
from peeksum.reading.asides import mark_aside_sections, mark_stray_asides
from peeksum.reading.document import NO_PROSE, Block, Document
from peeksum.reading.headings import mark_headings
from peeksum.reading.parts import Part
from peeksum.reading.punctuation import ends_sentence
from peeksum.reading.speakers import mark_speakers

_OPENING_WORDS = 1000
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff]")


def tidy(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def assemble(parts: Iterable[Part], name: str, warnings: Sequence[str] = ()) -> Document:
    """Lay parts out with a blank line between them."""
    kept, pieces, size = [], [], 0
    pages: list[tuple[int, int]] = []
    for part in parts:
        if not part.text.strip():
            continue
        label = f"{part.speaker}: " if part.speaker else ""
        part.start = size + len(label)
        for offset, number in part.pages:
            if not pages or pages[-1][1] != number:
                pages.append((part.start + offset, number))
        kept.append(part)
        pieces.append(label + part.text)
        size += len(pieces[-1]) + 2
    if not kept:
        raise InputError(f"{name}: there is no text in it; give a file with something to summarize")
    blocks, notes = label_parts(kept)
    return Document("\n\n".join(pieces), blocks, name, pages=tuple(pages), warnings=(*warnings, *notes))


def label_parts(parts: list[Part]) -> tuple[tuple[Block, ...], tuple[str, ...]]:
    """The blocks of parts that know their offsets, and any warning."""
    mark_speakers(parts)
    mark_stray_asides(parts)
    mark_headings(parts)
    mark_aside_sections(parts)
    warnings: tuple[str, ...] = ()
    if parts and not _has_prose(parts):
        warnings = (NO_PROSE,)
        words = 0
        for part in [part for part in parts if part.kind == "aside"] or parts:
            part.kind = "text"
            words += len(part.text.split())
            if words >= _OPENING_WORDS:
                break
    blocks = tuple(
        Block(p.start, p.start + len(p.text), p.kind if p.kind in ("heading", "aside") else "prose", p.speaker)
        for p in parts
    )
    return blocks, warnings


def _has_prose(parts: list[Part]) -> bool:
    """A few captions between tables are not prose."""
    texts = [part.text for part in parts if part.kind in ("text", "item")]
    if any(map(ends_sentence, texts)):
        return True
    return sum(map(len, texts)) * 3 > sum(len(part.text) for part in parts if part.kind == "aside")
