"""Accents drawn as glyphs of their own, as TeX draws them. Each belongs to the letter that it stands over or under."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from itertools import product

import pypdfium2 as pdfium
from pypdfium2 import raw

_COMBINING = dict(
    zip(
        "`ˋ´ˊˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0300\u0301\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_COMBINING))}\u0300-\u036f]")
_DOTTED = {"ı": "i", "ȷ": "j"}
_CELL = 24  # points; letters are filed by place, since an accent may be drawn long before or after its letter


def with_accents(layer: pdfium.PdfTextPage, text: str) -> list[str]:
    """Each character of `text` with its accents on it. An accent that has found its letter leaves a space."""
    letters = list(text)
    accents = [found.start() for found in _ACCENT.finditer(text)]
    if not accents:
        return letters
    cells = defaultdict(list)
    for index, letter in enumerate(text):
        if letter.isalpha() and letter not in _COMBINING:
            cells[_cell(*_centre(layer, index))].append(index)
    for accent in accents:
        if text[accent] not in _COMBINING and text[accent - 1] not in _DOTTED and not text[accent - 1].isspace():
            continue  # a combining mark where Unicode puts it
        x, y = _centre(layer, accent)
        near = (index for cell in _cells_around(x, y) for index in cells[cell])
        if under := [(offset, index) for index in near if (offset := _offset(layer, accent, index)) < math.inf]:
            index = min(under)[1]
            letter = _DOTTED.get(letters[index], letters[index])
            letters[index] = unicodedata.normalize("NFC", letter + _COMBINING.get(text[accent], text[accent]))
            letters[accent] = " "
    return letters


def _offset(layer: pdfium.PdfTextPage, accent: int, letter: int) -> float:
    """How far along the line the accent is from the middle of the letter; infinite if it is not on the letter."""
    left, bottom, right, top = layer.get_charbox(letter, loose=True)
    x, y = _centre(layer, accent)
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(layer.raw, letter, matrix)
    if abs(matrix.a) >= abs(matrix.b):
        along, width, height, axis = x - (left + right) / 2, right - left, top - bottom, 1
    else:
        along, width, height, axis = y - (bottom + top) / 2, top - bottom, right - left, 0
    # Over a capital the accent's baseline is raised, but never by as much as a line.
    rise = abs(_origin(layer, accent)[axis] - _origin(layer, letter)[axis])
    return abs(along) if abs(along) < width / 2 and rise < 0.4 * height else math.inf


def _centre(layer: pdfium.PdfTextPage, index: int) -> tuple[float, float]:
    left, bottom, right, top = layer.get_charbox(index)
    return (left + right) / 2, (bottom + top) / 2


def _origin(layer: pdfium.PdfTextPage, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(layer.raw, index, x, y)
    return x.value, y.value


def _cell(x: float, y: float) -> tuple[int, int]:
    return int(x // _CELL), int(y // _CELL)


def _cells_around(x: float, y: float) -> set[tuple[int, int]]:
    return {_cell(x + right, y + up) for right, up in product((-_CELL / 2, _CELL / 2), repeat=2)}
