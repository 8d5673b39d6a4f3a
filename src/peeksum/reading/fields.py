"""Word's fields that store no result, so that what they show is only in their instruction."""

import re

from peeksum.reading.symbols import as_drawn

_SYMBOL = re.compile(r'\s*SYMBOL\s+(0x[0-9a-f]{1,4}|\d{1,5})(?:.*?\\f\s*(?:"([^"]*)"|(\S+)))?', re.IGNORECASE)
_RUBY = re.compile(r"\s*EQ\s.*?\\s\\up ?\d+\([^()]*\)[,;]([^()]*)\)", re.IGNORECASE)
_FRACTION = re.compile(r"\s*EQ\s+\\f ?\((\w+)[,;] ?(\w+)\)\s*$", re.IGNORECASE)


def field_text(instruction: str) -> str:
    """A symbol, the word under a ruby, or a fraction. Any other field gives nothing."""
    instruction = instruction[:500]
    if symbol := _SYMBOL.match(instruction):
        return as_drawn(chr(int(symbol[1], 16 if "x" in symbol[1].lower() else 10)), symbol[2] or symbol[3])
    if fraction := _FRACTION.match(instruction):
        return f" {fraction[1]}/{fraction[2]}"
    return ruby[1] if (ruby := _RUBY.match(instruction)) else ""
