"""Which of many documents to read closely: those that bear on the query, or else a spread; and no copy twice."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from peeksum.selection.answers import asked_stems
from peeksum.selection.terms import Floats
from peeksum.summarize.combining.sketch import Hashes, Sketch, hashes

_COPY = 0.8  # of the shorter document's runs of words are in the other
_BEARS = 0.5  # of the best document's match
_SATURATION = 3.0  # uses of a word, in a document of usual length, that count for half of what any number can


def matches(sketches: Sequence[Sketch], queries: Sequence[str]) -> Floats | None:
    """How each document bears on the query that it suits best, from 0 to 1. None if they ask for nothing by name."""
    words = np.array([sketch.words for sketch in sketches])
    damping = _SATURATION * (0.4 + 0.6 * words / np.median(words))
    best = None
    for query in queries:
        scores = np.zeros(len(sketches))
        for language in {sketch.language for sketch in sketches}:
            if not len(wanted := hashes(asked_stems(query, language))):
                return None
            own = [place for place, sketch in enumerate(sketches) if sketch.language == language]
            uses = np.array([_uses(sketches[place], wanted) for place in own])
            rarity = np.log((len(sketches) + 1) / (np.count_nonzero(uses, axis=0) + 0.5))
            scores[own] = (0.3 * (uses > 0) + uses / (uses + damping[own, None])) @ rarity
        scores /= scores.max() or 1
        best = scores if best is None else np.maximum(best, scores)
    return best


def originals(sketches: Sequence[Sketch], preferred: Sequence[int]) -> list[int]:
    """For each document, the earliest in `preferred` of which it is a copy, or else itself."""
    rows = _matrix([sketch.signature for sketch in sketches], [np.ones(len(one.signature)) for one in sketches])
    original: dict[int, int] = {}
    columns = rows.T.tocsr()
    for one in preferred:
        if one in original:
            continue
        original[one], sample = one, sketches[one].signature
        shared = (rows[[one]] @ columns).tocoo()
        is_near = shared.data >= 0.3 * len(sample)
        for other, count in zip(shared.col[is_near].tolist(), shared.data[is_near], strict=True):
            theirs = sketches[other].signature
            edge = min(sample[-1], theirs[-1])  # up to here, both samples are complete
            fewer, more = sorted(np.searchsorted(each, edge, side="right") for each in (sample, theirs))
            if other not in original and count >= _COPY * fewer and 2 * fewer >= more:
                original[other] = one
    return [original[place] for place in range(len(sketches))]


def bearing(scores: Floats, candidates: Sequence[int], count: int) -> list[int]:
    """The best of the `candidates` for a query."""
    ranked = sorted(candidates, key=lambda place: -scores[place])[:count]
    return [place for place in ranked if scores[place] > 0 and scores[place] >= _BEARS * scores[ranked[0]]]


def spread(sketches: Sequence[Sketch], candidates: Sequence[int], count: int) -> list[int]:
    """The `candidates` that are most like the rest, and least like each other."""
    if len(candidates) <= count:
        return list(candidates)
    rows = _matrix([sketches[at].stems for at in candidates], [np.log1p(sketches[at].counts) for at in candidates])
    rows = rows * np.log((len(candidates) + 1) / np.bincount(rows.indices, minlength=rows.shape[1]).clip(1))
    rows = (rows / (np.sqrt((rows * rows).sum(axis=1))[:, None] + 1e-9)).tocsr()
    typical = rows @ rows.sum(axis=0)
    nearest, chosen = np.zeros(len(candidates)), list[int]()
    for _ in range(count):
        value = typical / (typical.max() or 1) - 3 * nearest
        value[chosen] = -np.inf
        chosen.append(int(value.argmax()))
        nearest = np.maximum(nearest, rows @ rows[[chosen[-1]]].toarray()[0])
    return [candidates[at] for at in chosen]


def _uses(sketch: Sketch, wanted: Hashes) -> Hashes:
    if not len(sketch.stems):
        return np.zeros_like(wanted)
    places = np.searchsorted(sketch.stems, wanted).clip(max=len(sketch.stems) - 1)
    return sketch.counts[places] * (sketch.stems[places] == wanted)


def _matrix(keys: Sequence[Hashes], values: Sequence[Floats]) -> csr_array:
    """A row for each document, and a column for each key that any has."""
    distinct, columns = np.unique(np.concatenate(keys), return_inverse=True)
    starts = np.cumsum([0, *map(len, keys)])
    return csr_array((np.concatenate(values), columns, starts), shape=(len(keys), max(len(distinct), 1)))
