r"""Peek2: the pieces of tiktoken's cl100k pattern, found without a regex engine.

    '(?i:[sdmt]|ll|ve|re)               a contraction
    [^\r\n\p{L}\p{N}]?+\p{L}++          a word, with one character before it
    \p{N}{1,3}+                         digits
     ?[^\s\p{L}\p{N}]++[\r\n]*+         marks, with a space before and newlines after
    \s++$|\s*[\r\n]|\s+(?!\S)|\s        white space

The classes of the next two characters decide which line matches. native/peek2.c does the same, faster.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from peeksum.chunking import extension

SPACE, APOSTROPHE, NEWLINE, LETTER, BLANK, NUMBER, OTHER = range(7)
_CONTRACTION = re.compile("[sdmtSDMTſ]|[lL][lL]|[vVrR][eE]")


def pretokenize(text: str) -> list[str]:
    """The cl100k pieces of `text`. Joined, they are `text` again."""
    if extension.native:
        with suppress(UnicodeEncodeError):
            return extension.native.pretokenize(text)
    return list(pieces(text))


def pieces(text: str) -> Iterator[str]:
    """The readable twin of the C scanner."""
    classes = text.translate({ord(character): _class_of(character) for character in set(text)}).encode()
    start = 0
    while start < len(text) - 1:
        end = _BRANCHES[classes[start]][classes[start + 1]](text, classes, start)
        yield text[start:end]
        start = end
    if start < len(text):
        yield text[start:]


@cache
def _runs() -> tuple[list[int], list[int]]:
    from peeksum.chunking.classes import RUNS

    runs = [run.split(":") for run in RUNS.split()]
    return [int(first, 16) for first, _ in runs], [int(kind) for _, kind in runs]


def _class_of(character: str) -> int:
    firsts, kinds = _runs()
    return kinds[bisect_right(firsts, ord(character)) - 1]


def _skip(classes: bytes, at: int, *kinds: int) -> int:
    while at < len(classes) and classes[at] in kinds:
        at += 1
    return at


def _quote(text: str, classes: bytes, start: int) -> int:
    contraction = _CONTRACTION.match(text, start + 1)
    return contraction.end() if contraction else _word(text, classes, start)


def _word(text: str, classes: bytes, start: int) -> int:
    return _skip(classes, start + 1, LETTER)


def _digits(text: str, classes: bytes, start: int) -> int:
    return start + _skip(classes[start : start + 3], 0, NUMBER)


def _marks(text: str, classes: bytes, start: int) -> int:
    return _skip(classes, _skip(classes, start + 1, APOSTROPHE, OTHER), NEWLINE)


def _white(text: str, classes: bytes, start: int) -> int:
    end = _skip(classes, start, SPACE, NEWLINE, BLANK)
    if end == len(classes):
        return end
    if (newline := classes.rfind(NEWLINE, start, end)) >= 0:
        return newline + 1
    # The last of several is left for the word or marks that follow.
    return max(end - 1, start + 1)


# fmt: off
_BRANCHES: list[list[Callable[[str, bytes, int], int]]] = [
    # then SPACE APOSTROPHE NEWLINE LETTER  BLANK    NUMBER   OTHER
    [_white,  _marks,  _white,  _word,   _white,  _white,  _marks],   # SPACE
    [_marks,  _marks,  _marks,  _quote,  _marks,  _marks,  _marks],   # APOSTROPHE
    [_white,  _white,  _white,  _white,  _white,  _white,  _white],   # NEWLINE
    [_word,   _word,   _word,   _word,   _word,   _word,   _word],    # LETTER
    [_white,  _white,  _white,  _word,   _white,  _white,  _white],   # BLANK
    [_digits, _digits, _digits, _digits, _digits, _digits, _digits],  # NUMBER
    [_marks,  _marks,  _marks,  _word,   _marks,  _marks,  _marks],   # OTHER
]
# fmt: on
