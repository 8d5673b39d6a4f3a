"""Passages: what a model is given to read."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from peeksum.chunking.counter import TokenCounter
from peeksum.chunking.splitting import split
from peeksum.selection.prose import Sentence

# What it costs to keep two sentences in one passage, or to part them, against a size that is 100% off its target.
_CROSSING_A_HEADING = 3.0
_PARTING_FROM_CONTEXT = 2.0
_PER_DOUBLING_OF_THE_GAP = 0.06


@dataclass(frozen=True)
class Passage:
    """A text for the model, and the indices of the source sentences behind it."""

    text: str
    sources: tuple[int, ...]


@dataclass(frozen=True)
class Sizes:
    """Bounds on a passage, in the model's tokens."""

    least: int
    target: int
    most: int


def as_read(sentences: Sequence[Sentence], indices: Sequence[int]) -> list[str]:
    """Each sentence as the model reads it. Speakers are left out: a model mixes them up, so they are added after."""
    texts = []
    for place, index in enumerate(indices):
        body, language = sentences[index].body, sentences[index].language
        follows = place > 0 and indices[place - 1] == index - 1
        texts.append(body if follows else language.without_connective(body))
    return texts


def stitch(
    sentences: Sequence[Sentence], chosen: Sequence[int], spare: set[int], counter: TokenCounter, sizes: Sizes
) -> list[Passage]:
    """Group the ascending indices `chosen` into passages. One that is too short gains neighbours from `spare`."""
    lengths = {index: counter.count(" " + text) for index, text in zip(chosen, as_read(sentences, chosen), strict=True)}

    def measure(group: list[int]) -> int:
        return counter.count(" ".join(as_read(sentences, group)))

    groups = [_widen(sentences, group, spare, measure, sizes) for group in _partition(sentences, lengths, sizes)]
    joined: list[list[int]] = []
    for group in groups:  # what is still too short has to share a passage, even with another topic
        both = sorted(joined[-1] + group) if joined else []
        if both and min(measure(group), measure(joined[-1])) < sizes.least and measure(both) <= sizes.most:
            joined[-1] = both
        else:
            joined.append(group)
    return [
        passage
        for group in joined
        for passage in cut(as_read(sentences, group), [(index,) for index in group], counter, sizes.most)
    ]


def cut(
    texts: Sequence[str],
    sources: Sequence[tuple[int, ...]],
    counter: TokenCounter,
    max_tokens: int,
    paragraphs: Sequence[int] = (),
) -> list[Passage]:
    """All of `texts`, in passages of at most `max_tokens`, cut between `paragraphs` where possible."""
    breaks = [place + 1 < len(paragraphs) and paragraphs[place + 1] != paragraphs[place] for place in range(len(texts))]
    parts = [text + ("\n\n" if ends else " ") for text, ends in zip(texts, breaks, strict=True)]
    starts = [0, *accumulate(map(len, parts))]
    passages = []
    for chunk in split("".join(parts), counter, max_tokens):
        behind = sources[bisect_right(starts, chunk.start) - 1 : bisect_left(starts, chunk.end)]
        flat = chunk.text.replace("\n\n", " ")  # models were trained on text without line breaks
        text = flat if counter.count(flat) <= max_tokens else chunk.text
        passages.append(Passage(text, tuple(sorted({index for group in behind for index in group}))))
    return passages


def _partition(sentences: Sequence[Sentence], lengths: dict[int, int], sizes: Sizes) -> list[list[int]]:
    """The cheapest way to cut the chosen sentences into runs, by dynamic programming."""
    chosen = list(lengths)
    best = [(0.0, 0)]
    for end in range(1, len(chosen) + 1):
        options: list[tuple[float, int]] = []
        tokens, joining = 0, 0.0
        for start in reversed(range(end)):
            tokens += lengths[chosen[start]]
            if options and tokens > min(sizes.most, 2 * sizes.target):
                break
            here, before = sentences[chosen[start]], sentences[chosen[start - 1]]
            parting = _PARTING_FROM_CONTEXT if start and here.language.needs_previous_sentence(here.body) else 0
            options.append((best[start][0] + (tokens / sizes.target - 1) ** 2 + joining + parting, start))
            if start:
                joining += _PER_DOUBLING_OF_THE_GAP * math.log2(chosen[start] - chosen[start - 1])
                joining += _CROSSING_A_HEADING * (here.section != before.section)
        best.append(min(options))
    groups, end = [], len(chosen)
    while end:
        groups.append(chosen[best[end][1] : end])
        end = best[end][1]
    return groups[::-1]


def _widen(
    sentences: Sequence[Sentence], group: list[int], spare: set[int], measure: Callable[[list[int]], int], sizes: Sizes
) -> list[int]:
    """Add the nearest spare sentences of the same section until the passage is long enough."""
    while measure(group) < sizes.least:
        near = (
            index + step
            for step in (1, -1, 2, -2, 3, -3)
            for index in group
            if index + step in spare and sentences[index + step].section == sentences[index].section
        )
        if (neighbour := next(near, None)) is None:
            break
        spare.remove(neighbour)
        group = sorted([*group, neighbour])
    return group
