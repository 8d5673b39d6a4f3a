"""A source's numbers, dates, names and words, and which of a sentence's it lacks."""

import re
import unicodedata
from collections.abc import Callable
from difflib import get_close_matches
from functools import cached_property

from peeksum.language import Language
from peeksum.language.words import WORD

_SCALE = r"%|percent|per cent|thousand|million|billion|trillion|bn|m"
_NUMBER = re.compile(
    rf"(?P<value>\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*|(?<![\w.)])\.\d+)"
    rf"(?:[ -]?(?P<scale>{_SCALE})(?!\w))?",
    re.IGNORECASE,
)
_SPACED_NUMBER = re.compile(rf"\b\d{{1,3}}(?:(?:, \d{{3}})+|\. \d+)\b(?: ?(?:{_SCALE})(?!\w))?")
_SAME_SCALE = {"percent": "%", "per cent": "%", "bn": "billion", "m": "million"}
_SMALL = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_LARGE = "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion"
_NUMBER_WORDS = dict(
    zip(f"{_SMALL} {_LARGE}".split(), [*range(2, 21), *range(30, 101, 10), 10**3, 10**6, 10**9], strict=True)
)
_SPOKEN_VALUES = {"one": 1} | {word: value for word, value in _NUMBER_WORDS.items() if value < 100}
_UNIT = "|".join(word for word, value in _SPOKEN_VALUES.items() if value < 10)
_TO_99 = rf"(?:[a-z]+ty[ -](?:{_UNIT})|{'|'.join(_SPOKEN_VALUES)})\b"
_SPOKEN = re.compile(  # as a transcript has a number: "seven hundred and thirty five", "twelve point five per cent"
    rf"\b(?P<whole>{_TO_99})(?P<hundred> hundred(?:(?: and)? (?P<rest>{_TO_99})(?! hundred))?)?"
    rf"(?: point (?P<tenths>{_UNIT})|(?P<half> and a half))?(?: (?P<scale>{_SCALE}))?(?!\w)"
)
# Amounts in words, and the ways in which a source may give each.
_AMOUNTS = {
    "half": (r"half", r"\bhal[fv]|\b50(?:\.0+)? ?(?:%|per)|\b0?\.5\b|1[/⁄]2"),
    "dozen": (r"dozens?", r"\b(?:dozen|twelve|12\b)"),
    "third": (r"(?:a|one|two)[ -]thirds?(?= of)", r"\bthirds?\b|\b(?:33|6[67])(?:\.\d+)? ?(?:%|per)|[12][/⁄]3"),
    "quarter": (r"(?:a|one|three)[ -]quarters?(?= of)", r"\b(?:quarter|fourth)|\b[27]5 ?(?:%|per)|[13][/⁄]4"),
    "twice": (r"twice|doubled", r"\b(?:twice|doubl|(?:two|2)[ -]?(?:times|fold)|100 ?%)"),
    "thrice": (r"tripled", r"\b(?:tripl|trebl|(?:three|3)[ -]?(?:times|fold))"),
}
_AMOUNT = re.compile(
    r"\b(?:"
    + "".join(f"(?P<{name}>{form})|" for name, (form, _) in _AMOUNTS.items())
    + r"one[ -](?!of\b)(?P<counted>[a-z]{3,}))\b",
    re.IGNORECASE,
)
_MONTH = r"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_DATE = re.compile(rf"\b(?:{_MONTH}\.? (\d\d?)(?:st|nd|rd|th)?\b|(\d\d?)(?:st|nd|rd|th)? (?:of )?{_MONTH})")
_HYPHENATED = re.compile(r"\b([^\W\d]{2,})[-‐](?=([^\W\d]{3,}))")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:] |[\"“‘(])\W*$")


class SourceWords:
    """A text against which sentences are checked."""

    def __init__(self, text: str, language: Language, is_common: Callable[[str], bool] | None = None) -> None:
        """`is_common` tells an ordinary lower-case word from a name or a misspelling."""
        self._text, self._language = _plain(text), language
        self._is_common = is_common
        closed_up = [pair[1] + pair[2] for pair in _HYPHENATED.finditer(self._text.lower())]  # up-regulation
        self._words = frozenset([*WORD.findall(self._text.lower()), *closed_up])
        self._stems = frozenset(self._language.stem_words(list(self._words)))

    def unsupported(self, sentence: str) -> list[str]:
        """The numbers, dates and names in `sentence` that the source lacks."""
        sentence = _plain(sentence)
        numbers = [match[0] for match in _NUMBER.finditer(sentence) if _quantity(match) not in self._quantities]
        dates = [match[0] for match in _DATE.finditer(sentence) if _day(match) not in self._days]
        words = [match[0] for match in WORD.finditer(sentence) if self._is_invented(match)]
        amounts = [match[0] for match in _AMOUNT.finditer(sentence) if not self._has_amount(match)]
        return list(dict.fromkeys([*numbers, *dates, *words, *amounts]))

    def misspelt(self, sentence: str) -> list[str]:
        """Words that are neither in the source nor common, but are a source word mangled, cut, or two fused."""
        whole = re.sub(r"n['’]t\b", "", _plain(sentence).lower())  # "shouldn" is no mangled "should"
        words = [word for word in WORD.findall(whole) if len(word) > 3 and word.isalpha()]
        return [word for word in words if not self._has(word) and not self._ordinary(word) and self._mangles(word)]

    def overlap(self, sentence: str) -> float:
        """The share of the sentence's content words that the source has."""
        content = self._language.content_stems(_plain(sentence))
        return len(content & self._stems) / len(content) if content else 1.0

    def _is_invented(self, match: re.Match[str]) -> bool:
        word, lowered = match[0], match[0].lower()
        if lowered in self._words or word[0].isdigit():
            return False
        if lowered in _NUMBER_WORDS:
            scales = {scale for _, scale in self._quantities}
            return (str(_NUMBER_WORDS[lowered]), "") not in self._quantities and lowered not in scales
        if word.islower() and word.isalpha():
            return False
        if not word.istitle() or not word.isalpha():  # an acronym or a code, which may only gain or lose a plural
            return not {lowered + "s", lowered.removesuffix("s")} & self._words and word.lower() != word.upper()
        if lowered in self._language.stop_stems or {lowered + "s", lowered.removesuffix("s")} & self._words:
            return False
        if not _OPENS_SENTENCE.search(match.string[: match.start()]):
            return True
        # Any word has a capital here. It is a name if it is no ordinary word, or stands before another capital.
        [stem] = self._language.stem_words([word])
        if stem in self._language.stop_stems or stem in self._stems:
            return False
        return bool(re.match(r"\.? [A-Z][a-z]", match.string[match.end() :])) or not self._ordinary(lowered)

    def _has_amount(self, match: re.Match[str]) -> bool:
        if noun := match["counted"]:  # "one" is also a pronoun, so it counts only against another count of the thing
            counts = re.findall(rf"(\w+)[ -]{re.escape(noun)}(?:e?s)?\b", self._text, re.IGNORECASE)
            counts = [count.lower() for count in counts]
            is_counted = any(count.isdigit() or count in _NUMBER_WORDS for count in counts)
            return not is_counted or bool({"one", "1", "a", "an", "single", "first", "each", "per"} & set(counts))
        kind = match.lastgroup or ""
        return bool(re.search(_AMOUNTS[kind][1], self._text, re.IGNORECASE))

    def _has(self, word: str) -> bool:
        return word in self._words or self._language.stem_words([word])[0] in self._stems

    def _ordinary(self, word: str) -> bool:
        if self._is_common is None:
            return True
        roots = {word, re.sub("(?:ies|ied|ily)$", "y", word)}
        for ending in ("s", "es", "d", "ed", "ing", "ly"):
            root = word.removesuffix(ending)
            roots |= {root, root + "e", re.sub(r"(.)\1$", r"\1", root)} if root != word and len(root) > 2 else set()
        return any(map(self._is_common, roots))

    def _mangles(self, word: str) -> bool:
        long = [other for other in self._words if len(other) > 3]
        cuts = [(word[:cut], word[cut:]) for cut in range(2, len(word) - 1)]
        return (
            any(word in other or other[:5] == word[:5] for other in long)
            or any(head in self._words and tail in self._words for head, tail in cuts)
            or any(
                any(other.startswith(head) for other in long) and any(other.endswith(tail) for other in long)
                for head, tail in cuts
                if min(len(head), len(tail)) > 3
            )
            or bool(get_close_matches(word, long, n=1, cutoff=0.8))
        )

    @cached_property
    def _quantities(self) -> frozenset[tuple[str, str]]:
        """Each number, bare and with its scale. In "5 to 7%", the scale serves both."""
        found: set[tuple[str, str]] = set()
        scale, following = "", len(self._text)
        for match in reversed(list(_NUMBER.finditer(self._text))):
            value, own = _quantity(match)
            ranged = following - match.end() < 6 and self._text[match.end() : following].strip(" $") in _RANGE_WORDS
            scale, following = own or (scale if ranged else ""), match.start()
            found |= {(value, ""), (value, scale)}
        # Text that was tokenized has "235, 000" and "7. 8".
        closed = " ; ".join(
            spaced.replace(" ", "", spaced.count(", ") + spaced.count(". "))
            for spaced in _SPACED_NUMBER.findall(self._text)
        )
        closed = " ; ".join([closed, *map(_in_digits, _SPOKEN.finditer(self._text.lower()))])
        found |= {(value, own) for value, scale in map(_quantity, _NUMBER.finditer(closed)) for own in ("", scale)}
        return frozenset(found)

    @cached_property
    def _days(self) -> frozenset[tuple[str, int]]:
        return frozenset(map(_day, _DATE.finditer(self._text)))


_RANGE_WORDS = {"-", "–", "to", "and", "or"}


def figures(text: str) -> set[str]:
    """The numbers in a text, each in one spelling."""
    return {_quantity(match)[0] for match in _NUMBER.finditer(_plain(text))}


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _in_digits(spoken: re.Match[str]) -> str:
    whole, rest = (
        sum(_SPOKEN_VALUES.get(word, 0) for word in re.split("[ -]", spoken[part] or "")) for part in ("whole", "rest")
    )
    tenths = f".{_SPOKEN_VALUES[spoken['tenths']]}" if spoken["tenths"] else ".5" * bool(spoken["half"])
    return f"{whole * (100 if spoken['hundred'] else 1) + rest}{tenths} {spoken['scale'] or ''}"


def _quantity(match: re.Match[str]) -> tuple[str, str]:
    """A number in one spelling (1,200.50 is 1200.5), and its scale."""
    value = match["value"].replace(",", "")
    if value.count(".") == 1:
        value = value.rstrip("0").rstrip(".")
    scale = (match["scale"] or "").lower()
    return value.lstrip("0") or "0", _SAME_SCALE.get(scale, scale)


def _day(match: re.Match[str]) -> tuple[str, int]:
    return match[1] or match[4], int(match[2] or match[3])
