"""Plain text inside another format: the body of a mail, or the prose in a <pre>."""

import re

from peeksum.reading.assembly import tidy
from peeksum.reading.formats import text as text_format
from peeksum.reading.options import ReadOptions
from peeksum.reading.parts import Kind, Part
from peeksum.reading.punctuation import BULLET, NUMBERING, is_running_prose

_RULE = re.compile(r"([-=*_~#])\1{2,}")
_CODE_MARK = re.compile(r"[{}=\\|`]|\w_\w|\w\(\)|</|::|^[ \t]*(?:#|//|/\*|\*/|\$ |>>> |-- \w)", re.MULTILINE)


def plain_parts(text: str, name: str) -> list[Part]:
    """The parts that `text` would have as a file of its own."""
    if not tidy(text):
        return []
    document = text_format.read(text.encode(errors="replace"), ReadOptions(name, encoding="utf-8"))
    parts, done = [], 0
    for block in document.blocks:
        mark = document.text[done : block.start].rpartition("\n")[2].lstrip() + "x"
        number = NUMBERING.match(mark)
        kind: Kind = block.kind if block.kind != "prose" else "item" if number or BULLET.match(mark) else "text"
        words, done = tidy(document.text[block.start : block.end]), block.end
        parts.append(Part(words, kind, block.speaker, label=f"{number[0].strip()} " if number else ""))
    return parts


def is_typed_prose(text: str) -> bool:
    """Whether preformatted text is mostly sentences, and not code, a log or a table."""
    text = _RULE.sub("", text)
    if len(_CODE_MARK.findall(text)) * 150 > len(text):
        return False
    stretches = [tidy(stretch) for stretch in re.split(r"\n\s*\n", text)]
    prose = [each for each in stretches if _is_sentences(each)]
    return sum(map(len, prose)) * 2 > sum(map(len, stretches))


def _is_sentences(text: str) -> bool:
    has_stop = re.search(r"[^\W\d_][\"”’)]?(?:[.!?;](?:[\"”’)]?\s|[\"”’)]?$)|[。！？।])", text)
    letters = sum(map(str.isalpha, text))
    return bool(has_stop) and letters * 3 > len(text) * 2 and is_running_prose(text)
