"""The object through which every stage asks about a language."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import Stemmer

from peeksum.language.sentences import sentence_spans
from peeksum.language.words import WORD


@dataclass(frozen=True)
class Language:
    """Sentences, stems and stop words. A subclass adds rules of wording; without them, text is left as it is."""

    code: str
    name: str
    stemmer: str  # a Snowball algorithm
    stop_words: str = field(repr=False)

    def sentence_spans(self, text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
        """The sentences of the paragraph `text[start:end]`, as offsets into `text`."""
        return sentence_spans(text, start, end)

    def stem_words(self, words: Sequence[str]) -> list[str]:
        """Stems in lower case. As in ROUGE, words of up to three letters stay whole."""
        lowered = [word.lower() for word in words]
        stemmed = Stemmer.Stemmer(self.stemmer, 0).stemWords(lowered)  # a stemmer must not be shared between threads
        return [stem if len(word) > 3 else word for word, stem in zip(lowered, stemmed, strict=True)]

    def stems(self, text: str) -> list[str]:
        """The stems of `text`, in order."""
        return self.stem_words(WORD.findall(text))

    @cached_property
    def stop_stems(self) -> frozenset[str]:
        """The stems of words that carry no meaning of their own."""
        return frozenset(self.stems(self.stop_words))

    def content_stems(self, text: str) -> frozenset[str]:
        """The stems of `text` that carry meaning."""
        return frozenset(self.stems(text)) - self.stop_stems

    def without_citations(self, text: str) -> str:
        """`text` without the marks that point at a reference list, figure or table."""
        return text

    def without_fillers(self, text: str) -> str:
        """Speech as it would be minuted: no hesitations, stutters or warm-up words."""
        return text

    def without_connective(self, text: str) -> str:
        """`text` without an opening "However," or the like, which needs the sentence before."""
        return text

    def needs_previous_sentence(self, text: str) -> bool:
        """Whether the sentence has a word, early on, that stands for something in the one before."""
        return False

    def is_statement(self, text: str) -> bool:
        """Whether `text` is a whole sentence of prose, and not a fragment, a pointer or a row of figures."""
        return True

    def is_fluent(self, speech: str) -> bool:
        """Whether a spoken sentence is long enough to say something, and gets there without starting again."""
        return True
