"""A page's text layer as positioned words."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from peeksum.reading.formats.pdf.accents import with_accents

# Digits and daggers stand apart, since each may be a footnote mark stuck to a word.
_TOKEN = re.compile(r"\d+|[*∗†‡]+|[^\s\d*∗†‡]+")
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uefff\ufffd]")
_LOOSE_ACCENT = re.compile("[´¨˜ˆˇ˘˙˚˝¸¯]")
# PDFium reports a hyphen at the end of a line as U+0002.
_PLAIN = str.maketrans(
    {"\x02": "-", "\ufffe": "-", "‐": "-", "∗": "*", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)


class Word(NamedTuple):
    text: str
    spaced: bool
    left: float
    right: float
    y: float  # of the baseline, growing down the page
    size: float
    font: bytes = b""
    turn: int = 0  # degrees
    line: int = 0  # which of the lines that OCR found it is in


class Sheet(NamedTuple):
    """A page's words, in the order in which they were drawn."""

    number: int
    words: list[Word]
    top: float
    bottom: float


def read_sheet(document: pdfium.PdfDocument, index: int) -> Sheet | None:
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
            words = [word for word in words if abs(word.turn - turn) < 10]
            left, bottom, right, top = page.get_bbox()
            edges = [_upright(x, y, turn)[1] for x, y in ((left, top), (right, bottom))]
            return Sheet(index + 1, words, min(edges), max(edges))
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


def _upright(x: float, y: float, turn: float) -> tuple[float, float]:
    """Along and down the lines, for text that runs at the angle `turn`."""
    if not turn:
        return x, -y
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    return x * cos + y * sin, x * sin - y * cos


def _words(layer: pdfium.PdfTextPage, text: str) -> Iterator[Word]:
    handle, x, y, box, matrix = layer.raw, ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF(), raw.FS_MATRIX()
    font = ctypes.create_string_buffer(128)
    letters = with_accents(layer, text)
    text = "".join(letter[0] for letter in letters)
    for token in _TOKEN.finditer(text):
        pieces = _numbers(layer, *token.span()) if token[0].isdecimal() else _unbroken(text, *token.span())
        for first, last in pieces:
            raw.FPDFText_GetMatrix(handle, first, matrix)
            raw.FPDFText_GetCharOrigin(handle, first, x, y)
            raw.FPDFText_GetLooseCharBox(handle, last - 1, box)
            font.value = b""
            raw.FPDFText_GetFontInfo(handle, first, font, len(font), None)
            size = _size(layer, first, matrix)
            turn = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 5) * 5 % 360
            left, baseline = _upright(x.value, y.value, turn)
            right = max(_upright(box.left, box.top, turn)[0], _upright(box.right, box.bottom, turn)[0])
            word = _LOOSE_ACCENT.sub("", _UNMAPPED.sub("", "".join(letters[first:last]))).translate(_PLAIN)
            if word and size:
                yield Word(word, text[first - 1 : first].isspace(), left, right, baseline, size, font.value, turn)


def _size(layer: pdfium.PdfTextPage, index: int, matrix: raw.FS_MATRIX) -> float:
    # Many programs set every font at size 1 and scale it.
    return abs(raw.FPDFText_GetFontSize(layer.raw, index)) * math.hypot(matrix.c, matrix.d)


def _numbers(layer: pdfium.PdfTextPage, start: int, end: int) -> Iterator[tuple[int, int]]:
    """PDFium may run a number into its exponent, or into the digit on the line below."""
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    last = 0.0
    for index in range(start, end):
        raw.FPDFText_GetMatrix(layer.raw, index, matrix)
        raw.FPDFText_GetCharOrigin(layer.raw, index, x, y)
        baseline = _upright(x.value, y.value, math.degrees(math.atan2(matrix.b, matrix.a)))[1]
        if index > start and abs(baseline - last) > 0.15 * _size(layer, index, matrix):
            yield start, index
            start = index
        last = baseline
    yield start, end


def _unbroken(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """PDFium puts no line break after a hyphen, so one token may lie on two lines."""
    while (hyphen := text.find("\x02", start, end - 1)) >= 0:
        yield start, hyphen + 1
        start = hyphen + 1
    yield start, end
