"""Word files, as they read with tracked changes accepted."""

import io
import re
from collections.abc import Iterator
from itertools import groupby

import docx
from docx.oxml.ns import qn
from lxml.etree import _Element as Element

from peeksum.errors import InputError
from peeksum.reading.archives import open_archive
from peeksum.reading.assembly import assemble, tidy
from peeksum.reading.document import Document
from peeksum.reading.options import ReadOptions
from peeksum.reading.paragraphs import paragraphs
from peeksum.reading.parts import Kind, Part
from peeksum.reading.punctuation import BULLET, ends_sentence
from peeksum.reading.superscripts import raised
from peeksum.reading.tables import row_parts

_OLE = b"\xd0\xcf\x11\xe0"
_HEADING = re.compile(r"head(?:ing)? ?[\da-e]?$|(?:chapter ?|sub|toc )?(?:title|heading)$")
_ASIDE = re.compile(
    r"code|caption|listing|verbatim|preformatted|^toc ?\d|table of|bibliograph|(?:foot|end)note|^index|^header|^footer"
)
_MARK_STYLE = re.compile(r"(?:note|comment)Reference|annotation|callout(?:mark|number)", re.IGNORECASE)
_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_TEXT = (qn("w:t"), qn("m:t"))
_RUNS = (qn("w:r"), qn("m:r"))
_PARAGRAPH, _TABLE, _ROW, _CELL, _BOX = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:txbxContent"))
# A "Fallback" repeats a text box for older programs.
_GONE = (qn("w:del"), qn("w:moveFrom"), "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")


def read(data: bytes, options: ReadOptions) -> Document:
    name = options.name
    if data.startswith(_OLE):
        raise InputError(f"{name}: the file is encrypted, or an old .doc; save it as .docx without a password")
    open_archive(data, name)
    document = docx.Document(io.BytesIO(data))
    return assemble(_parts(document.element.body, _style_kinds(document.styles.element)), name)


def _style_kinds(styles: Element) -> dict[str, Kind]:
    by_id = {style.get(qn("w:styleId")): style for style in styles.iterfind(qn("w:style"))}
    kinds: dict[str, Kind] = {}
    for id, style in by_id.items():
        for _ in range(10):  # styles may be based on each other in a ring
            title = (_value(style, "w:name") or "").lower()
            if kind := "aside" if _ASIDE.search(title) else "heading" if _HEADING.match(title) else _declared(style):
                kinds[id] = kind
                break
            if (style := by_id.get(_value(style, "w:basedOn") or "")) is None:
                break
    return kinds


def _declared(element: Element) -> Kind | None:
    if _value(element, "w:pPr", "w:outlineLvl") not in (None, "9"):
        return "heading"
    return "item" if _value(element, "w:pPr", "w:numPr", "w:numId") not in (None, "0") else None


def _value(element: Element, *path: str) -> str | None:
    found = element.find("/".join(map(qn, path)))
    return None if found is None else found.get(qn("w:val"), "1")


def _within(element: Element, *tags: str) -> Iterator[Element]:
    """The outermost `tags`. python-docx's own lists skip whatever is in a content control or a tracked insertion."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _GONE:
            yield from _within(child, *tags)


def _parts(container: Element, styles: dict[str, Kind]) -> Iterator[Part]:
    for element in _within(container, _PARAGRAPH, _TABLE):
        if element.tag == _TABLE:
            for row in _within(element, _ROW):
                yield from row_parts([list(_parts(cell, styles)) for cell in _within(row, _CELL)])
            continue
        yield from (part for part in _paragraph(element, styles) if part.text)
        for box in _within(element, _BOX):
            yield from _parts(box, styles)


def _paragraph(element: Element, styles: dict[str, Kind]) -> list[Part]:
    runs = [run for run in _within(element, *_RUNS) if _is_text(run)]
    text = ""
    for high, group in groupby(runs, lambda run: _value(run, "w:rPr", "w:vertAlign") == "superscript"):
        piece = "".join(map(_run_text, group))
        text += raised(piece, text) if high else piece
    text = text.strip()
    kind = styles.get(_value(element, "w:pPr", "w:pStyle") or "") or _declared(element) or "text"
    if kind == "heading" and len(text) > 300:  # a heading style left on by mistake
        kind = "text"
    elif kind == "item" and len(text) < 100 and all(_is_on(run, "w:b") for run in runs) and not text.endswith("."):
        kind = "heading"  # numbered by Word
    if kind == "text" and ("\n" in text or BULLET.match(text)):
        return [Part(_spaced(part.text), part.kind) for part in paragraphs(text)]
    return [Part(_spaced(text), kind)]


def _spaced(text: str) -> str:
    """Tabs stay, since they are what tells a typed table or contents line from prose."""
    return (" " if ends_sentence(text) else "\t").join(filter(None, map(tidy, text.split("\t"))))


def _is_text(run: Element) -> bool:
    is_mark = _MARK_STYLE.search(_value(run, "w:rPr", "w:rStyle") or "")
    return not is_mark and not _is_on(run, "w:vanish") and bool(_run_text(run))


def _is_on(run: Element, setting: str) -> bool:
    return _value(run, "w:rPr", setting) in ("1", "true", "on")


def _run_text(run: Element) -> str:
    return "".join((child.text or "") if child.tag in _TEXT else _CHARACTERS.get(child.tag, "") for child in run)
