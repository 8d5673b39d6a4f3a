"""How near each sentence is to a query."""

import numpy as np

from peeksum.selection.terms import Floats, Terms

_K1, _B = 1.2, 0.75
# These words say that an answer is wanted, not what about.
_ASKING = "summarize summarise summary describe explain discuss discussion think say talk regarding tell"


def bm25(terms: Terms, query: str | None) -> Floats:
    """Each sentence's BM25 score, scaled so that the best is 1. All are 0 if nothing matches."""
    wanted = terms.language.content_stems(query or "")
    wanted = wanted - terms.language.content_stems(_ASKING) or wanted
    scores = np.zeros(len(terms.lengths))
    damping = _K1 * (1 - _B + _B * terms.lengths / max(terms.lengths.mean(), 1))
    for term in (term for term, stem in enumerate(terms.stems) if stem in wanted):
        counts = np.bincount(terms.sentence[terms.term == term], minlength=len(scores))
        holders = np.count_nonzero(counts)
        scores += np.log1p((len(scores) - holders + 0.5) / (holders + 0.5)) * counts * (_K1 + 1) / (counts + damping)
    return scaled(scores)


def spread(scores: Floats, reach: float) -> Floats:
    """Scores that fade over about `reach` sentences: an answer runs on after the words of the question."""
    half = int(4 * reach)
    kernel = np.exp(-np.abs(np.arange(-half, half + 1)) / reach)
    return scaled(np.convolve(scores**2, kernel)[half : half + len(scores)])


def scaled(scores: Floats) -> Floats:
    """Scores divided by the highest, if that is positive."""
    top = scores.max(initial=0)
    return scores / top if top > 0 else scores
