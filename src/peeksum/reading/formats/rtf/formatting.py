"""RTF's formatting, which striprtf discards though it says what is struck out, hidden, raised or a symbol.

A numbered mark is put in wherever the formatting may change. The marks pass through striprtf as text, and so cut
what it decodes into pieces whose formatting is known.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree
from striprtf.striprtf import rtf_to_text, specialchars

from peeksum.reading import equations
from peeksum.reading.fields import field_text
from peeksum.reading.symbols import as_drawn, is_symbol_font

_TOKEN = re.compile(
    r"(?:\\\*\s*)?\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|(?P<brace>[{}])"
    r"|\\'(?P<byte>[0-9a-fA-F]{2})(?P<trail>[@-\[\]-z|~])?|\\.|[^\\{}\r\n\x01]+",
    re.DOTALL,
)
_MARK = re.compile("\x01(\\d+)\x01")
_SWITCHES = {"strike": "struck", "striked": "struck", "deleted": "deleted", "v": "hidden", "b": "bold"}
_PLAIN: dict[str, Any] = dict.fromkeys([*_SWITCHES.values(), "raised"], False)
_PARAGRAPH: dict[str, Any] = {"style": 0, "outline": False, "in_table": False}
_PLACES = {
    "listtext": "number",
    "pntext": "number",
    "fonttbl": "fonts",
    "stylesheet": "styles",
    "fldinst": "instruction",
}
# striprtf skips the groups that these open.
_UNWRAPPED = ("fldinst", "shp", "shpgrp", "shpinst", "shptxt", "listtext", "pntext")
_ENDS = {"par": "par", "sect": "par", "nestcell": "par", "cell": "cell", "row": "row"}
_SEPARATOR = "{}"  # or a mark could be skipped as the substitute for a Unicode character


class Format(NamedTuple):
    struck: bool = False
    deleted: bool = False
    hidden: bool = False
    bold: bool = False
    raised: bool = False
    font: int = 0
    style: int = 0
    outline: bool = False
    in_table: bool = False
    in_box: bool = False
    place: str = ""
    equation: Any = None  # the element of Office Math Markup that the text belongs to
    field: list[str] | None = None  # the instruction of the field that the text belongs to

    @property
    def shows(self) -> bool:
        return not (self.struck or self.deleted or self.hidden)


class Piece(NamedTuple):
    text: str
    format: Format
    ends: str = ""  # "par", "cell" or "row"


class Source:
    def __init__(self, text: str, encoding: str) -> None:
        self.fonts: dict[int, str] = {}
        self.styles: dict[int, str] = {}
        self._marks: list[tuple[Format, str]] = []
        self._default_font = 0
        self._decoded = rtf_to_text("".join(self._marked(text)), encoding)

    def pieces(self) -> Iterator[Piece]:
        drawn = None  # the field whose text came from its instruction
        for text, format, ends in list(self._cut()):
            if ends == "equation":
                yield Piece(equations.from_office(format.equation), format)
            elif ends == "field":
                if text := field_text("".join(format.field or ())):
                    drawn = format.field
                    yield Piece(text, format)
            elif ends or drawn is None or format.field is not drawn:
                yield Piece(text, format, ends)

    def _cut(self) -> Iterator[Piece]:
        """The pieces that stand alone. The others go into their equation or field, whose own mark came before."""
        cut = _MARK.split(self._decoded.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
        for index, text in zip(cut[1::2], cut[2::2], strict=True):
            format, ends = self._marks[int(index)]
            if format.place == "instruction" and format.field is not None:
                format.field.append(text * format.shows)
            elif format.equation is not None and not ends:
                etree.SubElement(format.equation, "t").text = text * format.shows
            else:
                yield Piece(as_drawn(text, self.fonts.get(format.font)), format, ends)

    def _mark(self, format: Format, ends: str = "") -> str:
        self._marks.append((format, ends))
        return f"\x01{len(self._marks) - 1}\x01"

    def _marked(self, text: str) -> Iterator[str]:
        format, outer, changed, opening = Format(), [], True, False
        for token in _TOKEN.finditer(text):
            word, shown = token["word"], token[0]
            if shown in ("\\\n", "\\\r"):
                word = "par"
            if token["brace"] == "{":
                outer.append(format)
            elif token["brace"]:
                format = outer.pop()
                if not outer:
                    return
            elif word in _ENDS:
                shown = _SEPARATOR + self._mark(format, _ENDS[word])
            elif word == "field":  # not passed on, or striprtf would write out the address of a link
                format = format._replace(field=[])
                shown = _SEPARATOR + self._mark(format, "field")
            elif word == "mmath":
                format = format._replace(equation=etree.Element("oMath"))
                shown = _SEPARATOR + self._mark(format, "equation")
            elif word and opening and format.equation is not None and word[0] == "m" and word != "mmathPict":
                format, shown = format._replace(equation=etree.SubElement(format.equation, word[1:])), ""
            elif word and word != "u" and word not in specialchars:
                format = self._applied(format, word, int(token["number"] or 1))
                shown = "" if word in _UNWRAPPED else f"{shown.rstrip()} "
            else:
                shown = self._text(token, format)
                yield self._mark(format) + shown if changed and format.place not in ("fonts", "styles") else shown
                changed = opening = False
                continue
            changed, opening = True, token["brace"] == "{"
            yield shown
        raise ValueError("it ends before its last brace")

    def _text(self, token: re.Match[str], format: Format) -> str:
        if format.place == "fonts":
            self.fonts.setdefault(format.font, token[0].partition(";")[0].strip())
        elif format.place == "styles":
            self.styles.setdefault(format.style, token[0].partition(";")[0].strip())
        elif token["byte"] and is_symbol_font(self.fonts.get(format.font)):
            return chr(0xF000 + int(token["byte"], 16)) + (token["trail"] or "")
        elif token["trail"]:  # perhaps the second half of a character, which striprtf takes only as an escape
            return f"\\'{token['byte']}\\'{ord(token['trail']):02x}"
        return f"{token[0].rstrip()} " if token["word"] else token[0]

    def _applied(self, format: Format, word: str, number: int) -> Format:
        changes: dict[str, Any]
        match word:
            case "deff":
                self._default_font = number
                changes = {"font": number}
            case "plain":
                changes = _PLAIN | {"font": self._default_font}
            case "pard":
                changes = _PARAGRAPH
            case "f":
                changes = {"font": number}
            case "s":
                changes = {"style": number}
            case "outlinelevel":
                changes = {"outline": number < 9}
            case "intbl":
                changes = {"in_table": True}
            case "shptxt":
                changes = {"in_box": True}
            case "super" | "sub" | "nosupersub":
                changes = {"raised": word == "super" and number != 0}
            case _ if word in _SWITCHES:
                changes = {_SWITCHES[word]: number != 0}
            case _ if word in _PLACES:
                changes = {"place": _PLACES[word]}
            case _:
                return format
        return format._replace(**changes)
