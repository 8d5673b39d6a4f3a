"""What a format's reader hands over: paragraphs, with whatever the format itself says about them."""

import re
from dataclasses import dataclass
from typing import Literal

Kind = Literal["text", "item", "heading", "aside"]
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff]")


def tidy(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


@dataclass(slots=True)
class Part:
    """`text` parts may yet prove to be headings; `text` and `item` parts may prove to be asides."""

    text: str
    kind: Kind = "text"
    speaker: str | None = None
    start: int = 0  # of `text` in the document's text
    pages: tuple[tuple[int, int], ...] = ()  # (offset in `text`, page number)
    label: str = ""  # stands just before the block, outside it: an automatic clause number such as "2. "
    times: tuple[tuple[int, float], ...] = ()  # (offset in `text`, seconds into the recording)
