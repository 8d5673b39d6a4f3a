"""Text that belongs to a document but not in its summary."""

import re

from peeksum.reading.parts import Part

_BACK_MATTER = re.compile(r"(?:references|bibliography|footnotes|acknowledge?ments|(?:table of )?contents)$", re.I)


def mark_asides(parts: list[Part]) -> None:
    inside = False
    for part in parts:
        if part.kind == "heading":
            inside = bool(_BACK_MATTER.match(part.text))
        elif inside:
            part.kind = "aside"
