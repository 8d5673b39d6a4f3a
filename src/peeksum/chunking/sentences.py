"""Sentence boundaries."""

import re

import sentencex

_UNSAFE = re.compile(r"[\n\r\ud800-\udfff]")


def sentence_spans(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """The sentences of the paragraph `text[start:end]`, as offsets into `text`, trimmed of white space."""
    paragraph = text[start:end]
    spans = []
    for found in sentencex.get_sentence_boundaries("en", _UNSAFE.sub(" ", paragraph)):
        sentence = paragraph[found["start_index"] : found["end_index"]]
        if stripped := sentence.strip():
            first = start + found["end_index"] - len(sentence.lstrip())
            spans.append((first, first + len(stripped)))
    return spans
