"""Table rows, and tables that only lay out prose."""

import re
from collections.abc import Sequence
from dataclasses import replace

from peeksum.reading.parts import Part
from peeksum.reading.punctuation import is_running_prose

_LONGEST_CELL = 300  # characters; more prose than this in one cell is a document set inside a table
_SHORTEST_CLAUSE = 40  # characters; fewer beside a number are an entry in a table
_BULLET = re.compile(r"[•◦▪▫■□●○‣⁃·∙➢➤►▶◆♦❖\x95\uf020-\uf0ff]")
# These also stand in tables of data, so they mark an item only beside a sentence or a clause.
_DASH = re.compile(r"[-–—−*o§✓✔]")
_NUMBER = re.compile(r"\(?(?:\d{1,3}|[A-Za-z]|[ivx]{1,5}|[IVX]{1,5})[.)]|\d{1,2}(?:\.\d{1,2})+\.?")
_CLAUSE_END = re.compile(r"[;,](?: and| or)?$")


def row_parts(cells: Sequence[list[Part]]) -> list[Part]:
    """One aside for a row of data, or the cells' own parts."""
    cells = [cell for cell in cells if cell]
    if len(cells) == 2 and len(cells[0]) == 1 and (item := _item(cells[0][0].text, cells[1])):
        return item
    for cell in cells:
        if sum(len(part.text) for part in cell if part.kind != "aside" and is_running_prose(part.text)) > _LONGEST_CELL:
            return [part for cell in cells for part in cell]
    texts = [" ".join(part.label + part.text for part in cell) for cell in cells]
    return [Part(" | ".join(texts), "aside")] if texts else []


def _item(mark: str, cell: list[Part]) -> list[Part]:
    """The list item that a row is, if it has a bullet or a number in one cell and the words in the other."""
    first = cell[0]
    numbered = _NUMBER.fullmatch(mark)
    is_entry = numbered and len(first.text) < _SHORTEST_CLAUSE and not _CLAUSE_END.search(first.text)
    is_clause = not is_entry and is_running_prose(_CLAUSE_END.sub(".", first.text))
    if first.kind == "aside" or not (_BULLET.fullmatch(mark) or (is_clause and (numbered or _DASH.fullmatch(mark)))):
        return []
    return [replace(first, kind="item", label=f"{mark} " * bool(numbered) + first.label), *cell[1:]]
