"""Word files, as they read with tracked changes accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from lxml.etree import _Element as Element

from peeksum.errors import InputError
from peeksum.reading import equations, limits
from peeksum.reading.assembly import assemble, tidy
from peeksum.reading.document import Document
from peeksum.reading.fields import field_text
from peeksum.reading.formats.docx.numbering import Numbering
from peeksum.reading.formats.docx.styles import Styles, is_on, run_settings, value
from peeksum.reading.ooxml import open_package
from peeksum.reading.options import ReadOptions
from peeksum.reading.parts import Part
from peeksum.reading.runs import Run, paragraph_parts
from peeksum.reading.symbols import as_drawn
from peeksum.reading.tables import row_parts

_MARK_STYLE = re.compile(r"(?:note|comment)Reference|annotation|callout(?:mark|number)", re.IGNORECASE)
_CHARACTERS = {qn("w:tab"): "\t", qn("w:ptab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_TEXT, _SYMBOL, _RUN, _RUBY = map(qn, ("w:t", "w:sym", "w:r", "w:ruby"))
_FIELD, _FIELD_MARK, _INSTRUCTION = map(qn, ("w:fldSimple", "w:fldChar", "w:instrText"))
_OBJECT = "{urn:schemas-microsoft-com:office:office}OLEObject"
_EQUATIONS = (qn("m:oMathPara"), qn("m:oMath"))
_PARAGRAPH, _TABLE, _ROW, _CELL, _BOX, _EMBEDDED = map(
    qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:txbxContent", "w:altChunk")
)
# A "Fallback" repeats a text box for older programs, and "rt" is the pronunciation over a ruby's word.
_GONE = (
    *map(qn, ("w:del", "w:moveFrom", "w:rt")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)
_DEEPEST = 10  # documents within documents


@dataclass
class _Tally:
    """What a file and the documents embedded in it have in common."""

    warnings: list[str] = field(default_factory=list)
    unpacked: int = 0


def read(data: bytes, options: ReadOptions) -> Document:
    tally = _Tally()
    parts = _Body(data, options, tally).parts()
    return assemble(parts, options.name, list(dict.fromkeys(tally.warnings)))


class _Body:
    def __init__(self, data: bytes, options: ReadOptions, tally: _Tally, depth: int = 0) -> None:
        self.options, self.tally, self.depth = options, tally, depth
        package, size = open_package(data, options, ".docx")
        self._spend(size)
        self.document = docx.Document(package)
        self.styles = Styles(self.document.styles.element)
        numbered = any(each.reltype == RELATIONSHIP_TYPE.NUMBERING for each in self.document.part.rels.values())
        self.numbering = Numbering(self.document.part.numbering_part.element if numbered else None, self.styles)

    def parts(self) -> list[Part]:
        return list(self._parts(self.document.element.body))

    def _spend(self, size: int) -> None:
        self.tally.unpacked += size
        limits.UNPACKED.check(self.tally.unpacked, self.options.name)

    def _parts(self, container: Element) -> Iterator[Part]:
        elements = list(_within(container, _PARAGRAPH, _TABLE, _EMBEDDED))
        runs: list[Run] = []
        boxes: list[Element] = []
        for element, following in zip(elements, [*elements, None][1:], strict=True):
            if element.tag == _TABLE:
                yield from self._table(element)
            elif element.tag == _EMBEDDED:
                yield from self._embedded(element)
            else:
                runs += self._runs(element, value(element, "w:pPr", "w:pStyle"))
                boxes += _within(element, _BOX, _OBJECT)
                joins = _has_no_mark(element)
                if joins and following is not None and following.tag == _PARAGRAPH:
                    continue
                number = "" if joins and not runs else self.numbering.next(element)
                if number and container.tag == _CELL and len(elements) == 1 and not runs:
                    yield Part(number)  # a column of numbers
                yield from paragraph_parts(runs, self.styles.kind(element), number)
                for box in boxes:
                    yield from self._parts(box) if box.tag == _BOX else self._object(box)
                runs, boxes = [], []

    def _table(self, table: Element) -> Iterator[Part]:
        for row in _within(table, _ROW):
            if value(row, "w:trPr", "w:del") is None:
                yield from row_parts([list(self._parts(cell)) for cell in _within(row, _CELL)])

    def _runs(self, element: Element, style: str | None) -> Iterator[Run]:
        instruction = ""
        for run in _within(element, _RUN, _FIELD, *_EQUATIONS):
            if run.tag == _FIELD:
                yield from self._runs(run, style) if len(run) else [Run(field_text(run.get(qn("w:instr"), "")))]
                continue
            if run.tag in _EQUATIONS:
                yield Run(equations.from_office(run))
                continue
            own = run_settings(run)
            settings = self.styles.inherited(style, own.get("rStyle")) | own
            unseen = any(is_on(settings.get(name)) for name in ("vanish", "strike", "dstrike"))
            if unseen or _MARK_STYLE.search(own.get("rStyle", "")):
                continue
            for child in run:
                if child.tag == _RUBY:
                    yield from self._runs(child, style)
                elif child.tag == _INSTRUCTION:
                    instruction += child.text or ""
                elif child.tag == _FIELD_MARK:
                    if child.get(qn("w:fldCharType")) == "end":  # with no result between
                        yield Run(field_text(instruction))
                    instruction = ""
                elif text := _characters(child, settings.get("font")):
                    yield Run(text, settings.get("vertAlign") == "superscript", is_on(own.get("b")))

    def _object(self, element: Element) -> list[Part]:
        """What Insert > Object puts on the page."""
        program = tidy(element.get("ProgID", "unnamed"))[:40]
        if program == "Word.Document.12" and element.get("DrawAspect") != "Icon":
            return self._embedded(element)
        self.tally.warnings.append(f"an embedded object ({program}) was not read; save it as a file of its own")
        return []

    def _embedded(self, element: Element) -> list[Part]:
        """A whole document that Word merges in when it opens the file, as report generators leave them."""
        link = self.document.part.rels.get(element.get(qn("r:id")))
        if link is None or link.is_external:
            self.tally.warnings.append("an embedded document is not in the file, and was not read")
            return []
        data, kind = link.target_part.blob, link.target_part.content_type
        self._spend(len(data))
        if data.startswith(b"PK"):
            if self.depth >= _DEEPEST:
                raise InputError(f"{self.options.name}: its documents are nested too deeply; save it again in Word")
            return _Body(data, replace(self.options, password=None), self.tally, self.depth + 1).parts()
        from peeksum.reading.formats import eml, rtf

        if data.lstrip().startswith(rtf.OPENING):
            return rtf.parts(data, self.options, self.tally.warnings)
        if kind in ("message/rfc822", "multipart/related"):
            return eml.body_parts(data, self.options, self.tally.warnings)
        if "html" in kind or kind == "text/plain":
            return eml.text_parts(data, "html" in kind, self.options, self.tally.warnings)
        self.tally.warnings.append(f"an embedded document ({kind}) was not read; save the file again in Word")
        return []


def _within(element: Element, *tags: str) -> Iterator[Element]:
    """The outermost `tags`. python-docx's own lists skip whatever is in a content control or a tracked insertion."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _GONE:
            yield from _within(child, *tags)


def _has_no_mark(paragraph: Element) -> bool:
    """Whether the paragraph runs on into the next. A "specVanish" mark ends a run-in heading, which stays apart."""
    properties = paragraph.find(qn("w:pPr"))
    mark = {} if properties is None else run_settings(properties)
    return "del" in mark or "moveFrom" in mark or (is_on(mark.get("vanish")) and not is_on(mark.get("specVanish")))


def _characters(element: Element, font: str | None) -> str:
    if element.tag == _TEXT:
        return as_drawn(element.text or "", font)
    if element.tag == _SYMBOL:
        return as_drawn(chr(int(element.get(qn("w:char"), "20"), 16)), element.get(qn("w:font"), font))
    return _CHARACTERS.get(element.tag, "")
