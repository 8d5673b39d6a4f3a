"""Words to spans: stretches of text on one baseline with no wide gap in them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from peeksum.reading.assembly import tidy
from peeksum.reading.formats.pdf.fractions import join_fractions
from peeksum.reading.formats.pdf.words import Sheet, Word
from peeksum.reading.superscripts import raised

_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?!um)|cmbx|sfbx", re.IGNORECASE)
_MONOSPACED = re.compile(rb"mono(?!type)|courier|consol|menlo|cmtt|sftt|nimbusmon", re.IGNORECASE)
_WIDE_GAP = 0.95  # ems; a narrow gutter is about one


@dataclass(slots=True)
class Span:
    text: str
    left: float
    right: float
    y: float  # of the baseline, growing down the page
    size: float
    bold: bool
    monospaced: bool
    marked: bool  # it opened with a footnote mark
    gap: float = 0.0  # the widest inside it, in ems, once spans are joined into a line


@dataclass
class Page:
    number: int
    spans: list[Span]
    top: float
    bottom: float


def page_of(sheet: Sheet) -> Page:
    spans = map(_span, _runs(join_fractions(sheet.words)))
    return Page(sheet.number, [span for span in spans if span.text or span.marked], sheet.top, sheet.bottom)


def _runs(words: list[Word]) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in words:
        if run:
            last, em = run[-1], max(run[-1].size, word.size)
            if (
                word.line != last.line
                or abs(word.y - last.y) > 0.7 * em
                or word.left - last.right > _WIDE_GAP * em
                or word.right < last.left - em
            ):
                yield run
                run = []
        run.append(word)
    if run:
        yield run


def _span(words: list[Word]) -> Span:
    weights: Counter[float] = Counter()
    for word in words:
        weights[word.size] += len(word.text)
    size = weights.most_common(1)[0][0]
    full = [word for word in words if word.size >= 0.85 * size]
    y = sorted(word.y for word in full)[len(full) // 2]
    text, high, marked, reached = "", "", False, words[0].left
    for word in words:
        # PDFium breaks the line around a superscript, so its white space there proves nothing.
        gap = word.left - reached
        space = " " if gap > 0.18 * size or (word.spaced and gap > 0.05 * size) else ""
        reached = word.right
        if word.size < 0.85 * size and y - word.y > 0.15 * size:
            marked = marked or not text
            high += word.text
            continue
        text += (raised(high, text) if high else "") + space + word.text
        high = ""
    text += raised(high, text) if high else ""
    fonts = [word.font for word in (full[0], full[len(full) // 2], full[-1])]
    bold, monospaced = (all(pattern.search(font) for font in fonts) for pattern in (_BOLD, _MONOSPACED))
    soft = "\xad" * text.endswith("\xad")
    # Characters beyond the first plane arrive as surrogate pairs.
    text = tidy(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace") + soft
    return Span(
        text,
        min(word.left for word in words),
        max(word.right for word in words),
        y,
        round(size, 1),
        bold,
        monospaced,
        marked,
    )
