"""Selectors: what each sentence of a document, and each of its terms, is worth to a summary."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from peeksum.errors import ConfigError
from peeksum.language.words import count_words
from peeksum.selection.prose import Sentence
from peeksum.selection.query import scaled
from peeksum.selection.salience.features import term_features, term_hashes
from peeksum.selection.salience.model import SalienceModel
from peeksum.selection.terms import Floats, Ints, Terms

Scorer = Callable[[list[str], str | None], Any]

_PAIR_WEIGHT = 1.5
_OVERHEAD_WORDS = 2  # charged to each sentence, since a reader prefers a few full ones to many scraps
_CHANGE = 1.15
_QUESTION = 0.8
_DIALOGUE = 0.9


@dataclass(frozen=True)
class Relevance:
    """A selector's verdict on one document."""

    terms: Terms
    scores: Floats  # of each sentence
    worth: Floats  # of each term's first use
    decay: Floats  # the share of that worth which is left after each use
    focus: Floats | None = None  # a factor for each sentence, where scores follow from the terms' worth

    def weighted(self, factors: Floats) -> "Relevance":
        """The verdict with each sentence's score multiplied by its factor."""
        return replace(self, scores=self.scores * factors, focus=None if self.focus is None else self.focus * factors)

    def score(self, text: str, source: int) -> float:
        """The score of a new sentence that draws on sentence `source`."""
        if self.focus is None:
            return float(self.scores[source])
        ids, counts = np.unique(self.terms.find(text), return_counts=True)
        gain = gains(self.worth[ids], self.decay[ids], counts).sum()
        return float(self.focus[source] * gain / (count_words(text) + _OVERHEAD_WORDS))


def gains(worth: Floats, decay: Floats, counts: Ints) -> Floats:
    """The worth of using each term `counts` times."""
    return worth * (1 - decay**counts) / (1 - decay)


def by_salience(
    sentences: Sequence[Sentence], terms: Terms, words: int, query: str | None, model: SalienceModel
) -> Relevance:
    """Score a sentence by its expected matches with a person's summary, per word."""
    if (language := model.stemming(terms.language)) != terms.language:
        terms = Terms([sentence.text for sentence in sentences], language)
    presence, repetition = model.predict(term_features(sentences, terms, words, query), term_hashes(terms))
    worth, decay = presence * np.where(terms.is_pair, _PAIR_WEIGHT, 1), np.minimum(repetition, 0.99)
    sentence, term, counts = terms.per_sentence()
    gain = np.bincount(sentence, gains(worth[term], decay[term], counts), minlength=len(sentences))
    focus = np.array([_appeal(sentence) for sentence in sentences])
    lengths = np.array([count_words(sentence.text) + _OVERHEAD_WORDS for sentence in sentences])
    scores = focus * gain / lengths
    for index, (before, after) in enumerate(pairwise(sentences)):
        # How things were is told for the sake of what changed, so the change is worth at least as much.
        is_baseline = not before.speaker and before.language.is_baseline(before.body)
        if is_baseline and before.paragraph == after.paragraph and scores[index + 1]:
            focus[index + 1] *= max(1, _CHANGE * scores[index] / scores[index + 1])
            focus[index] /= _CHANGE
    return Relevance(terms, focus * gain / lengths, worth, decay, focus)


def by_scorer(sentences: Sequence[Sentence], terms: Terms, query: str | None, method: str | Scorer) -> Relevance:
    """Score sentences with a row of `SELECTORS`, or the user's function. A term's worth is then its rarity."""
    texts = [sentence.text for sentence in sentences]
    given = SELECTORS[method](terms) if isinstance(method, str) else method(texts, query)
    try:
        scores = np.fromiter(given, dtype=float)
    except (TypeError, ValueError):
        scores = np.zeros(0)
    if len(scores) != len(texts) or not np.isfinite(scores).all():
        raise ConfigError(
            f"`select.method`: the function must return a finite number for each of {len(texts)} sentences."
        )
    return Relevance(terms, scaled(scores - min(scores.min(), 0)) + 1e-9, terms.rarity(), np.full(terms.size, 0.6))


def _appeal(sentence: Sentence) -> float:
    """Out of their scene, questions and lines of dialogue tell a reader little, whatever words they share."""
    if "?" in sentence.body[-2:]:
        return _QUESTION
    return _DIALOGUE if sentence.body[0] in '"“' else sentence.language.interest(sentence.body)


def centroid(terms: Terms) -> Floats:
    """Cosine similarity to the mean TF-IDF vector."""
    vectors = _tfidf(terms)
    return np.asarray(vectors @ np.asarray(vectors.mean(axis=0)).ravel())


def lexrank(terms: Terms) -> Floats:
    """PageRank over cosine similarities. The matrix of all pairs is never built, so time stays linear."""
    vectors = _tfidf(terms)
    own = np.asarray(vectors.multiply(vectors).sum(axis=1)).ravel()

    def neighbours(values: Floats) -> Floats:
        return np.asarray(np.maximum(vectors @ (vectors.T @ values) - own * values, 0))

    rank = np.ones(len(terms.lengths))
    degree = np.maximum(neighbours(rank), 1e-6)
    for _ in range(30):
        rank = 0.15 + 0.85 * neighbours(rank / degree)
    return rank


def lead(terms: Terms) -> Floats:
    """Earlier is better."""
    return 1 / np.sqrt(1 + np.arange(len(terms.lengths)))


def _tfidf(terms: Terms) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    ids = np.split(terms.term[: terms.lengths.sum()], terms.lengths.cumsum()[:-1])
    rows = [[terms.stems[id] for id in row if not terms.is_stop[id]] for row in ids]
    return TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(rows if any(rows) else [[""]] * len(rows))


SELECTORS: dict[str, Callable[[Terms], Floats]] = {"centroid": centroid, "lead": lead, "lexrank": lexrank}
