"""Parts to a `Document`, the same way for every format."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from peeksum.errors import InputError
from peeksum.reading.asides import mark_aside_sections, mark_stray_asides
from peeksum.reading.document import Block, Document
from peeksum.reading.headings import mark_headings
from peeksum.reading.mail_headers import mark_mail_headers
from peeksum.reading.parts import Part, tidy
from peeksum.reading.punctuation import ends_sentence
from peeksum.reading.speakers import mark_speakers
from peeksum.reading.transcripts import with_turns

__all__ = ["assemble", "labelled", "tidy"]

_NO_PROSE = "the document has no running prose, so its opening rows stand in for it"
_OPENING_WORDS = 1000


def assemble(parts: Iterable[Part], name: str, warnings: Sequence[str] = ()) -> Document:
    """Lay parts out with a blank line between them."""
    kept, pieces, size = [], [], 0
    pages: list[tuple[int, int]] = []
    for part in with_turns([part for part in parts if part.text.strip()]):
        label = (f"{part.speaker}: " if part.speaker else "") + part.label
        part.start = size + len(label)
        for offset, number in part.pages:
            if not pages or pages[-1][1] != number:
                pages.append((part.start + offset, number))
        kept.append(part)
        pieces.append(label + part.text)
        size += len(pieces[-1]) + 2
    if not kept:
        raise InputError(f"{name}: there is no text in it; give a file with something to summarize")
    return replace(labelled("\n\n".join(pieces), kept, name, warnings), pages=tuple(pages))


def labelled(text: str, parts: list[Part], name: str, warnings: Sequence[str] = ()) -> Document:
    """The document whose `parts` already know their offsets in `text`."""
    mark_mail_headers(parts)
    mark_speakers(parts)
    mark_stray_asides(parts)
    mark_headings(parts)
    mark_aside_sections(parts)
    has_prose = not parts or _has_prose(parts)
    if not has_prose:
        warnings = (*warnings, _NO_PROSE)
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
    times = tuple((part.start + offset, time) for part in parts for offset, time in part.times)
    return Document(text, blocks, name, warnings=tuple(warnings), has_prose=has_prose, times=times)


def _has_prose(parts: list[Part]) -> bool:
    """A few captions between tables are not prose."""
    texts = [part.text for part in parts if part.kind in ("text", "item")]
    if any(map(ends_sentence, texts)):
        return True
    return sum(map(len, texts)) * 3 > sum(len(part.text) for part in parts if part.kind == "aside")
