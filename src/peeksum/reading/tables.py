"""Table rows, and tables that only lay out prose."""

from collections.abc import Sequence

from peeksum.reading.parts import Part
from peeksum.reading.punctuation import is_running_prose

_LONGEST_CELL = 300  # characters; more prose than this in one cell is a document set inside a table


def row_parts(cells: Sequence[list[Part]]) -> list[Part]:
    """One aside for a row of data, or the cells' own parts."""
    for cell in cells:
        if sum(len(part.text) for part in cell if part.kind != "aside" and is_running_prose(part.text)) > _LONGEST_CELL:
            return [part for cell in cells for part in cell]
    texts = [" ".join(part.text for part in cell) for cell in cells if cell]
    return [Part(" | ".join(texts), "aside")] if texts else []
