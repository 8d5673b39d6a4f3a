"""One document, made ready to summarize."""

import re
from dataclasses import dataclass
from functools import cached_property

from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.language.wording import count_words
from peeksum.reading.document import Document
from peeksum.selection.choice import Budget, Candidate, source_candidates
from peeksum.selection.prose import Sentence
from peeksum.selection.selectors import Relevance
from peeksum.selection.terms import STOP_STEMS, WORD, stems
from peeksum.summarize.checks.bans import Bans

_SAMPLES = 60
_PLAINLY_ENGLISH = frozenset(stems("the and of to that with for this it you have are from which he she they not be"))


@dataclass(frozen=True)
class Material:
    """The sentences, what they are worth, and what the summary may hold."""

    document: Document
    sentences: list[Sentence]
    relevance: Relevance
    budget: Budget
    bans: Bans

    @cached_property
    def permitted(self) -> list[int]:
        """The sentences that hold nothing banned."""
        return [index for index, sentence in enumerate(self.sentences) if not self.bans.find(sentence.text)]

    @cached_property
    def readable(self) -> dict[int, Candidate]:
        """The source sentences that can stand in the summary, by index."""
        usable = [index for index in self.permitted if self.sentences[index].readable]
        return {one.first: one for one in source_candidates(self.sentences, self.relevance, usable)}

    @cached_property
    def sample(self) -> str:
        """Sentences from all over the document."""
        return " ".join(sentence.body for sentence in self.sentences[:: len(self.sentences) // _SAMPLES + 1])

    @property
    def is_rows(self) -> bool:
        """Whether the sentences are rows of a table or list, standing in for prose. No model can summarize those."""
        return not self.document.has_prose

    def prose_fits(self) -> bool:
        """Whether all of the prose is within the budget, so that there is nothing to shorten."""
        if self.budget.sentences:
            return len(self.sentences) <= self.budget.sentences
        return sum(count_words(sentence.text) for sentence in self.sentences) <= self.budget.words

    def seems_english(self) -> bool:
        """English prose cannot go far without its commonest words."""
        words = [stem for stem in stems(self.sample) if not stem[0].isdigit()]
        return len(words) < 30 or (
            sum(word in _PLAINLY_ENGLISH for word in words) >= 0.04 * len(words)
            and sum(word in STOP_STEMS for word in words) >= 0.12 * len(words)
        )

    def unknown_share(self, tokenizer: ModelTokenizer) -> float:
        """The share of the document's words for which the vocabulary has only its unknown token."""
        words = WORD.findall(self.sample)
        foreign = [word for word in words if re.search(r"[^\x00-\x7f]", word)]
        return sum(tokenizer.unknown_id in ids for ids in tokenizer.encode_batch(foreign)) / max(len(words), 1)
