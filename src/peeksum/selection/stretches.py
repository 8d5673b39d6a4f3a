"""Unbroken stretches of a document. From scattered sentences, a model that rewrites invents the links."""

from collections.abc import Collection, Sequence
from itertools import groupby

import numpy as np

from peeksum.language.words import count_words
from peeksum.selection.prose import Sentence, attributed
from peeksum.selection.selectors import Relevance

_LONGEST_LEAD_IN = 2  # sentences put before a stretch that would open with "He" or "This"
_BACK_CHANNEL = 4  # a turn of fewer words is "Yeah." or "Right."


class Stretches:
    """Hands out the best stretches that have not been read yet."""

    def __init__(self, sentences: Sequence[Sentence], relevance: Relevance, usable: Collection[int], spread: float):
        """`spread`, from 0 to 1, is how much of its worth the text beside a chosen stretch loses."""
        self._sentences, self._relevance, self._spread = sentences, relevance, spread
        self._words = np.array([count_words(one.body) * is_said(one) for one in sentences])
        self._ends = self._words.cumsum()
        self._free = np.zeros(len(sentences), dtype=bool)
        self._free[list(usable)] = True
        self._worth = relevance.scores * self._words * [1 if one.readable else 0.6 for one in sentences]
        self._left = relevance.worth.copy()
        self._owner, self._term, _ = relevance.terms.per_sentence()
        self._opens = np.array([not one.language.needs_previous_sentence(one.body) for one in sentences])
        self._section = np.array([one.section for one in sentences])

    def ends(self, words: int) -> list[list[int]]:
        """The last and the first `words` or so, whatever they are worth."""
        free = np.flatnonzero(self._free & (self._words > 0))
        ends = self._words[free].cumsum()
        last = free[ends > ends.max(initial=0) - words + self._words[free] / 2]
        first = np.setdiff1d(free[ends - self._words[free] / 2 <= words], last)
        self._free[[*first, *last]] = False
        return [last.tolist(), first.tolist()]

    def take(self, count: int, words: int, least: int = 0) -> list[list[int]]:
        """Up to `count` stretches of about `words`, the best first. One stops at a heading once it has the `least`."""
        stretches: list[list[int]] = []
        while len(stretches) < count and (self._free & (self._words > 0)).any():
            first, last = self._best(words, least)
            self._free[first : last + 1] = False
            used = self._term[(self._owner >= first) & (self._owner <= last)]
            self._left[used] *= self._relevance.decay[used]
            distance = np.abs(self._ends - (self._ends[first] + self._ends[last]) / 2)
            self._worth *= 1 - self._spread * np.exp(-distance * 2 * count / self._ends[-1])
            stretches.append([index for index in range(first, last + 1) if self._words[index]])
        return stretches

    def _best(self, words: int, least: int) -> tuple[int, int]:
        count = len(self._words)
        whole, left = (
            np.bincount(self._owner, one[self._term], count) + 1e-9 for one in (self._relevance.worth, self._left)
        )
        worth = (self._worth * left / whole + 1e-12 * self._words) * self._free
        run = np.diff(self._free, prepend=False).cumsum()  # a stretch stops where one that was read begins
        run_end, section_end = (np.searchsorted(one, one, side="right") - 1 for one in (run, self._section))
        reach, enough = (np.searchsorted(self._ends, self._ends - self._words + one) for one in (0.9 * words, least))
        last = np.minimum.reduce([reach, run_end, np.maximum(section_end, enough)])
        size, total = self._ends[last] - self._ends + self._words, worth.cumsum()
        value = (total[last] - total + worth) / np.maximum(size, 0.8 * words) * np.where(self._opens, 1, 0.9)
        value *= np.where(self._section[last] == self._section, 1, 0.8) * np.where(size < least, 0.5, 1)
        first = best = int(np.argmax(np.where(self._free & (self._words > 0), value, -1)))
        while (
            not self._opens[first]
            and first > max(0, best - _LONGEST_LEAD_IN)
            and self._free[first - 1]
            and self._section[first - 1] == self._section[best]
        ):
            first -= 1
        return first, int(last[best])


def as_lines(sentences: Sequence[Sentence], stretch: Sequence[int]) -> list[str]:
    """A stretch as a model reads it: its heading, and then each turn after its speaker."""
    lines = []
    for heading, section in groupby((sentences[index] for index in stretch), key=lambda one: one.heading):
        lines += [f"{' '.join(heading.split()).rstrip('.:')}:"] if heading else []
        for speaker, turn in groupby(section, key=lambda one: one.speaker):
            lines.append(attributed(" ".join(one.body for one in turn), speaker))
    return lines


def is_said(sentence: Sentence) -> bool:
    """Short as they are, "Agreed." and "No." settle things."""
    is_short = sentence.speaker and count_words(sentence.body) < _BACK_CHANNEL
    return not (is_short and sentence.language.is_back_channel(sentence.body))
