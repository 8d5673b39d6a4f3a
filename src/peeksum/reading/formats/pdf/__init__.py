"""PDF, in stages: positioned `words` (or `ocr`), less `line_numbers`, as `spans`, less running heads (`margins`),
in reading order (`columns`), as parts (`flow`).
"""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import groupby

import pypdfium2 as pdfium

from peeksum.errors import InputError
from peeksum.reading import limits
from peeksum.reading.assembly import assemble
from peeksum.reading.document import Document
from peeksum.reading.formats.pdf.flow import body_size, parts
from peeksum.reading.formats.pdf.line_numbers import without_line_numbers
from peeksum.reading.formats.pdf.margins import strip_margins
from peeksum.reading.formats.pdf.spans import Page
from peeksum.reading.formats.pdf.words import Sheet, read_sheet
from peeksum.reading.options import ReadOptions

_log = logging.getLogger("peeksum")
_PDFIUM = threading.Lock()  # two threads inside PDFium crash the process
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]{2}")
_INSTALL = "install the extra `ocr` (pip install '.[ocr]' in a checkout)"


def read(data: bytes, options: ReadOptions) -> Document:
    name = options.name
    textless: list[int] = []
    with _opened(data, options) as document:
        pages = without_line_numbers(_sheets(document, textless, name))
        can_scan = bool(textless) and bool(find_spec("rapidocr") and find_spec("onnxruntime"))
        scanned = _scanned(document, textless, pages, name) if can_scan else []
    pages = sorted(pages + scanned, key=lambda page: page.number)
    if not pages and textless and not can_scan:
        raise InputError(f"{name}: the PDF has no readable text, as with a scan, so it needs OCR; {_INSTALL}")
    if not pages:
        tried = ", and OCR found none in a script that it knows" if textless else ""
        raise InputError(f"{name}: the PDF has no readable text{tried}; give the file that it was made from")
    warnings = list(_warnings(pages, [page.number for page in scanned], textless, can_scan))
    size = body_size(pages)
    strip_margins(pages, size)
    return assemble(parts(pages, size), name, warnings)


@contextmanager
def _opened(data: bytes, options: ReadOptions) -> Iterator[pdfium.PdfDocument]:
    with _PDFIUM:
        try:
            document = _unlocked(data, options.password)
        except pdfium.PdfiumError as error:
            raise InputError(f"{options.name}: {_refusal(error.err_code, options.password)}") from None
    try:
        yield document
    finally:
        with _PDFIUM:
            document.close()


def _unlocked(data: bytes, password: str | None) -> pdfium.PdfDocument:
    """One password serves a whole batch, and must not shut out the files that open without it."""
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if not password or error.err_code != pdfium.raw.FPDF_ERR_PASSWORD:
            raise
    return pdfium.PdfDocument(data, password)


def _refusal(code: int | None, password: str | None) -> str:
    if code == pdfium.raw.FPDF_ERR_PASSWORD and password:
        return "the password is wrong for this encrypted PDF; check it, and its letter case"
    if code == pdfium.raw.FPDF_ERR_PASSWORD:
        return "the PDF is encrypted and needs a password; give it, or save a copy without one"
    if code == pdfium.raw.FPDF_ERR_SECURITY:
        return "the PDF is encrypted in a way that no password opens; save an unprotected copy"
    return "the PDF is damaged, or not a PDF; fetch or export it again"


def _sheets(document: pdfium.PdfDocument, textless: list[int], name: str) -> Iterator[Sheet]:
    """The pages that have a text layer. The numbers of the others are added to `textless`."""
    with _PDFIUM:
        count = len(document)
    characters = 0
    for index in range(count):
        with _PDFIUM:
            sheet = read_sheet(document, index)
        if sheet is None:
            textless.append(index + 1)
        else:
            characters += sum(len(word.text) + word.spaced for word in sheet.words)
            limits.TEXT.check(characters, name)
            yield sheet


def _scanned(document: pdfium.PdfDocument, numbers: list[int], others: list[Page], name: str) -> list[Page]:
    from peeksum.reading.formats.pdf import ocr

    engine, scans = ocr.start(name), []
    characters = sum(len(span.text) for page in others for span in page.spans)
    for done, number in enumerate(numbers, 1):
        _log.info("%s: reading page %d by OCR (%d of %d)...", name, number, done, len(numbers))
        with _PDFIUM:
            image = ocr.render(document, number - 1)
        if image is not None and (scan := ocr.recognize(engine, image, number)):
            scans.append(scan)
            characters += sum(len(line.text) for line in scan.lines)
            limits.TEXT.check(characters, name)
    return without_line_numbers(ocr.sheets(scans, body_size(others) if others else None))


def _warnings(pages: list[Page], scanned: list[int], textless: list[int], can_scan: bool) -> Iterator[str]:
    if scanned:
        yield f"{_pages(scanned, 'was', 'were')} read by OCR, which can misread; check names and figures"
    if unread := sorted(set(textless) - set(scanned)):
        advice = "OCR found none either" if can_scan else f"to read scans, {_INSTALL}"
        yield f"{_pages(unread, 'has', 'have')} no readable text (scanned or damaged); {advice}"
    if backward := [page.number for page in pages if any(_RIGHT_TO_LEFT.search(span.text) for span in page.spans)]:
        yield (
            f"{_pages(backward, 'has', 'have')} right-to-left text, whose letters and words may come out of order; "
            "give the Word, HTML or text file that the PDF was made from"
        )


def _pages(numbers: list[int], singular: str, plural: str) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
    return f"page {ranges} {singular}" if len(numbers) == 1 else f"pages {ranges} {plural}"
