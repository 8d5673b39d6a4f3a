"""PowerPoint files. A slide is a page, and its speaker's notes follow it on that page."""

from collections.abc import Iterator
from typing import Any

import pptx
from lxml.etree import _Element as Element
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn

from peeksum.reading import equations, limits
from peeksum.reading.assembly import assemble
from peeksum.reading.document import Document
from peeksum.reading.numerals import count, numeral
from peeksum.reading.ooxml import open_package
from peeksum.reading.options import ReadOptions
from peeksum.reading.parts import Kind, Part
from peeksum.reading.runs import Run, paragraph_parts
from peeksum.reading.symbols import as_drawn
from peeksum.reading.tables import row_parts

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "ftr", "hdr", "dt", "sldImg")
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_TRUE = ("1", "true")


def read(data: bytes, options: ReadOptions) -> Document:
    package, _ = open_package(data, options, ".pptx")
    parts: list[Part] = []
    hidden, size = [], 0
    for number, slide in enumerate(pptx.Presentation(package).slides, 1):
        if slide.element.get("show", "1") not in _TRUE:
            hidden.append(str(number))
            continue
        found = list(_slide(slide, "item"))
        if slide.has_notes_slide:
            found += _slide(slide.notes_slide, "text")
        for part in found:
            part.pages = ((0, number),)
            size += len(part.text)
        limits.TEXT.check(size, options.name)
        parts += found
    return assemble(parts, options.name, [f"hidden slides were not read: {', '.join(hidden)}"] if hidden else [])


def _slide(slide: Any, body: Kind) -> Iterator[Part]:
    """The title, and then the shapes in the order in which a screen reader speaks them."""
    for shape in sorted(_shapes(slide.element), key=lambda shape: _role(shape) not in _TITLES):
        role = _role(shape)
        if role in _FURNITURE:
            continue
        kind: Kind = "heading" if role in _TITLES else body if role in ("body", "obj") else "text"
        yield from _paragraphs(shape.find(qn("p:txBody")), kind)
        for row in shape.iter(qn("a:tr")):
            cells = [cell for cell in row if cell.get("hMerge") not in _TRUE and cell.get("vMerge") not in _TRUE]
            yield from row_parts([list(_paragraphs(cell.find(qn("a:txBody")), "text")) for cell in cells])
        for smart_art in shape.iterfind(".//{*}relIds"):
            for text in parse_xml(slide.part.related_part(smart_art.get(qn("r:dm"))).blob).iterfind(".//{*}pt/{*}t"):
                yield from _paragraphs(text, "item")


def _shapes(element: Element) -> Iterator[Element]:
    """python-pptx's own list skips a shape with an equation, which is stored beside a picture of itself."""
    for child in element.iterchildren("{*}*"):
        properties = child.find(f"*/{qn('p:cNvPr')}")
        if child.tag.endswith("}Fallback") or (properties is not None and properties.get("hidden") in _TRUE):
            continue
        if child.tag in (qn("p:sp"), qn("p:graphicFrame")):
            yield child
        else:
            yield from _shapes(child)


def _role(shape: Element) -> str | None:
    placeholder = shape.find(f"*/{qn('p:nvPr')}/{qn('p:ph')}")
    return None if placeholder is None else placeholder.get("type", "obj")


def _paragraphs(body: Element | None, kind: Kind) -> Iterator[Part]:
    counts: dict[int, int] = {}
    for paragraph in () if body is None else body.iterfind(qn("a:p")):
        if not (runs := list(_runs(paragraph))):
            continue
        level = int(_attribute(paragraph, "{*}pPr", "lvl") or 0)
        count(counts, level, 1)
        number = ""
        if scheme := _attribute(paragraph, "{*}pPr/{*}buAutoNum", "type"):
            start = int(_attribute(paragraph, "{*}pPr/{*}buAutoNum", "startAt") or 1)
            shape = next((shape for ending, shape in _PUNCTUATION.items() if scheme.endswith(ending)), "{}.")
            number = shape.format(numeral(start + counts[level] - 1, _NUMERALS.get(scheme[:7], "1")))
        else:
            del counts[level]
        listed = number or _attribute(paragraph, "{*}pPr/{*}buChar", "char")
        yield from paragraph_parts(runs, "item" if listed and kind == "text" else kind, number)


def _runs(paragraph: Element) -> Iterator[Run]:
    for child in paragraph.iterchildren("{*}*"):
        if child.tag == qn("a:br"):
            yield Run("\n")
        elif child.tag in (qn("a:r"), qn("a:fld")):
            text = as_drawn(child.findtext(qn("a:t")) or "", _attribute(child, "{*}rPr/{*}latin", "typeface"))
            if font := _attribute(child, "{*}rPr/{*}sym", "typeface"):  # which draws only the private-use characters
                text = "".join(as_drawn(each, font) if each >= "\uf000" else each for each in text)
            struck = _attribute(child, "{*}rPr", "strike") in ("sngStrike", "dblStrike")
            height = float((_attribute(child, "{*}rPr", "baseline") or "0").rstrip("%"))
            yield Run("" if struck else text, height > 0)
        elif child.tag.endswith(("}m", "}AlternateContent")):
            yield Run(" ".join(map(equations.from_office, child.iterfind(".//{*}oMath"))))


def _attribute(element: Element, path: str, name: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get(name)
