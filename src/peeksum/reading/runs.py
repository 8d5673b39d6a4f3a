"""A word processor's paragraph, which is runs of formatted text, to parts."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from peeksum.reading.assembly import tidy
from peeksum.reading.paragraphs import paragraphs
from peeksum.reading.parts import Kind, Part
from peeksum.reading.punctuation import BULLET, ends_sentence
from peeksum.reading.superscripts import raised

_HEADING = re.compile(r"head(?:ing)? ?[\da-e]?$|(?:chapter ?|sub|toc )?(?:title|heading)$")
_ASIDE = re.compile(
    r"code|caption|listing|verbatim|preformatted|^toc ?\d|table of|bibliograph|(?:foot|end)note|^index|^header|^footer"
)


class Run(NamedTuple):
    text: str
    raised: bool = False
    bold: bool = False


def kind_of_style(title: str) -> Kind | None:
    title = title.lower()
    return "aside" if _ASIDE.search(title) else "heading" if _HEADING.match(title) else None


def paragraph_parts(runs: Sequence[Run], kind: Kind, number: str = "") -> list[Part]:
    """`runs` are those that show. `number` is the paragraph's automatic number."""
    runs = [run for run in runs if run.text]
    text = ""
    for high, group in groupby(runs, lambda run: run.raised):
        piece = "".join(run.text for run in group)
        text += raised(piece, text) if high else piece
    text = text.strip()
    if kind == "heading" and len(text) > 300:  # a heading style left on by mistake
        kind = "text"
    elif kind == "item" and len(text) < 100 and all(run.bold for run in runs) and not text.endswith("."):
        kind = "heading"  # numbered by the program
    if kind == "text" and ("\n" in text or BULLET.match(text)):
        parts = [Part(_spaced(part.text), part.kind) for part in paragraphs(text)]
    else:
        parts = [Part(_spaced(text), kind)]
    parts = [part for part in parts if part.text]
    if parts and any(map(str.isalnum, number)):
        parts[0].label = f"{tidy(number)} "
    return parts


def _spaced(text: str) -> str:
    """Tabs stay, since they are what tells a typed table or contents line from prose."""
    return (" " if ends_sentence(text) else "\t").join(filter(None, map(tidy, text.split("\t"))))
