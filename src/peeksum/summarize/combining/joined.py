"""Several documents as one, so that every stage of the pipeline can treat them so; and the way back."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from peeksum.language import Language
from peeksum.reading.document import Document
from peeksum.results.summary import PassageReport, SummarySentence
from peeksum.selection.choice import Budget, Choice, Coverage, source_candidates
from peeksum.selection.prose import Sentence, read_sentences
from peeksum.selection.selectors import Relevance
from peeksum.selection.terms import Terms
from peeksum.summarize.plan import Score

_GAP = "\n\n"
_TURN = 25  # words: after so many from one document, its next sentence is worth half


class Joined:
    """Documents end to end. Each keeps its language, and no paragraph or section runs from one into the next."""

    def __init__(self, documents: Sequence[Document], languages: Sequence[Language], query: str | None, score: Score):
        self._documents, self._score = documents, score
        self._starts = np.cumsum([0, *(len(one.text) + len(_GAP) for one in documents)]).tolist()
        self._own = list(map(read_sentences, documents, languages))
        self.sentences: list[Sentence] = []
        for start, own in zip(self._starts, self._own, strict=False):
            before = self.sentences[-1] if self.sentences else None
            paragraph, section = (before.paragraph + 1, before.section + 1) if before else (0, 0)
            self.sentences += [
                replace(
                    one,
                    start=one.start + start,
                    end=one.end + start,
                    paragraph=one.paragraph + paragraph,
                    section=one.section + section,
                )
                for one in own
            ]
        blocks = tuple(
            replace(block, start=block.start + start, end=block.end + start)
            for start, document in zip(self._starts, documents, strict=False)
            for block in document.blocks
        )
        self.document = Document(_GAP.join(one.wording for one in documents), blocks, "combined", query)

    def score(self, sentences: list[Sentence], terms: Terms, words: int, query: str | None) -> Relevance:
        """Without a query, documents take turns, so that a long one does not drown a short one."""
        if query:
            return self._score(sentences, terms, words, query)
        scores = []
        for own in filter(None, self._own):
            relevance = self._score(own, Terms([one.text for one in own], own[0].language), words, None)
            choice = Choice(Coverage(relevance))
            choice.fill(
                source_candidates(own, relevance, [at for at, one in enumerate(own) if one.readable]), Budget(words)
            )
            worth, said = relevance.scores / (relevance.scores.max() or 1) * _TURN / (_TURN + 2 * words), 0
            for one in choice.taken:
                worth[one.first] = _TURN / (_TURN + 2 * said)
                said += max(one.words, _TURN)
            scores.append(worth)
        return Relevance(terms, np.concatenate(scores), terms.rarity(), np.full(terms.size, 0.8))

    def owner(self, offset: int) -> int:
        """Which document an offset lies in."""
        return bisect_right(self._starts, offset) - 1

    def restored(self, sentence: SummarySentence) -> SummarySentence:
        """A sentence with the place that it has in its own document."""
        document, start, end = self._locate(sentence.start, sentence.end)
        cited = SummarySentence.citing(document, sentence.text, start, end, sentence.origin, sentence.support)
        return replace(cited, section=sentence.section)

    def restored_passage(self, passage: PassageReport) -> PassageReport:
        _, start, end = self._locate(passage.start, passage.end)
        return replace(passage, start=start, end=end)

    def _locate(self, start: int, end: int) -> tuple[Document, int, int]:
        document, offset = self._documents[self.owner(start)], self._starts[self.owner(start)]
        return document, start - offset, min(end - offset, len(document.text))
