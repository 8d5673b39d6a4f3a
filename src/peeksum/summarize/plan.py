"""What a summary is to hold: whether its query is answered, and each section's sentences and share of the budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peeksum.language import Language
from peeksum.language.words import count_words
from peeksum.reading.document import Document
from peeksum.selection.answers import Match, Matcher, Rerank
from peeksum.selection.choice import Budget, Candidate
from peeksum.selection.prose import Sentence
from peeksum.selection.selectors import Relevance
from peeksum.selection.terms import Terms
from peeksum.summarize.checks.bans import Bans
from peeksum.summarize.prepared import PreparedDocument
from peeksum.summarize.schema import PipelineConfig, SectionSettings

Score = Callable[[list[Sentence], Terms, int, str | None], Relevance]  # given the budget in words, and the query
_READING = 400  # words, roughly, from which a model that rewrites answers a query
_INTRODUCING = 1.35
_RELATED = 0.2  # of the best sentence's nearness to a question
_OPENERS = 8  # sentences that are tried for the first place


@dataclass(frozen=True)
class _Slot:
    section: SectionSettings | None
    query: str | None
    match: Match | None
    scope: list[int]
    found: bool
    elsewhere: frozenset[int] = frozenset()


class Plan:
    """The parts of one summary. There is one, unless the settings have sections."""

    def __init__(
        self,
        config: PipelineConfig,
        document: Document,
        language: Language,
        sentences: list[Sentence],
        budget: Budget,
        bans: Bans,
        score: Score,
        rerank: Rerank | None,
    ) -> None:
        self._document, self._language, self._sentences = document, language, sentences
        self._budget, self._bans, self._score = budget, bans, score
        self._knows_best = callable(config.select.method)  # a user's selector is given the query
        self._terms = Terms([sentence.text for sentence in sentences], language)
        self._rerank = rerank
        self._is_strict = (config.select.unanswered or ("empty" if config.sections else "general")) == "empty"
        whole = self._slot(None, document.query)
        self.found = whole.found
        self._waiting = self._sections(config.sections, whole) if config.sections else [whole]

    def next_part(self, said: Sequence[Candidate]) -> PreparedDocument | None:
        """The next part to write, given the sentences of those before. Each is handed what they left unused."""
        if not self._waiting:
            return None
        budget = self._share(said) if self._waiting[0].section else self._budget
        slot = self._waiting.pop(0)
        scope = slot.scope if budget.target > 0 else []
        match = slot.match if slot.found else None
        relevance = self._score(self._sentences, self._terms, max(budget.words, 1), slot.query if match else None)
        if not match and (introduction := self._introduction()) is not None:
            relevance = relevance.weighted(np.where(np.arange(len(self._sentences)) == introduction, _INTRODUCING, 1))
        answers: list[int] = []
        unrelated = frozenset[int]()
        reading = relevance
        if match and not self._knows_best:
            reading = relevance.weighted(match.factors(relevance.scores, _READING))
            relevance = relevance.weighted(match.factors(relevance.scores, max(budget.words, 1)))
            answers = match.answers
            unrelated = self._unrelated(match) if answers and not (match.is_discussion or slot.section) else unrelated
        if slot.section:
            readable = (index for index in scope if self._sentences[index].readable)
            answers = sorted(readable, key=lambda index: -relevance.scores[index])[:_OPENERS]
        fields = (self._document, self._language, self._sentences, relevance, reading, budget, self._bans)
        query = slot.query if slot.found else None
        return PreparedDocument(
            *fields, query, scope, answers, slot.found, slot.section, said, slot.elsewhere, unrelated
        )

    def _unrelated(self, match: Match) -> frozenset[int]:
        """The sentences that neither come near the question, nor stand in the paragraph of its likeliest answer."""
        home = self._sentences[match.answers[0]].paragraph
        far = set(np.flatnonzero(match.nearness < _RELATED).tolist()) - set(match.answers)
        return frozenset(index for index in far if self._sentences[index].paragraph != home)

    def _introduction(self) -> int | None:
        """An opening sentence that names what the title does. Without it, a reader meets "the scheme" unexplained."""
        title = self._language.content_stems(self._document.heading_at(self._document.blocks[0].start) or "")
        for index, sentence in enumerate(self._sentences[:_OPENERS]):
            shared = len(title & self._language.content_stems(sentence.body))
            if sentence.readable and not sentence.speaker and shared >= max(2, len(title) / 3):
                return index
        return None

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._sentences, self._terms, self._rerank)

    def _slot(self, section: SectionSettings | None, query: str | None) -> _Slot:
        match = self._matcher.match(query) if query else None
        found = match is None or match.found
        scope = list(range(len(self._sentences))) if found or not self._is_strict else []
        return _Slot(section, query, match, scope, found)

    def _sections(self, sections: Sequence[SectionSettings], whole: _Slot) -> list[_Slot]:
        """A sentence goes to the section that it answers best. An overview comes last, and says what they did not."""
        slots = [self._slot(one, one.query) if one.query else self._overview(one, whole) for one in sections]
        within = np.zeros(len(self._sentences), dtype=bool)
        within[whole.scope] = True
        within &= whole.match.touching if whole.match and whole.found else True
        claims = np.array(
            [
                (slot.match.nearness + 1e-9) * slot.match.answering * within
                if slot.match and slot.section and slot.section.query and slot.found
                else np.zeros(len(within))
                for slot in slots
            ]
        )
        owner = np.where(claims.any(axis=0), claims.argmax(axis=0), -1)
        first, last = [], []
        for place, slot in enumerate(slots):
            if slot.match is None or slot.match is whole.match or not (slot.found or self._is_strict):
                last.append(slot)
            else:
                scope = np.flatnonzero(owner == place).tolist()
                elsewhere = frozenset(np.flatnonzero((owner >= 0) & (owner != place)).tolist())
                first.append(_Slot(slot.section, slot.query, slot.match, scope, bool(scope), elsewhere))
        self.found = whole.found and any(slot.found for slot in first + last)
        return first + last

    def _overview(self, section: SectionSettings, whole: _Slot) -> _Slot:
        return _Slot(section, whole.query, whole.match, whole.scope, whole.found)

    def _share(self, said: Sequence[Candidate]) -> Budget:
        """The next section's budget. One that has little to say leaves the rest of its share to the others."""
        total, used = self._budget, self._budget.size(said)
        left = float(total.target - used)
        weights = [slot.section.share if slot.section else 1 for slot in self._waiting]
        needs = [
            len(slot.scope) if total.sentences else sum(count_words(self._sentences[at].text) for at in slot.scope)
            for slot in self._waiting
        ]
        unserved = sum(weights)
        for place in sorted(range(1, len(needs)), key=lambda place: needs[place] / weights[place]):
            if needs[place] < left * weights[place] / unserved:
                left, unserved = left - needs[place], unserved - weights[place]
        ceiling = total.limit - used
        share = min(max(1, round(left * weights[0] / unserved)), ceiling)
        if total.sentences:
            return Budget(share * total.words // total.sentences, share or None, ceiling)
        return Budget(min(share, -(-ceiling * 10 // 11)), None, ceiling)
