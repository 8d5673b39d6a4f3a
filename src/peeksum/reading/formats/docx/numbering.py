"""Automatic numbers. Word stores only the rules, so the numbers are counted here as Word counts them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from docx.oxml.ns import qn
from lxml.etree import _Element as Element

from peeksum.reading.formats.docx.styles import Styles, is_on, value
from peeksum.reading.numerals import numeral

_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
_PLACE = re.compile(r"%([1-9])")


@dataclass(frozen=True)
class _Level:
    start: int
    format: str
    pattern: str  # "%1.%2" stands for the counts of the first two levels
    style: str | None
    legal: bool  # all of its counts are in digits
    restart: int  # it begins again after an item of any level under this number


@dataclass
class _List:
    levels: dict[int, _Level]
    counts: dict[int, int]  # shared by the lists of one definition, which continue each other
    restarts: dict[int, int] = field(default_factory=dict)  # each applies once


class Numbering:
    def __init__(self, numbering: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._lists: dict[str | None, _List] = {}
        if numbering is None:
            return
        definitions = {each.get(qn("w:abstractNumId")): each for each in numbering.iterfind(qn("w:abstractNum"))}
        by_style = {value(each, "w:styleLink"): id for id, each in definitions.items()}
        links = {id: link for id, each in definitions.items() if (link := value(each, "w:numStyleLink"))}
        levels = {id: _levels(each) for id, each in definitions.items()}
        counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        for instance in numbering.iterfind(qn("w:num")):
            id = value(instance, "w:abstractNumId")
            id = by_style.get(links[id], id) if id in links else id
            found = self._lists[instance.get(qn("w:numId"))] = _List(dict(levels.get(id, {})), counts[id])
            for override in instance.iterfind(qn("w:lvlOverride")):
                found.levels |= _levels(override)
                if start := value(override, "w:startOverride"):
                    found.restarts[int(override.get(qn("w:ilvl"), 0))] = int(start)

    def next(self, paragraph: Element) -> str:
        """Count `paragraph`, and give its number as it is shown. A bullet gives nothing."""
        lineage = self._styles.lineage(value(paragraph, "w:pPr", "w:pStyle"))
        id, given = (_nearest([paragraph, *lineage], name) for name in ("w:numId", "w:ilvl"))
        if not (found := self._lists.get(id)):
            return ""
        styles = [style.get(qn("w:styleId")) for style in lineage]
        linked = (index for style in styles for index, level in found.levels.items() if level.style == style)
        depth = int(given) if given else next(linked, 0)
        if not (level := found.levels.get(depth)):
            return ""
        counts = found.counts
        for index, other in found.levels.items():
            if index < depth and index not in counts:
                counts[index] = found.restarts.pop(index, other.start)
            elif index > depth and depth < other.restart:
                counts.pop(index, None)
        counts[depth] = found.restarts.pop(depth, counts.get(depth, level.start - 1) + 1)

        def shown(place: re.Match[str]) -> str:
            index = int(place[1]) - 1
            other = found.levels.get(index, level)
            style = "1" if level.legal and other.format != "decimalZero" else _NUMERALS.get(other.format, "1")
            return "" if other.format in ("none", "bullet") else numeral(counts.get(index, other.start), style)

        return "" if level.format == "bullet" else _PLACE.sub(shown, level.pattern)


def _nearest(lineage: list[Element], name: str) -> str | None:
    return next(filter(None, (value(each, "w:pPr", "w:numPr", name) for each in lineage)), None)


def _levels(definition: Element) -> dict[int, _Level]:
    return {
        index: _Level(
            start=int(value(level, "w:start") or 0),
            format=value(level, "w:numFmt") or "decimal",
            pattern=(value(level, "w:lvlText") or "")[:100],
            style=value(level, "w:pStyle"),
            legal=is_on(value(level, "w:isLgl")),
            restart=int(value(level, "w:lvlRestart") or index),
        )
        for level in definition.iterfind(qn("w:lvl"))
        if 0 <= (index := int(level.get(qn("w:ilvl"), 0))) < 9
    }
