"""What the salience model knows about each term of a document."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from peeksum.selection.answers import Matcher
from peeksum.selection.prose import Sentence
from peeksum.selection.query import bm25, scaled, spread
from peeksum.selection.terms import Floats, Ints, Terms

Matrix = NDArray[np.float32]

_SUMMING_UP = re.compile(r"conclu|summary|abstract|overview|highlights|key (?:points|findings)", re.IGNORECASE)
_DISCUSSING = re.compile(r"discussion|introduction|background", re.IGNORECASE)
_CLAIM = re.compile(
    r"\b(?:[Ww]e (?:\w+ )?(?:show|found|find|propose|present|report|conclude|demonstrate|investigate|decide|agree)"
    r"|(?:[Tt]his|present|[Oo]ur) (?:study|report|paper|work|results|findings)|In (?:conclusion|summary)|suggest)"
)


def term_hashes(terms: Terms) -> Ints:
    """A 31-bit number for each term that is the same in every document. A model stores these, never words."""
    single = np.array([zlib.crc32(stem.encode(errors="replace")) >> 1 for stem in terms.stems], dtype=np.int64)
    return np.where(terms.is_pair, (single[terms.left] * 1_000_003 + single[terms.right]) % 2**31, single[terms.left])


@dataclass(frozen=True)
class Background:
    """For each common term, how many training documents had it, and how many of their summaries kept it."""

    documents: int
    hashes: Ints  # ascending
    seen: Ints
    kept: Ints

    def columns(self, hashes: Ints) -> Matrix:
        """Two features: document frequency, and the share kept (-1 for an unknown term)."""
        columns = np.tile(np.array([0, -1], dtype=np.float32), (len(hashes), 1))
        if len(self.hashes):
            places = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
            known = self.hashes[places] == hashes
            seen, kept = self.seen[places[known]], self.kept[places[known]]
            columns[known] = np.column_stack([seen / self.documents, (kept + 0.2) / (seen + 2)])
        return columns


def term_features(sentences: Sequence[Sentence], terms: Terms, words: int, query: str | None) -> Matrix:
    """A row of features for each term. Stored models refer to columns by number: only ever append."""
    length = max(int(terms.lengths.sum()), 1)
    count = terms.count
    place = terms.position / length
    tenths = np.bincount(terms.term * 10 + (place * 10).astype(np.int64), minlength=terms.size * 10).reshape(-1, 10)
    stem_length = np.array([len(stem) for stem in terms.stems])
    is_number = np.array([stem[0].isdigit() for stem in terms.stems], dtype=int)
    rarer = np.minimum(count[terms.left], count[terms.right])
    opening = np.diff([sentence.paragraph for sentence in sentences], prepend=-1) > 0
    paragraphs = opening.cumsum()
    sections = np.array([sentence.section for sentence in sentences])
    depth = paragraphs - paragraphs[np.searchsorted(sections, sections)]  # paragraphs since the heading
    leading = depth == 0
    echoes = terms.is_pair & (count > 1) & ~(terms.is_stop[terms.left] | terms.is_stop[terms.right])
    repeated = np.bincount(terms.sentence, echoes[terms.term], minlength=len(sentences)) / (terms.lengths + 5)
    quoted = np.array([sentence.quoted for sentence in sentences])
    match = Matcher(sentences, terms).match(query) if query else None
    discussed = match.wide if match else np.zeros(len(sentences))
    central = _centrality(terms)
    matches = bm25(terms, query)
    near, around = spread(matches, 3), spread(matches, 15)
    headings = {sentence.heading for sentence in sentences}
    summing_up = {heading for heading in headings if _SUMMING_UP.search(heading)}
    discussing = {heading for heading in headings if _DISCUSSING.search(heading)}
    columns = [
        terms.is_pair,
        count,
        count * words / length,
        -terms.peak(-place),
        terms.peak(place),
        np.bincount(terms.term, weights=place) / count,
        np.count_nonzero(tenths, axis=1),
        tenths[:, 0],
        tenths[:, 8:].sum(axis=1),
        terms.is_stop[terms.left] + 2 * terms.is_stop[terms.right],
        np.minimum(stem_length[terms.left], stem_length[terms.right]),
        is_number[terms.left] + is_number[terms.right],
        np.bincount(terms.term, weights=terms.capital[terms.position]) / count,
        rarer * words / length,
        np.maximum(count[terms.left], count[terms.right]) * words / length,
        count / rarer,
        np.bincount(terms.find(" . ".join(sorted(headings))), minlength=terms.size),
        terms.total(opening),
        terms.total(quoted) / count,
        terms.total([sentence.readable for sentence in sentences]) / count,
        terms.total([sentence.heading in summing_up for sentence in sentences]),
        terms.total([sentence.heading in discussing for sentence in sentences]),
        terms.total([bool(_CLAIM.search(sentence.body)) for sentence in sentences]),
        terms.total(central) / count,
        terms.peak(central[terms.sentence]),
        np.bincount(terms.find(query or ""), minlength=terms.size),
        terms.peak(near[terms.sentence]),
        terms.total(near),
        terms.total(around),
        terms.total(around) / count,
        terms.total(leading),
        terms.total(leading & opening),
        np.bincount(np.unique(terms.term * (sections[-1] + 1) + sections[terms.sentence]) // (sections[-1] + 1)),
        terms.total(terms.lengths) / count,
        -terms.peak(-depth[terms.sentence]),
        terms.peak(repeated[terms.sentence]),
        words,
        words / length,
        np.mean([sentence.speaker is not None for sentence in sentences]) > 0.5,
        quoted.mean() > 0.2,
        terms.total(discussed),
        terms.total(discussed) / count,
        terms.total(discussed**8),
        terms.capital.sum() < 1.3 * len(sentences),  # next to no capitals but those that begin sentences
    ]
    matrix = np.empty((terms.size, len(columns)), dtype=np.float32, order="F")
    for index, column in enumerate(columns):
        matrix[:, index] = column
    return matrix


def _centrality(terms: Terms) -> Floats:
    """How much of each sentence is the document's recurring vocabulary."""
    weight = np.log(terms.count) * terms.rarity()
    totals = np.bincount(terms.sentence, weights=weight[terms.term], minlength=len(terms.lengths))
    return scaled(totals / (terms.lengths + 10))
