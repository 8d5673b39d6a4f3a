"""Headings that nothing marks as such: a short line with no full stop, standing over prose."""

import re

from peeksum.language.tokenized import is_uncased
from peeksum.reading.asides import names_apparatus
from peeksum.reading.parts import Part
from peeksum.reading.punctuation import dangles, ends_sentence, is_running_prose, starts_lower

_MOST_WORDS = 25
_LONGEST_RUN = 3  # chapter, section, subsection; more short lines than that are a list or a poem
_LETTER = re.compile(r"[^\W\d_]")
_SPEECH = re.compile(r"[,.:!?]\s[\"“]|[,!?][\"”]\s")
_CHAPTER = re.compile(r"(?:CHAPTER|PART|BOOK|ACT|SCENE) \w+\.[^a-z]*$")
_ABBREVIATED = re.compile(r"\b(?:[A-Z]\.){2,}$|\b(?:Inc|Ltd|Jr|JR|etc|al)\.$")


def looks_like_heading(text: str) -> bool:
    if len(text) > 200 or not _LETTER.search(text) or starts_lower(text) or text[0] in "\"“'‘([|" or "://" in text:
        return False
    words = text.split()
    if len(words) > _MOST_WORDS or (len(words) == 1 and len(text) > 30):
        return False
    if text.rstrip('"”').endswith((":", ";", "—", "–", "：", "，")) or dangles(text) or _SPEECH.search(text):
        return False
    if ends_sentence(text) and not _ABBREVIATED.search(text):
        return bool(_CHAPTER.match(text)) or (text.endswith("?") and len(words) > 2 and _title_case(words))
    return True


def _title_case(words: list[str]) -> bool:
    long = [word for word in words[1:] if len(word) > 3]
    return len(long) > 1 and not any(word[0].islower() and word not in ("with", "from") for word in long)


def mark_headings(parts: list[Part]) -> None:
    for part in parts:
        if part.kind == "text" and not part.speaker and not part.text.endswith(".") and names_apparatus(part.text):
            part.kind = "heading"
    is_lower = is_uncased(" ".join(part.text for part in parts[:200]))
    texts = [part.text[:1].upper() + part.text[1:] if is_lower else part.text for part in parts]
    candidates = [
        part.kind == "text" and not part.speaker and looks_like_heading(text)
        for part, text in zip(parts, texts, strict=True)
    ]
    bodies = [part for part, candidate in zip(parts, candidates, strict=True) if not candidate and part.kind == "text"]
    # Where paragraphs have no full stops either, the lack of one means nothing.
    if 3 * sum(ends_sentence(part.text) or part.text.endswith(":") for part in bodies) < len(bodies) > 2:
        return
    run: list[Part] = []
    for part, candidate in zip(parts, candidates, strict=True):
        if candidate:
            run.append(part)
            continue
        if run and _stands_over(run[-1].text, part, is_lower):
            is_list = len(run) > _LONGEST_RUN
            if not is_list or (part.kind == "text" and len(part.text) > 80 and is_running_prose(part.text)):
                for heading in run[-1:] if is_list else run:
                    heading.kind = "heading"
        run = []


def _stands_over(text: str, below: Part, is_lower: bool) -> bool:
    """A long line may be a sentence that lacks its full stop, or one that a figure or formula interrupts."""
    words = text.split()
    if len(words) <= 8 or _title_case(words):
        return True
    return below.kind == "text" and len(below.text) > len(text) and (is_lower or not starts_lower(below.text))
