"""One page as spans: stretches of text on one baseline with no wide gap in them. All that touches PDFium's glyphs."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from peeksum.reading.assembly import tidy
from peeksum.reading.superscripts import raised

# Digits and daggers stand apart, since each may be a footnote mark stuck to a word.
_TOKEN = re.compile(r"\d+|[*∗†‡]+|[^\s\d*∗†‡]+")
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uefff\ufffd]")
_LOOSE_ACCENT = re.compile("[´¨˜ˆˇ˘˙˚˝¸¯]")
# PDFium reports a hyphen at the end of a line as U+0002.
_PLAIN = str.maketrans(
    {"\x02": "-", "\ufffe": "-", "‐": "-", "∗": "*", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)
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


class _Word(NamedTuple):
    text: str
    first: int  # character index
    spaced: bool
    left: float
    right: float
    y: float
    size: float
    turn: int  # degrees


def read_page(document: pdfium.PdfDocument, index: int) -> Page | None:
    """None if the page shows something but has no text to be read."""
    try:
        with closing(document[index]) as page, closing(page.get_textpage()) as layer:
            # By character, because the page's text as one string does not line up with character indices.
            codes = (raw.FPDFText_GetUnicode(layer.raw, at) for at in range(layer.count_chars()))
            text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
            visible = len("".join(text.split()))
            if len(_UNMAPPED.findall(text)) > visible / 3 or (visible < 80 and _is_picture(page, blank=not visible)):
                return None
            words = list(_words(layer, text))
            turn = Counter(word.turn for word in words).most_common(1)[0][0] if words else 0
            # Text at another angle is a watermark, a stamp in the margin or the label of an axis.
            spans = [_span(layer, run) for run in _runs([word for word in words if abs(word.turn - turn) < 10])]
            left, bottom, right, top = page.get_bbox()
            edges = [_upright(x, y, turn)[1] for x, y in ((left, top), (right, bottom))]
            return Page(index + 1, [span for span in spans if span.text or span.marked], min(edges), max(edges))
    except pdfium.PdfiumError:
        return None


def _is_picture(page: pdfium.PdfPage, blank: bool) -> bool:
    """A scan may carry a line of real text, such as a stamped number; outlined letters are many small paths."""
    objects = list(page.get_objects())
    images = [item.get_bounds() for item in objects if item.type == raw.FPDF_PAGEOBJ_IMAGE]
    if blank:
        return bool(images) or len(objects) > 20
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return area > 0.8 * page.get_width() * page.get_height()


def _upright(x: float, y: float, turn: int) -> tuple[float, float]:
    """Along and down the lines, for text that runs at the angle `turn`."""
    if not turn:
        return x, -y
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    return x * cos + y * sin, x * sin - y * cos


def _words(layer: pdfium.PdfTextPage, text: str) -> Iterator[_Word]:
    handle, x, y, box, matrix = layer.raw, ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF(), raw.FS_MATRIX()
    for token in _TOKEN.finditer(text):
        for first, last in _unbroken(text, *token.span()):
            raw.FPDFText_GetMatrix(handle, first, matrix)
            raw.FPDFText_GetCharOrigin(handle, first, x, y)
            raw.FPDFText_GetLooseCharBox(handle, last - 1, box)
            # Many programs set every font at size 1 and scale it.
            size = abs(raw.FPDFText_GetFontSize(handle, first)) * math.hypot(matrix.c, matrix.d)
            turn = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 5) * 5 % 360
            left, baseline = _upright(x.value, y.value, turn)
            right = max(_upright(box.left, box.top, turn)[0], _upright(box.right, box.bottom, turn)[0])
            word = _LOOSE_ACCENT.sub("", _UNMAPPED.sub("", text[first:last])).translate(_PLAIN)
            if word and size:
                yield _Word(word, first, text[first - 1 : first].isspace(), left, right, baseline, size, turn)


def _unbroken(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """PDFium puts no line break after a hyphen, so one token may lie on two lines."""
    while (hyphen := text.find("\x02", start, end - 1)) >= 0:
        yield start, hyphen + 1
        start = hyphen + 1
    yield start, end


def _runs(words: list[_Word]) -> Iterator[list[_Word]]:
    run: list[_Word] = []
    for word in words:
        if run:
            last, em = run[-1], max(run[-1].size, word.size)
            if (
                abs(word.y - last.y) > 0.7 * em
                or word.left - last.right > _WIDE_GAP * em
                or word.right < last.left - em
            ):
                yield run
                run = []
        run.append(word)
    if run:
        yield run


def _span(layer: pdfium.PdfTextPage, words: list[_Word]) -> Span:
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
    fonts = [_font(layer, word.first) for word in (full[0], full[len(full) // 2], full[-1])]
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


def _font(layer: pdfium.PdfTextPage, index: int) -> bytes:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(layer.raw, index, name, len(name), None)
    return name.value
