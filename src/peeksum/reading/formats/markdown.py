"""Markdown: rendered by markdown-it, then read as HTML, which it may contain."""

import re

from markdown_it import MarkdownIt

from peeksum.reading.assembly import assemble
from peeksum.reading.decoding import decode
from peeksum.reading.document import Document
from peeksum.reading.parts import Part


def read(data: bytes, name: str) -> Document:
    parts, kind = [], "text"
    for token in MarkdownIt("commonmark").enable("table").parse(decode(data, name)):
        if token.type == "inline":
            text = "".join(c.content or " " * c.type.endswith("break") for c in token.children or [])
            parts.append(Part(re.sub(r"\s+", " ", text).strip(), kind))
        kind = "heading" if token.type == "heading_open" else "aside" if token.type == "td_open" else "text"
    return assemble(parts, name)
