"""Web pages. trafilatura finds the article, but its output flattens notes and code, so the parts come from the page."""

import copy
import re
import warnings

from peeksum.errors import InputError
from peeksum.reading import markup
from peeksum.reading.assembly import assemble
from peeksum.reading.decoding import decode_document
from peeksum.reading.document import Document
from peeksum.reading.markup import Element
from peeksum.reading.options import ReadOptions
from peeksum.reading.paragraphs import paragraphs
from peeksum.reading.parts import Part
from peeksum.reading.punctuation import is_running_prose

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support")  # for downloads, which are never made
    import trafilatura

_WORD = re.compile(r"[^\W\d_]+")
_RUN = 4  # words in a row that identify a paragraph


def read(data: bytes, options: ReadOptions) -> Document:
    name = options.name
    decoded = decode_document(data, options)
    root = markup.parse(decoded.text, name)
    found = markup.extract(root)
    if not found:
        raise InputError(f"{name}: the page has no text, or scripts fill it in; print it to PDF from a browser")
    prose = [(part, element) for part, element in found if part.kind != "aside" and is_running_prose(part.text)]
    if all(element.tag == "pre" for _, element in prose):
        parts = [piece for part, element in found for piece in ([part] if prose else _preformatted(part, element))]
        return assemble(parts, name, decoded.warnings)
    article = _article(root, prose)
    inside = set(article.iter())
    parts = [part for part, element in found if element in inside or element.tag == "h1"]
    return assemble(parts, name, decoded.warnings)


def _preformatted(part: Part, element: Element) -> list[Part]:
    """A page with no other prose, such as a bill or an archived e-mail, has its text in <pre>, however that looks."""
    if element.tag != "pre" or part.kind != "aside" or not is_running_prose(part.text):
        return [part]
    return [Part(" ".join(piece.text.split()), piece.kind) for piece in paragraphs(part.text)]


def _article(root: Element, prose: list[tuple[Part, Element]]) -> Element:
    """The smallest element that holds every paragraph of the main text."""
    main = _runs(trafilatura.extract(copy.deepcopy(root), include_comments=False, fast=True) or "")
    chosen = [(part, element) for part, element in prose if len((runs := _runs(part.text)) & main) * 2 > len(runs)]
    # On a page of several articles trafilatura keeps one, and the others would be lost in silence.
    if sum(len(part.text) for part, _ in chosen) * 3 < sum(len(part.text) for part, _ in prose) * 2:
        return root
    around_first = set(chosen[0][1].iterancestors())
    common = next((element for element in chosen[-1][1].iterancestors() if element in around_first), root)
    # A last section too short to be chosen is still part of the article.
    return next((element for element in common.iterancestors("article", "main")), common)


def _runs(text: str) -> set[int]:
    words = _WORD.findall(text)
    return {hash(tuple(words[index : index + _RUN])) for index in range(len(words) - _RUN + 1)}
