"""Pages with no text layer, read from their picture by RapidOCR. Its models come in its wheel."""

import math
import re
from collections.abc import Iterator
from contextlib import closing
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium

from peeksum.errors import InputError, first_line
from peeksum.reading.formats.pdf.words import Sheet, Word

_PIXELS = 2000  # along a page's longer side, however large the page claims to be
_POINTS = 792 / _PIXELS
_SURE = 0.8
_EDGE_NUMBER = re.compile(r"(?:(\d{1,5}) )?(.+?)(?: (\d{1,5}))?")


class _Line(NamedTuple):
    """In pixels, on the page as it would be if it had been scanned straight."""

    text: str
    left: float
    right: float
    middle: float
    height: float


class Scan(NamedTuple):
    number: int
    lines: list[_Line]
    height: int


def render(document: pdfium.PdfDocument, index: int) -> np.ndarray | None:
    try:
        with closing(document[index]) as page, closing(page.render(scale=_PIXELS / max(page.get_size()))) as bitmap:
            return bitmap.to_numpy()[:, :, :3].copy()
    except pdfium.PdfiumError:
        return None


def start(name: str) -> Any:
    try:
        import onnxruntime
        from rapidocr import RapidOCR
    except ImportError as error:
        raise InputError(f"{name}: OCR cannot start ({first_line(error)}); install the extra `ocr` again") from error
    onnxruntime.disable_telemetry_events()
    settings = {
        "Global.log_level": "critical",
        "Global.text_score": 0.0,
        "Global.use_cls": False,  # it turns single lines, which would leave an upside-down page in reverse order
        "Det.limit_type": "max",  # otherwise a narrow page is enlarged without bound
        "Det.limit_side_len": 1280,
    }
    return RapidOCR(params=settings)


def recognize(engine: Any, image: np.ndarray, number: int) -> Scan | None:
    """The page, whichever way up it lay on the glass. A script that the model does not know gives nothing."""
    for quarters in (0, 2, 1, 3):
        turned = np.ascontiguousarray(np.rot90(image, quarters))
        result = engine(turned)
        if not getattr(result, "txts", None):
            return None
        sides = np.ptp(result.boxes, axis=1)
        lengths, level, scores = sides.max(axis=1), sides[:, 0] * 2 > sides[:, 1], np.array(result.scores)
        if lengths[level & (scores > _SURE)].sum() > 0.6 * lengths.sum():
            kept = np.flatnonzero(level & (scores > 0.5))
            return Scan(number, _straightened([result.txts[at] for at in kept], result.boxes[kept]), len(turned))
    return None


def _straightened(texts: list[str], boxes: np.ndarray) -> list[_Line]:
    # A box's corners go clockwise from its top left. Long lines show the slant best.
    x, y = (boxes[:, 1] - boxes[:, 0] + boxes[:, 2] - boxes[:, 3]).T
    slant = float(np.median(np.arctan2(y, x)[x >= x.max() / 2]))
    corners = boxes @ np.array([[math.cos(slant), -math.sin(slant)], [math.sin(slant), math.cos(slant)]])
    heights = np.linalg.norm(boxes[:, 3] - boxes[:, 0], axis=1)
    return [
        _Line(text.strip(), float(box[:, 0].min()), float(box[:, 0].max()), float(box[:, 1].mean()), float(height))
        for text, box, height in zip(texts, corners, heights, strict=True)
    ]


def sheets(scans: list[Scan], body_size: float | None) -> Iterator[Sheet]:
    """Scans as words, on a scale at which their main text has the size of the other pages' main text."""
    if not scans:
        return
    lines = [line for scan in scans for line in scan.lines]
    longest = max(len(line.text) for line in lines)
    long = [line for line in lines if len(line.text) >= min(30, longest / 2)]
    # Above the median, since footnotes may have as many lines as the text.
    height, pitch = np.percentile([(line.height, _pitch(line)) for line in long], 70, axis=0).tolist()
    em = min(0.85 * height, 2.3 * pitch)  # a slant inflates the first, and wide letters the second
    body_size = body_size or em * _POINTS
    scale = body_size / em
    for scan in scans:
        words: list[Word] = []
        for index, line in enumerate(scan.lines):
            # A box's height varies with the letters in it, so their width has to agree.
            is_large = len(line.text) > 3 and min(line.height / height, _pitch(line) / pitch) > 1.12
            ratio = 1.25 if is_large else 0.85 if _pitch_around(line, scan.lines) < 0.9 * pitch else 1
            words += (word._replace(line=index) for word in _words(line, scale, body_size * ratio))
        yield Sheet(scan.number, words, 0, scan.height * scale)


def _pitch(line: _Line) -> float:
    return (line.right - line.left) / len(line.text)


def _pitch_around(line: _Line, lines: list[_Line]) -> float:
    """One line of narrow letters is not small print; several together are."""
    column = [other for other in lines if len(other.text) > 25 and other.left < line.right and other.right > line.left]
    nearest = sorted(column, key=lambda other: abs(other.middle - line.middle))[:5]
    return median(map(_pitch, nearest)) if len(nearest) > 2 else math.inf


def _words(line: _Line, scale: float, size: float) -> Iterator[Word]:
    """The line as one word, but for a number at either end, which may be a line number."""
    padding = 0.15 * size
    left, right, y = line.left * scale + padding, line.right * scale - padding, line.middle * scale + 0.3 * size
    if line.text.isdecimal():
        right = min(right, left + 0.55 * size * len(line.text))  # its box may reach into the text beside it
    first, text, last = _EDGE_NUMBER.fullmatch(line.text).groups("")  # type: ignore[union-attr]
    start, end = (0.5 * size * (len(number) + 1) * bool(number) for number in (first, last))
    if first:
        yield Word(first, True, left, left + start - 0.5 * size, y, size)
    yield Word(text, True, left + start, right - end, y, size)
    if last:
        yield Word(last, True, right - end + 0.5 * size, right, y, size)
