"""The object through which every stage asks about a language."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import regex
import Stemmer

from peeksum.language.abbreviations import Abbreviations
from peeksum.language.cues import Cue
from peeksum.language.sentences import FULL_STOPS, NOTE_MARK, sentence_spans
from peeksum.language.signals import ORDER
from peeksum.language.words import IDEOGRAPH, IDEOGRAPHS, UNSPACED, count_words

CLOSERS = re.escape("\"'”“’‘»«)]」』）》")
_WORD = regex.compile(
    rf"[{IDEOGRAPHS}]|[{UNSPACED}]\p{{M}}*|[\p{{L}}\p{{M}}\p{{N}}--{IDEOGRAPHS}{UNSPACED}]+", regex.V1
)
_ENDING = re.compile(rf"[.!?…{FULL_STOPS}](?:\s?[{CLOSERS}])*$")
_UNPUNCTUATED = re.compile("[\u0e00-\u0eff]$")  # Thai and Lao end a sentence with a space
_MARKS = rf"(?:{NOTE_MARK})(?:[,–\-]?\s?\[\d[\d,–\- ]{{0,20}}\]|{NOTE_MARK})*"
_AFTER_PUNCTUATION = re.compile(
    rf"(?<=[.,;:!?，、；{FULL_STOPS}{CLOSERS}]){_MARKS}(?![a-z])|(?<=[{IDEOGRAPHS}]){_MARKS}"
)
_AFTER_WORD = re.compile(rf"(?<=\w\w){_MARKS}(?!\w)")
_AFTER_SPACE = re.compile(r"\s\[\d{1,3}(?:[,–\-]\s?\d{1,3})*\](?:[,–\-]?\s?\[\d{1,3}(?:[,–\-]\s?\d{1,3})*\])*")
_FOOTNOTE = re.compile(
    rf"(?<=[.,;:!?”“\"»{FULL_STOPS}])[⁰¹²³⁴-⁹]+(?:[,–][⁰¹²³⁴-⁹]+)*"
    r"|(?:(?<=[^\W\d]{3}[.!?])|(?<=[.!?][”\")])|(?<=[”\")]\.))\d{1,3}(?:[,–]\d{1,3})*$"
)
_ADDRESS = re.compile(r"https?: ?/ ?/|www\.|\bdoi:|[|{}©]|\.{4}|_{3}")


@dataclass(frozen=True)
class Language:
    """Sentences, stems and stop words. A subclass adds rules of wording; without them, text is left as it is."""

    code: str
    name: str
    stemmer: str | None  # a Snowball algorithm
    stop_words: str = field(repr=False)
    abbreviations: Abbreviations = field(repr=False, compare=False)
    pronouns: str = field(default="", repr=False)  # a pattern for the openings that stand for something said before
    asking: str = field(default="", repr=False)  # words which say that an answer is wanted, not what about
    question_words: str = field(default="", repr=False)
    cues: tuple[Cue, ...] = field(default=(), repr=False, compare=False)

    def sentence_spans(self, text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
        """The sentences of the paragraph `text[start:end]`, as offsets into `text`."""
        return sentence_spans(text, start, end, self.abbreviations)

    def words(self, text: str) -> list[str]:
        """The words of `text`, in order. In a script without spaces, each character is one."""
        return _WORD.findall(unicodedata.normalize("NFC", text))

    def stem_words(self, words: Sequence[str]) -> list[str]:
        """Stems in lower case. As in ROUGE, words of up to three letters stay whole."""
        lowered = [word.lower() for word in words]
        if not self.stemmer:
            return lowered
        stemmed = Stemmer.Stemmer(self.stemmer, 0).stemWords(lowered)  # a stemmer must not be shared between threads
        return [stem if len(word) > 3 and stem else word for word, stem in zip(lowered, stemmed, strict=True)]

    def stems(self, text: str) -> list[str]:
        """The stems of `text`, in order."""
        return self.stem_words(self.words(text))

    @cached_property
    def stop_stems(self) -> frozenset[str]:
        """The stems of words that carry no meaning of their own."""
        return frozenset(self.stems(self.stop_words))

    def content_stems(self, text: str) -> frozenset[str]:
        """The stems of `text` that carry meaning."""
        return frozenset(self.stems(text)) - self.stop_stems

    def without_citations(self, text: str) -> str:
        """`text` without the marks that point at a reference list, figure or table."""
        if "[" in text:
            bare = _AFTER_PUNCTUATION.sub("", text)
            # Alone, "items[1]" may be code.
            text = _AFTER_SPACE.sub("", text if bare == text else _AFTER_WORD.sub("", bare))
        return _FOOTNOTE.sub("", text) if text[-1:].isdigit() or not text.isascii() else text

    def without_fillers(self, text: str) -> str:
        """Speech as it would be minuted: no hesitations, stutters or warm-up words."""
        return text

    def without_connective(self, text: str) -> str:
        """`text` without an opening "However," or the like, which needs the sentence before."""
        return text

    def needs_previous_sentence(self, text: str) -> bool:
        """Whether the sentence has a word, early on, that stands for something in the one before."""
        return bool(self.pronouns and re.match(self.pronouns, text))

    def without_neighbour(self, before: str, text: str) -> str:
        """`text` as it can stand once the sentence `before` is lost: with no "also", and "They" spelled out if safe."""
        return text

    def unnamed(self, text: str) -> str | None:
        """The noun of a phrase such as "the segment", which only a sentence with the same noun can explain."""
        return None

    def is_statement(self, text: str) -> bool:
        """Whether `text` is a whole sentence of prose, and not a fragment, a pointer or a row of figures."""
        first = text.lstrip("\"'“„‘«»([「『《（—– ").partition(" ")[0]
        return (
            count_words(text) >= 4
            and bool(_ENDING.search(text[-6:]) or _UNPUNCTUATED.search(text[-1]))
            and (first[:1].isalnum() or first[:1] in "$€£¿¡`")
            and not (first.rstrip(",").isalpha() and first.islower() and not IDEOGRAPH.search(first))
            and text.count("(") == text.count(")")
            and _letters(text) >= 0.55 * len(text)
            and not _ADDRESS.search(text)
        )

    def is_question(self, query: str) -> bool:
        """Whether a query asks something, and does not just name a subject."""
        return bool(re.search("[?？؟]", query) or set(self.words(query.lower())[:2]) & set(self.question_words.split()))

    def is_baseline(self, text: str) -> bool:
        """Whether a sentence says how things used to be."""
        return False

    def interest(self, text: str) -> float:
        """A factor for a sentence's worth: above 1 if it gives a finding, and below if it only announces one."""
        return 1.0

    def is_order(self, text: str) -> bool:
        """Whether a sentence speaks to a model that reads it. Only English orders are known."""
        return bool(ORDER.search(text))

    def is_back_channel(self, speech: str) -> bool:
        """Whether a few spoken words only show that someone is listening."""
        return not self.content_stems(speech)

    def is_fluent(self, speech: str) -> bool:
        """Whether a spoken sentence is long enough to say something, and gets there without starting again."""
        return True


def _letters(text: str) -> int:
    """An ideograph stands for about three."""
    if text.isascii():
        return sum(map(str.isalpha, text))
    return sum(map(len, regex.findall(r"[\p{L}\p{M}]+", text))) + 2 * len(IDEOGRAPH.findall(text))
