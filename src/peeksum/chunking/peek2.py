"""The cl100k pieces of a text."""

import regex

_PATTERN = regex.compile(
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++\Z|\s*[\r\n]|\s+(?!\S)|\s"
)


def pretokenize(text: str) -> list[str]:
    """The cl100k pieces of `text`."""
    return _PATTERN.findall(text)
