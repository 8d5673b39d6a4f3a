"""A document as stemmed words and word pairs: the units in which content is weighed."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from peeksum.language import Language

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


class Terms:
    """Numbers every stem and every pair of neighbouring stems, and records where each occurs.

    Stems take the ids below `len(self.stems)`, and pairs the rest. `term`, `sentence` and `position` run in
    parallel over all occurrences: first the words in order, then the pairs.
    """

    def __init__(self, texts: Sequence[str], language: Language) -> None:
        self.language = language
        rows = [language.words(text) for text in texts]
        words = list(chain.from_iterable(rows))
        spellings = list(dict.fromkeys(words))
        self._ids: dict[str, int] = {}
        id_of = {
            word: self._ids.setdefault(stem, len(self._ids))
            for word, stem in zip(spellings, language.stem_words(spellings), strict=True)
        }
        self.stems = list(self._ids)
        self.lengths: Ints = np.array([len(row) for row in rows], dtype=np.int64)
        self.capital = np.array([word[0].isupper() for word in words], dtype=bool)
        single = np.array([id_of[word] for word in words], dtype=np.int64)
        owner = np.repeat(np.arange(len(rows)), self.lengths)
        joined = np.flatnonzero(owner[1:] == owner[:-1])
        self._pairs, pair = np.unique(single[joined] * len(self.stems) + single[joined + 1], return_inverse=True)
        self.size = len(self.stems) + len(self._pairs)
        self.term: Ints = np.concatenate([single, len(self.stems) + pair])
        self.position: Ints = np.concatenate([np.arange(len(words)), joined])
        self.sentence: Ints = owner[self.position]
        self.count: Ints = np.bincount(self.term, minlength=self.size)
        own = np.arange(len(self.stems))
        left, right = np.divmod(self._pairs, max(len(self.stems), 1))
        self.left: Ints = np.concatenate([own, left])  # a term's first stem
        self.right: Ints = np.concatenate([own, right])
        self.is_pair = np.arange(self.size) >= len(self.stems)
        self.is_stop = np.array([stem in language.stop_stems for stem in self.stems], dtype=bool)

    def find(self, text: str) -> Ints:
        """The document's terms in another text, once for each occurrence."""
        single = np.array([self._ids.get(stem, -1) for stem in self.language.stems(text)], dtype=np.int64)
        keys = (single[:-1] * len(self.stems) + single[1:])[(single[:-1] >= 0) & (single[1:] >= 0)]
        places = np.searchsorted(self._pairs, keys)
        inside = places < len(self._pairs)
        places = places[inside][self._pairs[places[inside]] == keys[inside]]
        return np.concatenate([single[single >= 0], len(self.stems) + places])

    def holders(self, left: str, right: str) -> NDArray[np.bool_]:
        """For each sentence, whether it has these two stems side by side."""
        pair = self.is_pair & (self.left == self._ids.get(left, -1)) & (self.right == self._ids.get(right, -1))
        return np.bincount(self.sentence[pair[self.term]], minlength=len(self.lengths)) > 0

    def total(self, per_sentence: NDArray[np.generic] | Sequence[float]) -> Floats:
        """For each term, the sum of a value of the sentences over the term's occurrences."""
        weights = np.asarray(per_sentence, dtype=float)[self.sentence]
        return np.bincount(self.term, weights=weights, minlength=self.size).astype(float)

    def peak(self, per_occurrence: NDArray[np.generic]) -> Floats:
        """For each term, the highest of a value over its occurrences."""
        highest = np.full(self.size, -np.inf)
        np.maximum.at(highest, self.term, per_occurrence.astype(float))
        return highest

    def per_sentence(self) -> tuple[Ints, Ints, Ints]:
        """Sentence, term and count for each distinct term of each sentence, sorted by sentence."""
        keys, counts = np.unique(self.sentence * max(self.size, 1) + self.term, return_counts=True)
        sentence, term = np.divmod(keys, max(self.size, 1))
        return sentence, term, counts

    def rarity(self) -> Floats:
        """Inverse frequency within the document for content stems, and 0 for stop words and pairs."""
        rarity = np.log1p(len(self.lengths) / np.maximum(self.count, 1))
        return np.where(self.is_pair | self.is_stop[self.left], 0.0, rarity)
