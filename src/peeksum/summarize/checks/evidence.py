"""Finding the few source sentences that a summary's sentence rests on."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from peeksum.language import Language
from peeksum.language.words import count_words
from peeksum.selection.prose import Sentence

_MOST_SENTENCES = 5
_MOST_WORDS = 100  # an entailment model's time grows with them
_SHORTLIST = 40
_PAIR = 0.35  # what two words in a row count for, beside one
_AGAIN = 0.15  # what a word still counts for once a chosen sentence has it
_NEARBY = 1.3  # a neighbour of a chosen sentence is likelier to be about the same thing
_LEAST_GAIN = 0.06  # of the whole claim's weight

Term = str | tuple[str, str]


class SentenceIndex:
    """Sentences by their words. A speaker's name counts as part of all that they say."""

    def __init__(self, sentences: Sequence[Sentence], language: Language) -> None:
        self.sentences, self._language = sentences, language
        self.stems = [language.stems(sentence.body) for sentence in sentences]
        names = {name: language.stems(name) for name in {sentence.speaker for sentence in sentences} if name}
        self._names = [names.get(sentence.speaker or "", []) for sentence in sentences]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for index, stems in enumerate(self.stems):
            for stem in {*stems, *self._names[index]}:
                self._holders[stem].append(index)

    @cached_property
    def triples(self) -> frozenset[tuple[str, str, str]]:
        """Every three words that stand in a row."""
        return frozenset(triple for stems in self.stems for triple in zip(stems, stems[1:], stems[2:], strict=False))

    def weight(self, stem: str) -> float:
        """How much a word tells sentences apart."""
        if stem in self._language.stop_stems:
            return 0.0
        return math.log(1 + (len(self.sentences) + 1) / (len(self._holders.get(stem, ())) + 1))

    def has(self, stem: str) -> bool:
        return stem in self._holders

    def find(self, text: str) -> list[int]:
        """The sentences that together cover most of `text`, the closest first. There is always one."""
        stems = self._language.stems(text)
        wanted: dict[Term, float] = {stem: self.weight(stem) for stem in stems}
        shortlist = self._shortlist(list(dict.fromkeys(stems)))
        wanted |= {pair: _PAIR * max(0.5, *map(self.weight, pair)) for pair in pairwise(stems)}
        shared = {index: [term for term in self._terms(index) if term in wanted] for index in shortlist}
        least, room = _LEAST_GAIN * sum(wanted.values()), _MOST_WORDS
        worth, chosen = dict(wanted), list[int]()

        def gain(index: int) -> float:
            is_near = any(abs(index - other) <= 2 for other in chosen)
            return sum(worth[term] for term in shared[index]) * (_NEARBY if is_near else 1)

        while shared and len(chosen) < _MOST_SENTENCES:
            best = max(shared, key=lambda index: (round(gain(index), 6), -len(self.stems[index])))
            if chosen and (gain(best) < least or worth == {term: _AGAIN * full for term, full in wanted.items()}):
                break
            for taken in self._with_antecedent(best):
                size = count_words(self.sentences[taken].body)
                if taken not in chosen and (size <= room or not chosen):
                    chosen.append(taken)
                    room -= size
                    worth |= {term: _AGAIN * wanted[term] for term in shared.get(taken, ())}
            shared = {
                index: terms
                for index, terms in shared.items()
                if index not in chosen and len(self.stems[index]) <= room
                if index != best
            }
        return chosen

    def _shortlist(self, stems: list[str]) -> list[int]:
        scores: Counter[int] = Counter()
        for stem in stems:
            if weight := self.weight(stem):
                for index in self._holders.get(stem, ()):
                    scores[index] += weight  # type: ignore[assignment]
        return [index for index, _ in scores.most_common(_SHORTLIST)] or list(range(len(self.sentences))[:_SHORTLIST])

    def _terms(self, index: int) -> list[Term]:
        stems = self.stems[index]
        return list(dict.fromkeys([*stems, *self._names[index], *pairwise(stems)]))

    def _with_antecedent(self, index: int) -> list[int]:
        """A bare "He resigned" supports nothing without the sentence that says who he is."""
        leans = index and self._language.needs_previous_sentence(self.sentences[index].body)
        return [index, index - 1] if leans else [index]


def premise(sentences: Sequence[Sentence]) -> str:
    """The sentences as an entailment model reads them. Speech is reported, since that is how a summary gives it."""
    parts = []
    for before, sentence in pairwise([None, *sentences]):
        assert sentence
        is_new_turn = sentence.speaker and (before is None or before.speaker != sentence.speaker)
        parts.append(f"{sentence.speaker} said: {sentence.body}" if is_new_turn else sentence.body)
    return " ".join(parts)
