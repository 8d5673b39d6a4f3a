"""Text as research data sets have it: in lower case, with spaces around its punctuation."""

import re

from peeksum.language.words import capitalized

_SAMPLE = 20_000
_SPACED = re.compile(r" (?=[.,;:!?)\]%](?:\s|$)|['’](?:s|re|ve|ll|d|m)\b|n['’]t\b)|(?<=[(\[$]) | @xcite\b")
_JOINED = re.compile(r"(?<=\w) ([-/]) (?=\w)|(?<=\d) (\.) (?=\d)|(?<=\b[ei]) ?(\.) (?=[ge]\b)")
_PROPER = re.compile(r"\b(?:fig(?:ure)?s?|tables?|appendix|text|dataset)(?=\.? s?\d)|\bs(?=\d)|\bi(?![\w.)])")


def is_tokenized(text: str) -> bool:
    """Whether `text` has a space before most of its commas and full stops."""
    sample = text[:_SAMPLE]
    return len(re.findall(r" [.,](?:\s|$)", sample)) > max(2, len(re.findall(r"\w[.,](?:\s|$)", sample)))


def is_uncased(text: str) -> bool:
    """Whether `text` is long enough to need capitals, and has next to none."""
    sample = text[:_SAMPLE]
    return 1000 * sum(map(str.isupper, sample)) < sum(map(str.islower, sample)) - 200


def respaced(sentence: str) -> str:
    """A tokenized sentence with ordinary spacing."""
    return _SPACED.sub("", _JOINED.sub(lambda joint: joint[joint.lastindex or 0], sentence))


def recased(sentence: str) -> str:
    """An uncased sentence with the capitals that are certain."""
    return capitalized(_PROPER.sub(lambda word: word[0].capitalize(), sentence))
