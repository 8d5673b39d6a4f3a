"""Banned words and phrases, as text. This check has the last word; steering the decoder only makes it pass sooner."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, pairwise

import regex

from peeksum.errors import ConfigError
from peeksum.language.words import IDEOGRAPHS, UNSPACED
from peeksum.summarize.checks.banlists import interpret

_EDGELESS = IDEOGRAPHS + UNSPACED  # scripts without spaces have no word edges
_LETTER = rf"[^\W_{_EDGELESS}]"
_WORD = re.compile(rf"[{_EDGELESS}]|{_LETTER}+")
_KEY = re.compile(rf"[{_EDGELESS}]|(?:{_LETTER}|\*)+")
_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("’‘‚ʼ′`´‹›", "'") | dict.fromkeys("“”„«»", '"') | dict.fromkeys("‐‑‒–—―−", "-")
)
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}\u0332-\u0338\u0640\x00-\x08\x7f]")
_SIGNS = regex.compile(r"[™℠№\p{No}ªº\u02b0-\u02b8\u02e1-\u02e3\u1d2c-\u1d61\u1d9c\u1da0\u1dbb\u2071\u207f]+")
_NOTE = "\u2063"  # set around a raised mark, which folding would turn into part of the word
_BREAK = rf"(?:-\s*+|[*_~·‧{_NOTE}]++)"  # inside a word: a hyphen at a line's end, emphasis
_GAP = rf"""(?:[\s_"'()\[\]{{}}<>*~†‡®©:/\\「」『』《》-]|{_NOTE}[^{_NOTE}]*{_NOTE}|\[\^?[^\W_][\w ,-]{{0,15}}\])"""
_BROKEN = re.compile(rf"(?<!{_LETTER}){_LETTER}++(?:{_BREAK}{_LETTER}++)+")
_PIECE = re.compile(rf"{_LETTER}+|.", re.DOTALL)
MASK = "[█]"
_LONG = 4  # letters: after such a word, digits are a footnote's number
_FUSED = 9  # letters: such a phrase is recognised without its spaces


def fold(text: str) -> str:
    """`text` without the differences that a reader ignores: case, forms of accents and quotes, invisible marks."""
    if text.isascii() and text.isprintable():
        return text.lower().replace("`", "'")
    plain = _SIGNS.sub(rf"{_NOTE}\g<0>{_NOTE}", _INVISIBLE.sub("", text.translate(_LOOK_ALIKES)))
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKC", plain).casefold()).replace("i\u0307", "i")


class Bans:
    """A list of phrases, indexed so that checking a text costs the same however long the list is."""

    def __init__(self, entries: Iterable[str]) -> None:
        phrases, self.warnings = interpret(entries)
        self.phrases: list[str] = []
        self._by_word: dict[str, list[str]] = defaultdict(list)
        self._by_start: dict[str, list[str]] = defaultdict(list)
        self._unindexed: list[str] = []
        for phrase in dict.fromkeys(" ".join(phrase.split()) for phrase in phrases):
            folded = _folded_phrase(phrase)
            if not folded:
                continue
            if not folded.strip("* "):
                raise ConfigError(f"`constraints.ban`: {phrase!r} would ban every word. Put letters before the *.")
            self.phrases.append(phrase)
            keys = _KEY.findall(folded)
            if whole := [key for key in keys if "*" not in key]:
                for key in {max(whole, key=len), "".join(keys)}:
                    self._by_word[key].append(phrase)
            elif start := max((key.partition("*")[0] for key in keys), key=len, default=""):
                self._by_start[start].append(phrase)
            else:
                self._unindexed.append(phrase)

    def __bool__(self) -> bool:
        return bool(self.phrases)

    @property
    def always_steered(self) -> list[str]:
        """A short list, whole. Of a long one, the decoder is told only the phrases that its passages hold."""
        return self.phrases if len(self.phrases) <= 100 else []

    def find(self, text: str) -> list[str]:
        """The banned phrases that `text` holds."""
        return list(dict.fromkeys(phrase for phrase, _ in self._matches(text)))

    def offences(self, text: str) -> list[str]:
        """The banned stretches of `text`, folded."""
        return list(dict.fromkeys(found for _, found in self._matches(text)))

    def masked(self, text: str) -> str:
        """`text` with a mark in place of each run of words that holds something banned."""
        if not self.find(text):
            return text
        pieces = _PIECE.findall(text)
        while self.find("".join(pieces)):
            # The shortest opening that offends, and then the shortest ending of that.
            end = bisect_left(range(len(pieces) + 1), True, key=lambda end: bool(self.find("".join(pieces[:end]))))
            start = next(start for start in reversed(range(end)) if self.find("".join(pieces[start:end])))
            if pieces[start:end] == [MASK]:
                return ""  # the mark itself is banned
            pieces[start:end] = [MASK]
        return "".join(pieces)

    def _matches(self, text: str) -> Iterator[tuple[str, str]]:
        if not self.phrases:
            return
        folded = fold(text)
        words = _readings(folded)
        suspects = [phrase for word in words for phrase in self._by_word.get(word, ())] + self._unindexed
        if self._by_start:
            starts = dict.fromkeys(word[:end] for word in words for end in range(1, min(len(word), 60) + 1))
            suspects += [phrase for start in starts for phrase in self._by_start.get(start, ())]
        for phrase in suspects:
            keys = _KEY.findall(_folded_phrase(phrase))
            if "".join(keys) in words or all(key in words or "*" in key for key in keys):  # cheaper than compiling
                yield from ((phrase, found) for found in _pattern(phrase).findall(folded))


def _folded_phrase(phrase: str) -> str:
    return fold(phrase).replace(f"{_NOTE}tm{_NOTE}", " ").replace(_NOTE, "").strip()


def _readings(folded: str) -> dict[str, None]:
    """The words of a text, with those that its broken ones make when joined, and each without a footnote's number."""
    words = _WORD.findall(folded)
    for broken in _BROKEN.findall(folded):
        pieces = _WORD.findall(broken)
        for first in range(len(pieces)):
            words += accumulate(pieces[first : first + 30])
    return dict.fromkeys([*words, *(word.rstrip("0123456789") for word in words if word[-1].isdigit())])


def disguises(text: str, banned: Iterable[str], known: frozenset[str]) -> list[str]:
    """Where `text` has a banned phrase misspelt or broken in two, using words that are not among the `known` ones."""
    words = _WORD.findall(fold(text))
    found = []
    for phrase in banned:
        parts = _WORD.findall(fold(phrase))
        joined = "".join(parts)
        found += [f"{a} {b}" for a, b in pairwise(words) if a + b == joined and not {a, b} <= known]
        for first in range(len(words) - len(parts) + 1 if parts else 0):
            pairs = list(zip(words[first : first + len(parts)], parts, strict=True))
            if all(word == part or (word not in known and _resembles(word, part)) for word, part in pairs):
                found += [word for word, part in pairs if word != part]
        found += [word for word in words if len(parts) > 1 and word not in known and _resembles(word, joined)]
    return list(dict.fromkeys(found))


def _resembles(word: str, banned: str) -> bool:
    if min(len(word), len(banned)) < 4:
        return False
    return (
        word.startswith(banned[: max(4, round(0.6 * len(banned)))])
        or word.endswith(banned[-max(4, len(banned) // 2) :])
        or SequenceMatcher(None, word, banned).ratio() >= 0.78
    )


@lru_cache(maxsize=4096)
def _pattern(phrase: str) -> re.Pattern[str]:
    folded = re.sub(r"\*+", "*", _folded_phrase(phrase))
    # Brackets and quotation marks around a word of the phrase may be absent from the text.
    words = [word for word in re.split(r"""[\s"()\[\]]+|(?<=\w)-(?=\w)""", folded) if word] or [folded]
    gap = rf"{_GAP}{'*' if sum(map(len, words)) >= _FUSED else '+'}"
    body = gap.join(_spelling(word) for word in words)
    before = f"(?<!{_LETTER})" if re.match(rf"{_LETTER}|\*", words[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, words[-1][-1]) else ""
    return re.compile(before + body + after)


def _spelling(word: str) -> str:
    """A pattern for one word, whole or broken."""
    joint = rf"{_GAP}*" if re.search(f"[{_EDGELESS}]", word) else f"{_BREAK}?"
    parts = [
        "".join(re.escape(one) + joint * _may_part(one + other) for one, other in pairwise(part)) + re.escape(part[-1:])
        for part in word.split("*")
    ]
    return f"{_LETTER}*".join(parts) + r"[0-9]{0,3}" * (len(word) >= _LONG and word[-1].isalpha())


def _may_part(pair: str) -> bool:
    """Between digits, a hyphen makes other numbers."""
    return pair.isalnum() and not pair.isdecimal()
