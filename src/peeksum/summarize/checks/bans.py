"""Banned words and phrases, as text. This check has the last word; steering the decoder only makes it pass sooner."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from peeksum.errors import ConfigError
from peeksum.language.words import IDEOGRAPHS
from peeksum.summarize.yamlfile import read_text

_LETTER = rf"[^\W_{IDEOGRAPHS}]"  # scripts without spaces have no word edges
_WORD = re.compile(rf"[{IDEOGRAPHS}]|{_LETTER}+")
_KEY = re.compile(rf"[{IDEOGRAPHS}]|(?:{_LETTER}|\*)+")
_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("’‘ʼ′`´", "'")
    | dict.fromkeys("“”", '"')
    | dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff", None)
)


def fold(text: str) -> str:
    """`text` without the differences that a reader ignores: case, forms of accents and quotes, invisible marks."""
    plain = unicodedata.normalize("NFKC", text.translate(_LOOK_ALIKES).replace("™", " ").replace("℠", " "))
    return unicodedata.normalize("NFC", plain.casefold()).replace("i\u0307", "i")


def read_ban_file(path: Path) -> list[str]:
    """The phrases in a file that has one on each line."""
    return [line.strip() for line in read_text(Path(path)).splitlines() if line.strip()]


class Bans:
    """A list of phrases, indexed so that checking a text costs the same however long the list is."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self.phrases: list[str] = []
        self._by_word: dict[str, list[str]] = defaultdict(list)
        self._by_start: dict[str, list[str]] = defaultdict(list)
        self._unindexed: list[str] = []
        for phrase in dict.fromkeys(" ".join(phrase.split()) for phrase in phrases):
            folded = fold(phrase).strip()
            if not folded:
                continue
            if not folded.strip("* "):
                raise ConfigError(f"`constraints.ban`: {phrase!r} would ban every word. Put letters before the *.")
            self.phrases.append(phrase)
            keys = _KEY.findall(folded)
            if whole := [key for key in keys if "*" not in key]:
                self._by_word[max(whole, key=len)].append(phrase)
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

    def _matches(self, text: str) -> Iterator[tuple[str, str]]:
        if not self.phrases:
            return
        folded = fold(text)
        words = dict.fromkeys(_WORD.findall(folded))
        suspects = [phrase for word in words for phrase in self._by_word.get(word, ())] + self._unindexed
        if self._by_start:
            starts = dict.fromkeys(word[:end] for word in words for end in range(1, min(len(word), 60) + 1))
            suspects += [phrase for start in starts for phrase in self._by_start.get(start, ())]
        for phrase in suspects:
            if all(key in words or "*" in key for key in _KEY.findall(fold(phrase))):  # cheaper than compiling
                yield from ((phrase, found) for found in _pattern(phrase).findall(folded))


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
        or SequenceMatcher(None, word, banned).ratio() >= 0.78
    )


@lru_cache(maxsize=4096)
def _pattern(phrase: str) -> re.Pattern[str]:
    folded = re.sub(r"\*+", "*", fold(phrase).strip())
    parts = [f"{_LETTER}*".join(map(re.escape, part.split("*"))) for part in re.split(r"\s+|(?<=\w)-(?=\w)", folded)]
    before = f"(?<!{_LETTER})" if re.match(rf"{_LETTER}|\*", folded) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, folded[-1]) else ""
    return re.compile(before + r"[\s_-]+".join(parts) + after)
