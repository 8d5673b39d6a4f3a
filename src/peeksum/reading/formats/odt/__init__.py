"""OpenDocument text, as it reads with tracked changes accepted."""

import io
import posixpath
from collections.abc import Iterator
from dataclasses import replace

import odfdo
from odfdo import Element

from peeksum.errors import InputError
from peeksum.reading import equations, limits
from peeksum.reading.archives import open_archive, xml_member
from peeksum.reading.assembly import assemble
from peeksum.reading.document import Document
from peeksum.reading.formats.odt.styles import OUTLINE, Styles, attribute
from peeksum.reading.numerals import count
from peeksum.reading.options import ReadOptions
from peeksum.reading.parts import Kind, Part
from peeksum.reading.runs import Run, paragraph_parts
from peeksum.reading.symbols import as_drawn
from peeksum.reading.tables import row_parts

_PARAGRAPHS = ("text:p", "text:h")
_CHARACTERS = {"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}
_UNSEEN = (
    "text:tracked-changes",
    "text:note",
    "text:number",
    "text:ruby-text",
    "text:script",
    "office:annotation",
    "office:forms",
    "table:covered-table-cell",
)
_INDEXES = ("text:table-of-content", "text:bibliography")


def read(data: bytes, options: ReadOptions) -> Document:
    return assemble(_Body(data, options.name).parts(), options.name)


class _Body:
    def __init__(self, data: bytes, name: str) -> None:
        self.name, self.archive = name, open_archive(data, name)
        self.members = set(self.archive.namelist())
        if "META-INF/manifest.xml" in self.members and b"encryption-data" in self.archive.read("META-INF/manifest.xml"):
            raise InputError(f"{name}: the file is encrypted; save a copy without the password")
        document = odfdo.Document(io.BytesIO(data))
        self.body, self.styles = document.body, Styles(document)
        regions = self.body.get_elements("text:tracked-changes/text:changed-region[text:deletion]")
        self.deletions = {attribute(region, "text:id") or attribute(region, "xml:id") for region in regions}
        self.deleting: set[str] = set()
        self.by_id: dict[str, dict[int, int]] = {}  # the counts of each list, for the lists that continue it
        self.by_style: dict[str, dict[int, int]] = {}
        self.outline: dict[int, int] = {}
        self.formulas: dict[str, str] = {}
        self.size = 0

    def parts(self) -> list[Part]:
        return list(self._parts(self.body.children))

    def _parts(self, elements: list[Element]) -> Iterator[Part]:
        for element in elements:
            tag = _tag(element)
            if tag in _PARAGRAPHS:
                yield from self._paragraph(element)
            elif tag == "text:list":
                yield from self._list(element)
            elif tag == "table:table-row":
                yield from row_parts([list(self._parts([cell])) for cell in element.children])
            elif tag in _INDEXES or tag.endswith("-index"):
                yield from (replace(part, kind="aside") for part in self._parts(element.children))
            elif self._is_shown(element, tag):
                yield from self._parts(element.children)

    def _is_shown(self, element: Element, tag: str) -> bool:
        if tag == "text:change-start" and (id := attribute(element, "text:change-id")) in self.deletions:
            self.deleting.add(id)
        elif tag == "text:change-end":
            self.deleting.discard(attribute(element, "text:change-id"))
        hidden = attribute(element, "text:display") == "none" or attribute(element, "text:is-hidden") == "true"
        return not hidden and tag not in _UNSEEN

    def _list(
        self, element: Element, style: str = "", depth: int = 1, counts: dict[int, int] | None = None
    ) -> Iterator[Part]:
        style = attribute(element, "text:style-name") or style
        continues = attribute(element, "text:continue-numbering") == "true"
        if counts is None:
            earlier = self.by_style.get(style, {}) if continues else {}
            counts = self.by_id.get(attribute(element, "text:continue-list"), earlier)
            self.by_style[style] = self.by_id[attribute(element, "xml:id") or "?"] = counts
        for item in element.children:
            counted = _tag(item) != "text:list-item"
            for child in item.children:
                if (tag := _tag(child)) == "text:list":
                    counts.setdefault(depth, self.styles.level(style, depth).start)
                    yield from self._list(child, style, depth + 1, counts)
                elif tag in _PARAGRAPHS and not counted:
                    own = style or self.styles.list_style(attribute(child, "text:style-name")) or "?"
                    number, counted = self._number(item, own, depth, counts), True
                    yield from self._paragraph(child, "item", number)
                else:
                    yield from self._parts([child])

    def _number(self, element: Element, style: str, depth: int, counts: dict[int, int]) -> str:
        count(counts, depth, self.styles.level(style, depth).start)
        if start := attribute(element, "text:start-value"):
            counts[depth] = int(start)
        return self.styles.number(style, depth, counts)

    def _paragraph(self, element: Element, kind: Kind = "text", number: str = "") -> Iterator[Part]:
        style = attribute(element, "text:style-name")
        if _tag(element) == "text:h":
            unnumbered = attribute(element, "text:is-list-header") == "true" or self.styles.list_style(style) == ""
            if kind == "text" and not unnumbered:
                depth = int(attribute(element, "text:outline-level") or 1)
                number = self._number(element, OUTLINE, depth, self.outline)
            kind = "heading"
        drawings: list[Element] = []
        runs = list(self._runs(element, self.styles.settings("paragraph", style), drawings))
        self.size += sum(len(run.text) for run in runs)
        limits.TEXT.check(self.size, self.name)
        if element.get_element("descendant::text:hidden-paragraph[@text:is-hidden='true']") is None:
            yield from paragraph_parts(runs, self.styles.kind(style) or kind, number)
            yield from self._parts(drawings)

    def _runs(self, element: Element, settings: dict[str, str], drawings: list[Element]) -> Iterator[Run]:
        yield self._run((element.text or "").replace("\n", " "), settings)
        for child in element.children:
            tag = _tag(child)
            if tag in _CHARACTERS:
                yield self._run(_CHARACTERS[tag], settings)
            elif tag.startswith("draw:") and tag != "draw:a":
                if not self.deleting:
                    drawings.append(child)
                yield self._run(self._formula(child), {})
            elif not tag.startswith("svg:") and self._is_shown(child, tag):
                own = self.styles.settings("text", attribute(child, "text:style-name"))
                yield from self._runs(child, settings | own, drawings)
            yield self._run((child.tail or "").replace("\n", " "), settings)

    def _run(self, text: str, settings: dict[str, str]) -> Run:
        struck = settings.get("style:text-line-through-style", "none") != "none"
        if struck or self.deleting or settings.get("text:display") == "none":
            return Run("")
        raised = not settings.get("style:text-position", "0").startswith(("0", "-", "sub"))
        return Run(as_drawn(text, settings.get("font")), raised, settings.get("fo:font-weight") == "bold")

    def _formula(self, frame: Element) -> str:
        if (embedded := frame.get_element("draw:object")) is None:
            return ""
        member = posixpath.normpath(f"{attribute(embedded, 'xlink:href')}/content.xml")
        if member in self.members and member not in self.formulas:
            root = xml_member(self.archive, member)
            self.formulas[member] = equations.from_mathml(root) if root.tag.endswith("}math") else ""
        return self.formulas.get(member, "")


def _tag(element: Element) -> str:
    try:
        return element.tag
    except ValueError:  # odfdo has no name for a program's own extension
        return ""
