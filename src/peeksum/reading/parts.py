"""What a format's reader hands over: paragraphs, with whatever the format itself says about them."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["text", "item", "heading", "aside"]


@dataclass(slots=True)
class Part:
    """`text` parts may yet prove to be headings; `text` and `item` parts may prove to be asides."""

    text: str
    kind: Kind = "text"
    speaker: str | None = None
    start: int = 0  # of `text` in the document's text
    pages: tuple[tuple[int, int], ...] = ()  # (offset in `text`, page number)
    label: str = ""  # stands just before the block, outside it: an automatic clause number such as "2. "
