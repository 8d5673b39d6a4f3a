"""Formatting that a paragraph or a run has of its own, or takes from its styles."""

from functools import cache

from docx.oxml.ns import qn
from lxml.etree import _Element as Element

from peeksum.reading.parts import Kind
from peeksum.reading.runs import kind_of_style

Settings = dict[str, str]


@cache
def _path(*names: str) -> str:
    return "/".join(map(qn, names))


def value(element: Element, *path: str) -> str | None:
    found = element.find(_path(*path))
    return None if found is None else found.get(_path("w:val"), "1")


def is_on(setting: str | None) -> bool:
    return setting in ("1", "true", "on")


def run_settings(element: Element) -> Settings:
    """What `element` itself says about its characters, by names such as "strike"."""
    settings = {}
    for setting in element.iterfind(f"{_path('w:rPr')}/{_path('w:*')}"):
        name = setting.tag.rpartition("}")[2]
        if name != "rFonts":
            settings[name] = setting.get(_path("w:val"), "1")
        elif (
            font := setting.get(_path("w:asciiTheme")) or setting.get(_path("w:ascii")) or setting.get(_path("w:hAnsi"))
        ):
            settings["font"] = font
    return settings


class Styles:
    def __init__(self, styles: Element) -> None:
        by_id = {style.get(qn("w:styleId")): style for style in styles.iterfind(qn("w:style"))}
        self._lineages: dict[str | None, list[Element]] = {}
        self._kinds: dict[str | None, Kind | None] = {}
        self._settings: dict[str | None, Settings] = {}
        for id, style in by_id.items():
            lineage = self._lineages[id] = [style]
            # Styles may be based on each other in a ring.
            while len(lineage) < 10 and (style := by_id.get(value(style, "w:basedOn") or "")) is not None:
                lineage.append(style)
            kinds = (kind_of_style(value(each, "w:name") or "") or _declared(each) for each in lineage)
            self._kinds[id] = next(filter(None, kinds), None)
            self._settings[id] = {key: it for each in reversed(lineage) for key, it in run_settings(each).items()}

    def lineage(self, id: str | None) -> list[Element]:
        """A style, and then those that it is based on."""
        return self._lineages.get(id, [])

    def kind(self, paragraph: Element) -> Kind:
        return self._kinds.get(value(paragraph, "w:pPr", "w:pStyle")) or _declared(paragraph) or "text"

    def inherited(self, paragraph_style: str | None, run_style: str | None) -> Settings:
        return self._settings.get(paragraph_style, {}) | self._settings.get(run_style, {})


def _declared(element: Element) -> Kind | None:
    if value(element, "w:pPr", "w:outlineLvl") not in (None, "9"):
        return "heading"
    return "item" if value(element, "w:pPr", "w:numPr", "w:numId") not in (None, "0") else None
