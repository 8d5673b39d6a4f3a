"""PDF: positioned words (`spans`), less running heads (`margins`), in reading order (`columns`), as parts (`flow`)."""

import threading
from itertools import groupby

import pypdfium2 as pdfium

from peeksum.errors import InputError
from peeksum.reading import limits
from peeksum.reading.assembly import assemble
from peeksum.reading.document import Document
from peeksum.reading.formats.pdf.flow import body_size, parts
from peeksum.reading.formats.pdf.margins import strip_margins
from peeksum.reading.formats.pdf.spans import Page, read_page
from peeksum.reading.options import ReadOptions

_PDFIUM = threading.Lock()  # two threads inside PDFium crash the process
_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


def read(data: bytes, options: ReadOptions) -> Document:
    name = options.name
    pages, unreadable = _pages(data, name)
    if not pages:
        raise InputError(f"{name}: the PDF has no readable text, as with a scan; it needs OCR first (try ocrmypdf)")
    warnings = []
    if unreadable:
        which = f"page {unreadable[0]} has" if len(unreadable) == 1 else f"pages {_ranges(unreadable)} have"
        warnings.append(f"{which} no readable text (scanned or damaged); run OCR on the file to include it all")
    size = body_size(pages)
    strip_margins(pages, size)
    return assemble(parts(pages, size), name, warnings)


def _pages(data: bytes, name: str) -> tuple[list[Page], list[int]]:
    pages, unreadable, characters = [], [], 0
    with _PDFIUM:
        try:
            document = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code in _LOCKED:
                raise InputError(f"{name}: the PDF is encrypted; save a copy without the password") from None
            raise InputError(f"{name}: the PDF is damaged, or not a PDF; fetch or export it again") from None
        with document:
            for index in range(len(document)):
                page = read_page(document, index)
                if page is None:
                    unreadable.append(index + 1)
                elif page.spans:
                    pages.append(page)
                    characters += sum(len(span.text) for span in page.spans)
                    limits.TEXT.check(characters, name)
    return pages, unreadable


def _ranges(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
