"""One document, made ready for a summary or for one of its sections."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from peeksum.language import Language
from peeksum.language.words import WORD, count_words
from peeksum.reading.document import Document
from peeksum.selection.choice import Budget, Candidate, source_candidates
from peeksum.selection.prose import Sentence
from peeksum.selection.selectors import Relevance
from peeksum.summarize.checks.bans import Bans
from peeksum.summarize.schema import SectionSettings
from peeksum.summarize.writers.protocol import Writer

_SAMPLES = 60


@dataclass(frozen=True)
class PreparedDocument:
    """The sentences, what they are worth, and what the summary may hold."""

    document: Document
    language: Language
    sentences: list[Sentence]
    relevance: Relevance
    reading: Relevance  # for choosing whole stretches
    budget: Budget
    bans: Bans
    query: str | None
    scope: Sequence[int]  # the sentences that it may draw on, ascending
    answers: Sequence[int] = ()  # the best first: the first that fits is sure of a place
    found: bool = True
    section: SectionSettings | None = None
    said: Sequence[Candidate] = ()  # in the other sections
    elsewhere: frozenset[int] = frozenset()  # the sentences that belong to other sections
    unrelated: frozenset[int] = frozenset()  # to a question: they only make up a summary that would be short

    @cached_property
    def permitted(self) -> list[int]:
        """The sentences that hold nothing banned."""
        return [index for index in self.scope if not self.bans.find(self.sentences[index].text)]

    @cached_property
    def readable(self) -> dict[int, Candidate]:
        """The source sentences that can stand in the summary, by index."""
        usable = [index for index in self.permitted if self.sentences[index].readable or index in self.answers[:1]]
        return {one.first: one for one in source_candidates(self.sentences, self.relevance, usable)}

    @cached_property
    def sample(self) -> str:
        """Sentences from all over the document."""
        return " ".join(sentence.body for sentence in self.sentences[:: len(self.sentences) // _SAMPLES + 1])

    def prose_fits(self) -> bool:
        """Whether all of the prose is within the budget, so that there is nothing to shorten."""
        if self.budget.sentences:
            return len(self.scope) <= self.budget.sentences
        return sum(count_words(self.sentences[index].text) for index in self.scope) <= self.budget.words

    def unknown_share(self, writer: Writer) -> float:
        """The share of the document's words that the writer cannot read."""
        words = WORD.findall(self.sample)
        return writer.count_unknown([word for word in words if not word.isascii()]) / max(len(words), 1)
