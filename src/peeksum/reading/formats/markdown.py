"""Markdown, rendered and then read as the HTML that it may contain anyway."""

import html
import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from peeksum.reading import markup
from peeksum.reading.assembly import assemble
from peeksum.reading.decoding import decode_document
from peeksum.reading.document import Document
from peeksum.reading.options import ReadOptions

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w\"'-]+ ?[:=]|#).*?\n(?:\1|\.\.\.)[ \t]*$", re.S | re.M)
_NOTE = re.compile(r"^\[\^[^\]\s]+\]:(.*(?:\n(?!\[\^|#).*\S.*)*)", re.MULTILINE)
_NOTE_MARK = re.compile(r"\[\^[^\]\s]+\]|^\[(?:![A-Z]+|[ xX])\]|\s*\{#[\w-]+\}$")
# Converters leave a space inside the marks ("_Title _of"), and then they are no longer emphasis.
_STRAY_EMPHASIS = re.compile(r"(?<!\w)_{1,3}(?=[^\W_])|(?<=[^\W_])_{1,3}(?!\w)|(?<!\w)\*\*(?=\w)|(?<=\S)\*\*(?!\w)")
_KNOWN_TAG = re.compile(
    r"<!--|</?(?:a|abbr|b|big|br|center|cite|code|del|details|div|em|font|i|img|ins|kbd|li|mark|ol|p|q|small|span"
    r"|strike|strong|sub|summary|sup|tt|u|ul|var)\b",
    re.IGNORECASE,
)


def read(data: bytes, options: ReadOptions) -> Document:
    name = options.name
    decoded = decode_document(data, options)
    text = _FRONT_MATTER.sub("", decoded.text)
    text = _NOTE.sub(lambda note: f"\n<aside>{html.escape(note[1])}</aside>\n", text)
    # Content nested past `maxNesting` is dropped without a word, and the preset's 20 is only ten levels of list.
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 200}).enable(["table", "strikethrough"])
    parser.add_render_rule("text", _text)
    parser.add_render_rule("html_inline", _inline_html)
    parser.add_render_rule("s_open", lambda *_: "<del>")
    parser.add_render_rule("s_close", lambda *_: "</del>")
    found = markup.extract(markup.parse(parser.render(text), name))
    return assemble((part for part, _ in found), name, decoded.warnings)


def _text(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    text = _NOTE_MARK.sub("", tokens[index].content)
    return html.escape(_STRAY_EMPHASIS.sub(lambda mark: " " * (text[mark.start() - 1 : mark.start()] == ","), text))


def _inline_html(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """`List<String>` and `<your name>` are the author's words."""
    content = tokens[index].content
    if content.lower() in ("<s>", "</s>"):  # alone, either is a language model's token
        step = -1 if "/" in content else 1
        nearby = (tokens[at] for at in range(index + step, len(tokens) if step > 0 else -1, step))
        other = next((each.content for each in nearby if each.content.lower() in ("<s>", "</s>")), content)
        return content if len(other) != len(content) else html.escape(content)
    return content if _KNOWN_TAG.match(content) else html.escape(content)
