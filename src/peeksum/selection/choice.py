"""Choosing the sentences that fill a budget. Selection and the merge share this."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Protocol

import numpy as np

from peeksum.language import Language
from peeksum.language.words import count_words
from peeksum.selection.prose import Sentence, attributed
from peeksum.selection.selectors import Relevance, gains
from peeksum.selection.terms import Ints

FILLED = 0.85  # beyond this share of the budget, a worse sentence is not worth having
_NEAR_REPEAT = 0.75  # the share of the shorter sentence's content words that the other one has too
_LONGEST_CHAIN = 3
_CLOSE_ENOUGH = 0.98  # of the next best, to be taken without looking further


@dataclass(frozen=True)
class Budget:
    """A length in words or, if `sentences` is set, in sentences, of which `words` is then an estimate."""

    words: int
    sentences: int | None = None
    ceiling: int = 0  # of a section: what all have left, which its first sentence may draw on

    @property
    def target(self) -> int:
        return self.sentences or self.words

    @property
    def limit(self) -> int:
        return self.sentences or self.words * 11 // 10

    def size(self, candidates: Iterable["Candidate"]) -> int:
        """How much of the budget these take."""
        return sum(1 if self.sentences else candidate.words for candidate in candidates)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A sentence that a summary could use. It draws on the source sentences `first` to `last`."""

    body: str
    speaker: str | None
    first: int
    last: int
    score: float
    language: Language
    generated: bool = False
    previous: "Candidate | None" = None  # what stood just before it
    place: float = 0  # in the output that it came from
    support: float | None = None  # of a generated sentence, if it was checked

    @property
    def text(self) -> str:
        return attributed(self.body, self.speaker)

    @cached_property
    def words(self) -> int:
        return count_words(self.text)

    @cached_property
    def needs_previous(self) -> bool:
        return self.language.needs_previous_sentence(self.body)

    @cached_property
    def content(self) -> frozenset[str]:
        return self.language.content_stems(self.body) or frozenset(self.language.stems(self.body))

    @cached_property
    def standalone(self) -> str:
        """The sentence as it is printed where it does not follow its neighbour."""
        return attributed(self.language.without_connective(self.body), self.speaker)

    @cached_property
    def wording(self) -> list[str]:
        return self.language.stems(self.language.without_connective(self.body))


def source_candidates(
    sentences: Sequence[Sentence], relevance: Relevance, usable: Iterable[int], factors: Mapping[int, float] = {}
) -> list[Candidate]:
    """The source sentences at the ascending indices `usable`, some with their scores scaled by `factors`."""
    made: dict[int, Candidate] = {}
    for index in usable:
        sentence = sentences[index]
        previous = made.get(index - 1) if index and sentences[index - 1].section == sentence.section else None
        if previous and (noun := sentence.language.unnamed(sentence.body)) and noun not in previous.body.lower():
            previous = None
        score = float(relevance.scores[index]) * factors.get(index, 1)
        made[index] = Candidate(
            sentence.body, sentence.speaker, index, index, score, sentence.language, previous=previous
        )
    return list(made.values())


class Objective(Protocol):
    """What a sentence adds to those taken so far. It may only fall as more are taken."""

    def value(self, candidate: Candidate) -> float: ...
    def take(self, candidate: Candidate) -> None: ...


class Coverage:
    """A sentence keeps the share of its score that its terms still have of their worth."""

    def __init__(self, relevance: Relevance) -> None:
        self._relevance = relevance
        self._left = relevance.worth.copy()
        self._seen: dict[Candidate, tuple[Ints, Ints]] = {}

    def value(self, candidate: Candidate) -> float:
        ids, counts = self._terms(candidate)
        uses = gains(np.ones(len(ids)), self._relevance.decay[ids], counts)
        whole = uses @ self._relevance.worth[ids]
        return candidate.score * float(uses @ self._left[ids] / whole) if whole else 0.0

    def take(self, candidate: Candidate) -> None:
        ids, counts = self._terms(candidate)
        self._left[ids] *= self._relevance.decay[ids] ** counts

    def _terms(self, candidate: Candidate) -> tuple[Ints, Ints]:
        if candidate not in self._seen:
            self._seen[candidate] = np.unique(self._relevance.terms.find(candidate.text), return_counts=True)
        return self._seen[candidate]


class MarginalRelevance:
    """A sentence's score, less its greatest similarity to one already taken."""

    def __init__(self, relevance: Relevance) -> None:
        self._penalty = 0.5 * float(relevance.scores.max())
        self._taken = _Overlaps()

    def value(self, candidate: Candidate) -> float:
        shared = self._taken.shared_with(candidate).items()
        cosines = (count / math.sqrt(len(other.content) * len(candidate.content)) for other, count in shared)
        return candidate.score - self._penalty * max(cosines, default=0)

    def take(self, candidate: Candidate) -> None:
        self._taken.add(candidate)


class Score:
    """A sentence's own score, whatever else is taken."""

    def __init__(self, relevance: Relevance) -> None:
        pass

    def value(self, candidate: Candidate) -> float:
        return candidate.score

    def take(self, candidate: Candidate) -> None:
        pass


OBJECTIVES: dict[str, Callable[[Relevance], Objective]] = {
    "coverage": Coverage,
    "mmr": MarginalRelevance,
    "concatenate": Score,
}


class _Overlaps:
    """Sentences, indexed by their content words."""

    def __init__(self) -> None:
        self._holders: dict[str, list[Candidate]] = defaultdict(list)

    def add(self, candidate: Candidate) -> None:
        for stem in candidate.content:
            self._holders[stem].append(candidate)

    def shared_with(self, candidate: Candidate) -> Counter[Candidate]:
        return Counter(chain.from_iterable(self._holders.get(stem, ()) for stem in candidate.content))


class Choice:
    """A set of sentences that grows greedily: no near-repeats, and none without the sentence that it needs."""

    def __init__(
        self,
        objective: Objective,
        allowed: Callable[[list[Candidate]], bool] | None = None,
        key: Callable[[Candidate], Any] = lambda one: (one.first, one.place),
    ) -> None:
        """`allowed` may veto a set, which it is given in the order of `key`: by default, the document's."""
        self._objective, self._allowed, self._key = objective, allowed, key
        self.taken: dict[Candidate, None] = {}  # in the order of taking
        self._overlaps = _Overlaps()

    def in_order(self, more: Sequence[Candidate] = ()) -> list[Candidate]:
        """The sentences taken, as they will stand."""
        return sorted([*self.taken, *more], key=self._key)

    def fill(
        self,
        pool: Sequence[Candidate],
        budget: Budget,
        goal: float = 1.0,
        *,
        strict: bool = True,
        most_extracted: float = math.inf,
    ) -> None:
        """Take from `pool` until `goal` of the budget is used, giving source sentences `most_extracted` of it.

        Unless `strict`, a sentence may come without the one that it needs, and only the same wording is a repeat.
        """
        used = budget.size(self.taken)
        extractable = most_extracted * budget.target
        queue = [(-candidate.score, index) for index, candidate in enumerate(pool)]
        heapq.heapify(queue)
        while queue and used < goal * budget.target:
            _, index = heapq.heappop(queue)
            group = self._with_context(pool[index], strict)
            extracted = budget.size(one for one in group if not one.generated)
            if not group or extracted > extractable:
                continue
            if used + budget.size(group) > budget.limit:
                if isinstance(self._objective, Score) and used >= FILLED * budget.target:
                    break  # an unbroken run reads better than one more sentence from further on
                continue
            # Values only fall, so one that still leads after an update is the best.
            value = sum(self._objective.value(one) * one.words for one in group) / sum(one.words for one in group)
            if queue and value < -queue[0][0] - (1 - _CLOSE_ENOUGH) * abs(value):
                heapq.heappush(queue, (-value, index))
            elif not self._repeats(group, strict) and (not self._allowed or self._allowed(self.in_order(group))):
                used += budget.size(group)
                extractable -= extracted
                for candidate in group:
                    self.take(candidate)

    def open_with(self, ranked: Sequence[Candidate], budget: Budget) -> None:
        """Take the first of `ranked` that fits at all: with the sentences that it needs, or else alone."""
        for candidate in ranked:
            for strict, room in ((True, budget.limit), (False, max(budget.limit, budget.ceiling))):
                group = self._with_context(candidate, strict)
                is_new = group and not self._repeats(group, strict=True)
                if is_new and budget.size(group) <= room and (not self._allowed or self._allowed(group)):
                    for one in group:
                        self.take(one)
                    return

    def avoid(self, said: Iterable[Candidate]) -> None:
        """Take no repeat of sentences that stand elsewhere in the summary."""
        for candidate in said:
            self._overlaps.add(candidate)

    def take(self, candidate: Candidate) -> None:
        """Add a sentence, unconditionally."""
        self.taken[candidate] = None
        self._objective.take(candidate)
        self._overlaps.add(candidate)

    def _with_context(self, candidate: Candidate, strict: bool) -> list[Candidate]:
        """The sentence after those that it needs, or nothing if they cannot be had."""
        group = [] if candidate in self.taken else [candidate]
        while strict and group and group[0].needs_previous and group[0].previous not in self.taken:
            if group[0].previous is None or len(group) == _LONGEST_CHAIN:
                return []
            group.insert(0, group[0].previous)
        return group

    def _repeats(self, group: list[Candidate], strict: bool) -> bool:
        for place, one in enumerate(group):
            shared = self._overlaps.shared_with(one)
            shared.update({other: len(other.content & one.content) for other in group[:place]})
            for other, count in shared.items():
                if one.first == other.first and not (one.generated and other.generated):
                    return True  # a source sentence, and the model's version of it
                fewer, more = sorted([len(one.content), len(other.content)])
                if count >= _NEAR_REPEAT * (fewer if fewer > 3 else more) and (strict or one.wording == other.wording):
                    return True
        return False
