"""Fitting a salience model on documents and their summaries."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from peeksum.errors import InputError
from peeksum.reading.document import Document
from peeksum.selection.prose import language_of, read_sentences
from peeksum.selection.salience.features import Background, Matrix, term_features, term_hashes
from peeksum.selection.salience.forest import Forest
from peeksum.selection.salience.model import SalienceModel, fingerprint
from peeksum.selection.terms import Ints, Terms

_COMMON = 4  # a term enters the background table once this many documents have it
_INNER_FOLDS = 8
_MOST_USES = 12
_MOST_ROWS = 400_000
_NEGATIVES_KEPT = 0.3


@dataclass(frozen=True)
class _Observed:
    fingerprint: str
    features: Matrix
    hashes: Ints
    uses: Ints  # a row for each reference: how often it has each term


@dataclass(frozen=True)
class Example:
    """A document, its reference summaries, the length to aim for, and the kind of document that it is."""

    document: Document
    references: tuple[str, ...]
    words: int
    kind: str = ""

    @cached_property
    def observed(self) -> _Observed:
        """Kept, since cross-validation fits on each example several times."""
        language = language_of(self.document)
        sentences = read_sentences(self.document, language)
        if not sentences:
            raise InputError(f"{self.document.id}: has no prose to learn from. Remove it from the data.")
        terms = Terms([sentence.text for sentence in sentences], language)
        return _Observed(
            fingerprint(self.document.text),
            term_features(sentences, terms, self.words, self.document.query),
            term_hashes(terms),
            np.array([np.bincount(terms.find(text), minlength=terms.size) for text in self.references]),
        )


def fit_salience(examples: Sequence[Example]) -> SalienceModel:
    """A model fitted on `examples`. The same examples give the same model."""
    random = np.random.default_rng(0)
    features = np.vstack(_rows(examples))
    # With several references, each term takes its label from one of them.
    uses = np.concatenate(
        [
            seen.uses[random.integers(len(seen.uses), size=len(seen.hashes)), np.arange(len(seen.hashes))]
            for seen in (example.observed for example in examples)
        ]
    )
    if uses.all() or not uses.any():
        raise InputError("The summaries share all or none of their documents' words. Check the data's columns.")
    # Most terms are absent from the summary. Fitting on a share of those is faster, and shifts the logit by a constant.
    sample = np.flatnonzero((uses > 0) | (random.random(len(uses)) < _NEGATIVES_KEPT))
    sample = random.permutation(sample)[:_MOST_ROWS]
    presence = _boost(features[sample], uses[sample] > 0, trees=200, shift=np.log(_NEGATIVES_KEPT))
    # Each use of a term is a trial: does another follow?
    trials = np.minimum(uses, _MOST_USES)
    followed = np.ones(trials.sum(), dtype=bool)
    followed[trials.cumsum()[trials > 0] - 1] = uses[trials > 0] > _MOST_USES
    repetition = _boost(np.repeat(features, trials, axis=0), followed, trees=50)
    seen = frozenset(example.observed.fingerprint for example in examples)
    return SalienceModel(presence, repetition, _background(examples), seen)


def _rows(examples: Sequence[Example]) -> list[Matrix]:
    """Each example's features, with a background that never saw it.

    Given several kinds, one document in three gets a background without its whole kind, as a user's new kind will.
    """
    kinds_of: dict[str, set[str]] = {}
    for example in examples:
        kinds_of.setdefault(example.observed.fingerprint, set()).add(example.kind)
    rank = {name: index for index, name in enumerate(sorted(kinds_of))}
    tables: dict[frozenset[str], Background] = {}
    rows = []
    for example in examples:
        own = example.observed.fingerprint
        hidden = frozenset(name for name in rank if example.kind in kinds_of[name])
        if rank[own] % 3 or len(hidden) == len(rank):
            hidden = frozenset(name for name in rank if (rank[name] - rank[own]) % _INNER_FOLDS == 0)
        if hidden not in tables:
            tables[hidden] = _background([other for other in examples if other.observed.fingerprint not in hidden])
        rows.append(np.hstack([tables[hidden].columns(example.observed.hashes), example.observed.features]))
    return rows


def _background(examples: Sequence[Example]) -> Background:
    observed = [example.observed for example in examples]
    copies = Counter(seen.fingerprint for seen in observed)  # a document with two queries is still one document
    nothing = [np.zeros(0, dtype=np.int64)]
    hashes, which = np.unique(np.concatenate(nothing + [seen.hashes for seen in observed]), return_inverse=True)
    share = np.concatenate(nothing + [np.full(len(seen.hashes), 1 / copies[seen.fingerprint]) for seen in observed])
    in_summary = np.concatenate(nothing + [(seen.uses > 0).mean(axis=0) for seen in observed])
    held, kept = (np.bincount(which, weights).round().astype(np.int64) for weights in (share, share * in_summary))
    common = held >= _COMMON
    return Background(max(len(copies), 1), hashes[common], held[common], kept[common])


def _boost(rows: Matrix, labels: Any, trees: int, shift: float = 0.0) -> Forest:
    if labels.all() or not labels.any():
        return Forest(np.log((labels.sum() + 1) / ((~labels).sum() + 1)) + shift, [])
    classifier = HistGradientBoostingClassifier(
        max_iter=trees,
        max_leaf_nodes=15,
        learning_rate=0.07 if trees > 100 else 0.15,
        min_samples_leaf=60,
        l2_regularization=10,
        max_bins=63,
        max_features=0.5,
        early_stopping=False,
        random_state=0,
    )
    with threadpool_limits(1):  # its threads meet at every node, which on a busy machine is many times slower
        return export(classifier.fit(rows, labels), shift)


def export(classifier: Any, shift: float = 0.0) -> Forest:
    """A fitted classifier's trees. scikit-learn has no public way to read them; a test pins this one."""

    def tree(nodes: Any, index: int) -> Any:
        node = nodes[index]
        if node["is_leaf"]:
            return round(float(node["value"]), 4)
        test = [int(node["feature_idx"]), float(node["num_threshold"])]
        return [*test, tree(nodes, node["left"]), tree(nodes, node["right"])]

    bias = float(classifier._baseline_prediction.item()) + shift
    return Forest(bias, [tree(predictor.nodes, 0) for [predictor] in classifier._predictors])
