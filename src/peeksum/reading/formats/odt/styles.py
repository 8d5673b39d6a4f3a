"""What the styles of an OpenDocument text say about its paragraphs, characters and lists."""

import re
from dataclasses import dataclass

import odfdo
from odfdo import Element

from peeksum.reading.numerals import numeral
from peeksum.reading.parts import Kind
from peeksum.reading.runs import kind_of_style

_SETTINGS = (
    "style:text-line-through-style",
    "style:text-position",
    "style:font-name",
    "fo:font-family",
    "fo:font-weight",
    "text:display",
)
OUTLINE = ""  # the name here of the list style that numbers headings


@dataclass(frozen=True)
class Level:
    start: int
    style: str  # as `numeral` takes it; empty for a bullet
    pattern: str  # "%1%.%2%" stands for the counts of the first two levels


def attribute(element: Element, name: str) -> str:
    return element.get_attribute_string(name) or ""


class Styles:
    def __init__(self, document: odfdo.Document) -> None:
        roots = [document.styles.root, document.content.root]  # the content's own styles win
        self._styles = {
            (attribute(style, "style:family"), attribute(style, "style:name")): style
            for style in _all(roots, "*/style:style")
        }
        self._fonts = {
            attribute(face, "style:name"): attribute(face, "svg:font-family")
            for face in _all(roots, "*/style:font-face")
        }
        self._lists = {attribute(each, "style:name"): _levels(each) for each in _all(roots, "*/text:list-style")}
        for outline in _all(roots, "*/text:outline-style"):
            self._lists[OUTLINE] = _levels(outline)
        self._settings: dict[tuple[str, str], dict[str, str]] = {}

    def _lineage(self, family: str, name: str) -> list[Element]:
        lineage: list[Element] = []
        while len(lineage) < 10 and (style := self._styles.get((family, name))) is not None:
            lineage.append(style)
            name = attribute(style, "style:parent-style-name")
        return lineage

    def kind(self, name: str) -> Kind | None:
        titles = (attribute(style, "style:name").replace("_20_", " ") for style in self._lineage("paragraph", name))
        return next(filter(None, map(kind_of_style, titles)), None)

    def list_style(self, name: str) -> str | None:
        """The list style that a paragraph style names. An empty one turns numbering off."""
        names = (style.get_attribute_string("style:list-style-name") for style in self._lineage("paragraph", name))
        return next((name for name in names if name is not None), None)

    def settings(self, family: str, name: str) -> dict[str, str]:
        if (family, name) not in self._settings:
            properties = _all(self._lineage(family, name)[::-1], "style:text-properties")
            found = {key: value for each in properties for key in _SETTINGS if (value := attribute(each, key))}
            if font := self._fonts.get(face := found.get("style:font-name", ""), face) or found.get("fo:font-family"):
                found["font"] = font
            self._settings[family, name] = found
        return self._settings[family, name]

    def level(self, name: str, depth: int) -> Level:
        return self._lists.get(name, {}).get(depth, Level(1, "", ""))

    def number(self, name: str, depth: int, counts: dict[int, int]) -> str:
        def shown(place: re.Match[str]) -> str:
            level = self.level(name, index := int(place[1]))
            return numeral(counts.get(index, level.start), level.style) if level.style else ""

        own = self.level(name, depth)
        return re.sub(r"%(\d+)%", shown, own.pattern) if own.style else ""


def _all(elements: list[Element], path: str) -> list[Element]:
    return [found for element in elements for found in element.get_elements(path)]


def _levels(style: Element) -> dict[int, Level]:
    levels: dict[int, Level] = {}
    for level in style.children:
        depth, shown = (min(int(attribute(level, name) or 1), 10) for name in ("text:level", "text:display-levels"))
        above = [index for index in range(depth - shown + 1, depth) if index in levels and levels[index].style]
        counts = ".".join(f"%{index}%" for index in [*above, depth])
        usual = attribute(level, "style:num-prefix") + counts + attribute(level, "style:num-suffix")
        own = attribute(level, "style:num-list-format") or attribute(level, "loext:num-list-format")
        start = int(attribute(level, "text:start-value") or 1)
        levels[depth] = Level(start, attribute(level, "style:num-format"), (own or usual)[:100])
    return levels
