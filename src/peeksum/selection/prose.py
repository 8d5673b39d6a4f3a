"""A document's prose, as the sentences that selection and the merge work with."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from peeksum.language import Language, detect, language_named
from peeksum.language.tokenized import is_tokenized, is_uncased, recased, respaced
from peeksum.language.words import count_words
from peeksum.reading.document import Document

_RUN_ON_WORDS = 120  # beyond this it is not a sentence, but text without punctuation
_PIECE = re.compile(r"\S(?:.{0,199}\S(?=\s)|.{0,199}\S$|\S{0,59})", re.DOTALL)
_QUOTE = re.compile(r'(?P<opening>“|(?<![^\s(\[])"(?=\S))|["”]')


@dataclass(frozen=True, slots=True)
class Sentence:
    """`Document.text[start:end]`, tidied for use in a summary."""

    start: int
    end: int
    body: str
    speaker: str | None
    paragraph: int
    section: int
    heading: str
    quoted: bool  # holds a quotation, or lies inside one
    readable: bool  # whole, and long enough to say something
    language: Language

    @property
    def text(self) -> str:
        """The sentence as a summary prints it."""
        return attributed(self.body, self.speaker)


def attributed(body: str, speaker: str | None) -> str:
    """A sentence with who said it."""
    return f"{speaker}: {body}" if speaker else body


def language_of(document: Document, setting: str = "auto") -> Language:
    """The language that came with the document; or else the one in the settings; or else that of its prose."""
    if (name := document.language or setting).lower() != "auto":
        return language_named(name)
    return detect(
        " ".join(document.text[block.start : block.end] for block in document.blocks if block.kind == "prose")
    )


def read_sentences(document: Document, language: Language) -> list[Sentence]:
    """Every sentence of the document's prose, in order."""
    sentences = []
    section, heading = 0, ""
    is_spaced, is_lower = is_tokenized(document.text), is_uncased(document.text)
    for paragraph, block in enumerate(document.blocks):
        if block.kind == "heading":
            section, heading = section + 1, document.text[block.start : block.end]
        if block.kind != "prose":
            continue
        open_quote = ""
        for start, end in _spans(document.wording, block.start, block.end, language):
            body = " ".join(document.wording[start:end].split())
            body = respaced(body) if is_spaced else body
            body = recased(body) if is_lower else body
            body = language.without_fillers(body) if block.speaker else language.without_citations(body)
            body, open_quote = close_quotes(body, open_quote)
            if any(map(str.isalnum, body)):
                readable = language.is_statement(body) and (not block.speaker or language.is_fluent(body))
                quoted = '"' in body or "“" in body
                sentences.append(
                    Sentence(start, end, body, block.speaker, paragraph, section, heading, quoted, readable, language)
                )
    return sentences


def close_quotes(text: str, open_quote: str = "") -> tuple[str, str]:
    """A sentence cut out of a quotation with both of its marks, and the mark that is still open after it."""
    before = open_quote
    for mark in _QUOTE.finditer(text):
        open_quote = mark["opening"] or ""
    after = {"“": "”"}.get(open_quote, open_quote)
    return f"{before}{text}{after}", open_quote


def _spans(text: str, start: int, end: int, language: Language) -> Iterator[tuple[int, int]]:
    for first, last in language.sentence_spans(text, start, end):
        if last - first > 2 * _RUN_ON_WORDS and count_words(text[first:last]) > _RUN_ON_WORDS:
            yield from (piece.span() for piece in _PIECE.finditer(text, first, last))
        else:
            yield first, last
