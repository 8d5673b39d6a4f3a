"""Text that belongs to a document but not in its summary.

A wrong aside loses content in silence, while a missed one only competes with better sentences. So a heading alone
is seldom enough: "References" is also a topic in programming, and "Funding" one in policy.
"""

import re
from collections.abc import Iterator

from peeksum.reading.parts import Part
from peeksum.reading.punctuation import ends_sentence, is_running_prose


def _titled(names: str) -> re.Pattern[str]:
    return re.compile(rf"(?:[\dIVX]{{1,4}}[.)]?\s+)?(?:{names})[.:]?$", re.IGNORECASE)


_LISTING = _titled(
    r"(?:table of )?contents|(?:list of )?(?:figures|tables|illustrations|plates)|index|see also|external links"
    r"|further reading|related (?:articles|posts|links)|on this page|in this article"
)
_CITATIONS = _titled(
    r"(?:selected? )?(?:references?(?: list| cited| and notes)?|bibliography)|(?:works|literature) cited|sources"
    r"|citations|notes(?: and references)?"
)
_NOTES = _titled(r"(?:foot|end) ?notes?")
_CREDITS = _titled(
    r"acknowledge?ments?|disclaimer|colophon|imprint|about the authors?|transcriber['’]s notes?"
    r"|authors?['’]?s? (?:contact )?(?:information|contributions?|details)|data availability(?: statement)?"
    r"|(?:declaration of )?competing interests?|conflicts? of interest statement"
)
_CREDITS_AT_THE_END = _titled(r"licen[cs]e|copyright(?: notice)?|funding|conflicts? of interests?")
_MOST_CREDIT_WORDS = 400

_CITATION = re.compile(
    r"https?://|\bdoi\b|\bISBN\b|\barXiv\b|\bpp?\. ?\d|\bet al\.|\bIbid\b|\bRetrieved\b|\d\(\d+\)"
    r"|[.,] \(?(?:1[6-9]|20)\d\d[a-z]?[).,;]|\((?:1[6-9]|20)\d\d[a-z]?\)[.,:]|^[A-Z][\w'’-]+,? [A-Z]{1,2}[.,]"
)
_NOT_PROSE = re.compile(
    r"\||\+[-=]{3}"
    r"|\[\^?\d+\]:?\s|\[(?:Illustration|Footnote)\b|\[[^\]]{1,80}\]$|<?(?:https?://|www\.)\S+$|\S+@\S+\.\S+$"
    r"|(?:Figure|Fig\.|FIGURE|FIG\.|Table|TABLE|Listing|Exhibit|Plate|PLATE) [A-Z]?[-\dIVXL]+(?:\.\d+)*"
    r"(?:[.:—](?!\d)| [-–—|] |$)"
    r"|(?:Sources?|Key ?[wW]ords|Index Terms|Photo|Credit|DOI|doi|ISBN|Disclaimer|DISCLAIMER)(?::|—)"
    r"|©|(?:Copyright|COPYRIGHT):? (?:©|\([cC]\)|\d{4})|(?:Page|PAGE) \d+(?: of \d+)?$"
)
_LEADER = re.compile(r"(?:(?:\. ?){4}|…{2}|\t)\s*(?:\d{1,4}|[ivxl]{1,6})$")
_CELL_GAP = re.compile(r"\S(?:[ ]*\t[ \t]*| {3,}| \| )(?=\S)")
_CODE = re.compile(
    r"(?:\w\([^()]*\)+;|\) ?\{|\w = \S+;|^\}[;,)]*)$|^(?:>>> |\$ [a-z]|#include\b|def \w+\(|import [\w.]+;?$)"
)
_LICENCE = (
    "ll rights reserved",
    "No part of this publication",
    "No part of this book",
    "ermission is hereby granted",
    "ermission to make digital or hard copies",
    "SOFTWARE IS PROVIDED",
    "ermission is granted to copy",
    "Redistribution and use in source",
    "This work is licensed under",
    "Licensed under the Apache License",
    "access article distributed under",
    "for the use of anyone anywhere",
    "not subject to copyright protection in the United States",
)
_LEGAL_WORDS = ("copyright", "licen", "permission", "warrant")
_GUTENBERG = re.compile(r"\*{3} ?(START|END) OF TH(?:E|IS) PROJECT GUTENBERG", re.IGNORECASE)
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]{3,}[,.:;]?(?!\S)")
_LETTER = re.compile(r"[^\W\d_]")


def names_apparatus(title: str) -> bool:
    """Whether `title` is one that books and papers give to matter outside the text itself."""
    return len(title) < 50 and any(pattern.match(title) for pattern in (_LISTING, _CITATIONS, _NOTES, _CREDITS))


def mark_stray_asides(parts: list[Part]) -> None:
    """Asides that show what they are wherever they stand."""
    _mark_gutenberg_wrapper(parts)
    for part in parts:
        if not part.speaker and (has_leader(part.text) or (part.kind != "heading" and is_stray(part.text))):
            part.kind = "aside"


def _mark_gutenberg_wrapper(parts: list[Part]) -> None:
    outside: int | None = 0  # where the present stretch of wrapper began; a file may hold several books
    ended = False
    for index, part in enumerate(parts):
        if mark := _GUTENBERG.match(part.text):
            ended = mark[1].upper() == "END"
            if not ended:
                _set_aside(parts[index if outside is None else outside : index + 1])
            outside = index if ended else None
    if ended:
        _set_aside(parts[outside:])


def has_leader(text: str) -> bool:
    """Whether `text` ends as a line of a contents page does, with dots or a tab and a page number."""
    return bool(_LEADER.search(text[-16:]))


def is_stray(text: str) -> bool:
    if not _LETTER.search(text):
        return True
    if len(text) > 1500:  # at this length it may be a whole document with its line breaks lost
        return False
    if _NOT_PROSE.match(text):
        return True
    if len(text) > 18 and any(phrase in text for phrase in _LICENCE):
        return len(text) < 300 or sum(map(text.lower().count, _LEGAL_WORDS)) > 1
    if "=" in text and len(_PLAIN_WORD.findall(text)) * 6 < len(text.split()) and text.count(" ") > 1:
        return True  # a displayed formula
    if ends_sentence(text):
        return False
    return len(_CELL_GAP.findall(text)) > 1 or (len(text) < 300 and bool(_CODE.search(text)))


def mark_aside_sections(parts: list[Part]) -> None:
    """Asides known by the heading over them, or by standing before the text begins."""
    total = sum(len(part.text) for part in parts)
    _mark_title_page(parts, total)
    before, in_citations = 0, False
    for title, body in _sections(parts):
        size = sum(len(part.text) for part in body)
        late = before > 2 * (total - before - size)
        before += size
        if _NOTES.match(title):
            _set_aside([part for part in body if _is_note(part) or not part.text[0].isalpha()])
        elif _LISTING.match(title):
            _set_aside(_until_prose(body))
        elif _CREDITS.match(title) or (late and size < 800 and size * 10 < total and _CREDITS_AT_THE_END.match(title)):
            _set_aside(_opening(body, _MOST_CREDIT_WORDS))
        elif in_citations or _CITATIONS.match(title):  # a bibliography may have subheadings
            cited = sum(bool(_CITATION.search(part.text)) for part in body)
            in_citations = cited * 5 >= len(body) * 2
            if in_citations and _CITATIONS.match(title):
                _set_aside([part for part in body if _is_note(part)])
            elif in_citations:
                _set_aside([part for part in body if not is_running_prose(part.text)])
            elif late and "note" not in title.lower():
                _set_aside(_until_prose(body))


def _mark_title_page(parts: list[Part], total: int) -> None:
    """Authors, addresses, dates and catalogue fields: capitalized fragments before the first sentence."""
    opening = _until_prose(parts)
    fragments = [
        part
        for part in opening
        if part.kind == "text" and not part.speaker and not ends_sentence(part.text) and _mostly_capitalized(part.text)
    ]
    if len(opening) < len(parts) and sum(len(part.text) for part in fragments) * 10 < total:
        _set_aside(fragments)


def _mostly_capitalized(text: str) -> bool:
    words = text.split()
    return sum(word[0].isupper() or word[0].isdigit() or "://" in word for word in words) * 5 >= len(words) * 3


def _sections(parts: list[Part]) -> Iterator[tuple[str, list[Part]]]:
    title = ""
    body: list[Part] = []
    for part in parts:
        if part.kind == "heading":
            yield title, body
            title, body = part.text, []
        elif part.kind != "aside":
            body.append(part)
    yield title, body


def _is_note(part: Part) -> bool:
    """False for the text that takes up again after a list of notes with no heading between."""
    is_paragraph = part.kind == "text" and len(part.text) > 120 and is_running_prose(part.text)
    return not is_paragraph or bool(_CITATION.search(part.text))


def _until_prose(parts: list[Part]) -> list[Part]:
    for index, part in enumerate(parts):
        if part.kind == "text" and is_running_prose(part.text):
            return parts[:index]
    return parts


def _opening(parts: list[Part], words: int) -> list[Part]:
    """A longer section has probably run on past a heading that went unnoticed."""
    for index, part in enumerate(parts):
        words -= len(part.text.split())
        if words < 0:
            return parts[: min(index, 1)]
    return parts


def _set_aside(parts: list[Part]) -> None:
    for part in parts:
        part.kind = "aside"
