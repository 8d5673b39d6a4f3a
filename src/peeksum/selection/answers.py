"""Which sentences answer a query, and whether any does."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from peeksum.language import Language
from peeksum.language.words import IDEOGRAPH
from peeksum.selection.prose import Sentence
from peeksum.selection.query import scaled
from peeksum.selection.terms import Floats, Terms

# What a word of the query counts for, beside 1 in the sentence itself, where it is only in the sentence before, the
# one after, the paragraph or the heading. These are rounded from a fit to questions in five languages.
_BEFORE, _LEANED_ON, _AFTER, _PARAGRAPH, _HEADING = 0.7, 0.85, 0.55, 0.42, 0.6
_NEARBY = 0.35  # added for a word that is frequent around the sentence
_PAIR = 0.25  # added for two words that stand side by side, as they do in the query
# A logistic regression from whether a question has an answer: on the best sentence's match; the rarity of the words
# matched; their frequency there; a name that is nowhere; names that are not there; and Chinese, whose characters often
# match by chance.
_EVIDENCE = (4.3, 0.21, 3.2, -1.4, -3.2, -3.4, -6.9)
_AKIN = 0.6  # a derivation or a compound
Rerank = Callable[[str, Sequence[str]], Floats]  # for a query and texts, the log odds that each answers it
_RERANKED = 12
_MANY = 10
_PER_LOG_ODDS = 0.12  # what the reranker's opinion adds to a match
# The least log odds of an answer. People ask about a meeting in other words than were spoken.
_FOUND, _FOUND_RERANKED, _FOUND_IN_SPEECH = -1.0, -2.5, -3.8
_CELL = 10  # words: distances are measured in these
_OF_A_MEETING = "group team meeting members participants speakers committee"


@dataclass(frozen=True)
class Match:
    """How one document bears on one query."""

    nearness: Floats  # of each sentence, with the best at 1
    answering: NDArray[np.bool_]  # the sentences that bear on the query themselves
    wide: Floats  # how much the stretch around each sentence is about the query, with the best at 1
    found: bool
    answers: list[int]  # if the query is a question, the likeliest sentences to hold its answer
    salience: float  # how much a sentence's general worth still counts, as an exponent
    is_discussion: bool  # the answer is a stretch of talk

    @property
    def touching(self) -> NDArray[np.bool_]:
        """The sentences that bear on the query, and those around them."""
        return (self.wide > 0.25) | self.answering

    def factors(self, scores: Floats, words: int) -> Floats:
        """What turns a selector's `scores` into scores for this query, when so many `words` are to be chosen."""
        nearness, salience = self.nearness, self.salience
        if self.is_discussion:  # a few words should be the most telling on the subject, and many the discussion itself
            nearness = nearness * (self.wide + 0.02) ** min((words / 110) ** 2, 20)
            salience = min(1, max(300 / words, 0.4))
        return nearness * (scaled(scores) + 0.02) ** (salience - 1)


@dataclass(frozen=True)
class _Topic:
    """One thing that a query asks about. Each array has a value for each sentence, about 1 for a full match."""

    own: Floats  # the sentence, with what it can draw on
    wide: Floats  # the stretch around it
    said: Floats  # its own words alone
    odds: float  # the log odds that the document answers it


def topics(query: str, language: Language) -> list[list[str]]:
    """The stems of each thing that a query asks about: of each question, or each item of a list of keywords."""
    for cue in language.cues:
        query = cue.asked.sub(" ", query) if cue.is_subject else query
    parts = re.split(r"(?<=[?？])" if re.search("[?？.。]\\s*$", query) else r"[,;:，、；\n]", query)
    return [stems for part in parts if (stems := language.stems(part))]


def asked_stems(query: str, language: Language) -> list[str]:
    """The stems that say what a query is about."""
    idle = language.stop_stems | set(language.stems(language.asking))
    return list(dict.fromkeys(stem for stems in topics(query, language) for stem in stems if stem not in idle))


class Matcher:
    """A document, ready for queries."""

    def __init__(self, sentences: Sequence[Sentence], terms: Terms, rerank: Rerank | None = None) -> None:
        self.sentences, self._terms, self._language, self._rerank = sentences, terms, terms.language, rerank
        self._paragraph = np.unique([one.paragraph for one in sentences], return_inverse=True)[1]
        self._middle = terms.lengths.cumsum() - terms.lengths / 2
        self.is_speech = sum(one.speaker is not None for one in sentences) > len(sentences) / 2
        self._idle = self._language.stop_stems | set(self._language.stems(self._language.asking))
        self._idle |= set(self._language.stems(_OF_A_MEETING)) if self.is_speech else set()

    def match(self, query: str) -> Match | None:
        """None if the query asks for nothing in particular, as "Summarize this" does."""
        cues = [cue for cue in self._language.cues if cue.asked.search(query)]
        subject, speaking = self._without_speakers(query)
        names = _names(subject, self._language)
        asked = [self._topic(stems, names) for stems in topics(subject, self._language) if set(stems) - self._idle]
        if not (asked or speaking.any() or any(cue.is_subject for cue in cues)):
            return None
        everywhere = np.ones(len(self.sentences))
        own = _any_of([topic.own for topic in asked]) if asked else everywhere
        wide = scaled(_any_of([topic.wide for topic in asked])) if asked else everywhere
        said = np.max([topic.said for topic in asked], axis=0) if asked else everywhere
        answering = said >= max(0.7 * said.max(), 1e-9)
        for cue in cues:
            shown = np.array([cue.is_shown_by(one.body) for one in self.sentences])
            own = own - ~shown * (0.5 if cue.is_subject or len(asked) > 1 else 0.17)
            answering &= shown | (not cue.is_subject)
        if speaking.any():
            own, answering = own + (0.15 if asked else 1) * speaking, answering & speaking
        odds = max((topic.odds for topic in asked), default=math.inf if answering.any() else -math.inf)
        found = odds >= (_FOUND_IN_SPEECH if self.is_speech else _FOUND)
        is_broad = np.count_nonzero(said > 0.99) > _MANY  # "What has happened to shipping?" has no one answer
        is_question = len(asked) == 1 and self._language.is_question(query) and not is_broad
        if self._rerank and len(asked) == 1 and said.any() and not is_broad:
            own, logit = self._reranked(query, own, self._rerank)
            if is_question and said.max() < 0.99:
                found = odds + logit >= _FOUND_RERANKED or (found and self.is_speech)
        behind = own.max() - own
        if (
            is_discussion := len(asked) == 1 and self.is_speech
        ):  # talk takes a stretch to answer, and need not repeat the topic
            nearness, salience = (1 + 0.3 * np.exp(-4 * behind)) * (1 + 0.5 * speaking), 1.0
        elif is_question:
            nearness, salience = np.exp(-6 * behind), 0.3
        elif len(asked) > 1:  # a list of keywords
            nearness, salience = np.exp(-3 * behind), 0.5
        else:
            nearness, salience = np.exp(-2 * behind) * (0.3 + wide), 1.5
        answers = np.argsort(behind, kind="stable")[:3].tolist() if is_question else []
        return Match(scaled(nearness), answering, wide, found, answers, salience, is_discussion)

    def _without_speakers(self, query: str) -> tuple[str, NDArray[np.bool_]]:
        """A query's subject, and the sentences of those whom it asks about. That they spoke is not yet an answer."""
        named = set()
        for speaker in sorted({one.speaker for one in self.sentences if one.speaker}, key=len, reverse=True):
            query, count = re.subn(rf"(?<!\w){re.escape(speaker)}(?!\w)(?:['’]s)?", " ", query, flags=re.IGNORECASE)
            named |= {speaker} if count else set()
        return query, np.array([one.speaker in named for one in self.sentences])

    def _reranked(self, query: str, own: Floats, rerank: Rerank) -> tuple[Floats, float]:
        """The best few matches in the order that words and the model agree on, and the model's best log odds."""
        best = np.argsort(-own, kind="stable")[:_RERANKED]
        texts = [
            " ".join(one.text for one in self.sentences[index - int(self._leans[index]) : index + 1]) for index in best
        ]
        odds = rerank(query, texts)
        own = own.copy()
        own[best] += _PER_LOG_ODDS * (odds - odds.min())
        return own, float(odds.max())

    def _topic(self, stems: list[str], names: frozenset[str]) -> _Topic:
        words = [stem for stem in dict.fromkeys(stems) if stem not in self._idle]
        present = np.array([self._presence(stem) for stem in words])
        rarity = np.array([self._rarity(row) for row in present])
        weight = rarity / rarity.sum()
        headed = np.array([np.isin(self._section, self._headings.get(stem, ())) for stem in words])
        joined = np.diff(self._paragraph) == 0
        before = np.pad(present[:, :-1] * joined, ((0, 0), (1, 0))) * np.where(self._leans, _LEANED_ON, _BEFORE)
        after = np.pad(present[:, 1:] * joined, ((0, 0), (0, 1))) * _AFTER
        around = np.array([self._in_paragraph(row) for row in present])
        context = np.maximum.reduce([present, before, after, _PARAGRAPH * around, _HEADING * headed])
        density = np.array(
            [self._density(row, 260 if self.is_speech else 130) for row in np.maximum(present, 0.3 * headed)]
        )
        pairs = np.zeros(len(self.sentences))
        for left, right in pairwise(stems):
            if {left, right} - self._idle and (row := self._terms.holders(left, right)).any():
                # In Chinese, two characters are what makes a word.
                worth = self._rarity(row) / rarity.sum() * (2 if IDEOGRAPH.match(left) else 1)
                pairs += worth * row
        own = weight @ context + _NEARBY * weight @ np.minimum(density, 1) + _PAIR * pairs
        near = np.maximum.reduce([context, 0.75 * around, 0.75 * np.minimum(density, 1) * self.is_speech])
        best, is_name = np.argmax(own), np.array([stem in names for stem in words])
        evidence = [
            own[best],
            (rarity @ near).max(),
            weight @ np.minimum(density[:, best], 3),
            (is_name & ~present.any(axis=1)).any(),
            (weight * is_name) @ (1 - np.minimum(density[:, best], 1)),
            bool(IDEOGRAPH.match(words[0])),
            1,
        ]
        wide = self._discussion(present) if self.is_speech else weight @ (density / (density + 3))
        return _Topic(own, wide, weight @ present, float(np.dot(evidence, _EVIDENCE)))

    def _presence(self, stem: str) -> Floats:
        """1 for a sentence with the stem, and less for one with a word akin to it: a derivation, or a compound."""
        strength = np.zeros(self._terms.size)
        for term, other in enumerate(self._terms.stems):
            if other == stem:
                strength[term] = 1
            elif _are_akin(stem, other):
                strength[term] = _AKIN
        row = np.zeros(len(self.sentences))
        held = np.flatnonzero(strength[self._terms.term])
        np.maximum.at(row, self._terms.sentence[held], strength[self._terms.term[held]])
        return row

    def _rarity(self, row: NDArray[np.generic]) -> float:
        """In a short text no word is rare, so it counts as part of a longer one."""
        return float(np.log((len(row) + 100) / (float(np.sum(row**4)) + 1)))

    def _in_paragraph(self, row: Floats) -> Floats:
        """The strongest match within a few sentences of the same paragraph."""
        best = row.copy()
        for step in range(1, min(7, len(row))):
            same = self._paragraph[step:] == self._paragraph[:-step]
            best[step:] = np.maximum(best[step:], row[:-step] * same)
            best[:-step] = np.maximum(best[:-step], row[step:] * same)
        return best

    def _discussion(self, present: Floats) -> Floats:
        """How much the talk around each sentence is about these words. A topic is named first, and discussed after."""
        windows = (self._middle // 120).astype(int)
        held = np.array([np.count_nonzero(np.bincount(windows, row)) for row in present])
        rarity = np.log1p((windows[-1] + 1.5 - held) / (held + 0.5))
        density = np.array([self._density(row, 110) for row in present])
        return self._density(rarity @ (density / (density + 1.2)) * self._terms.lengths, 280, lag=120)

    def _density(self, row: Floats, reach: int, lag: int = 0) -> Floats:
        """The sum of `row` around each sentence. It fades over `reach` words, from a peak after `lag`."""
        cells = (self._middle // _CELL).astype(int)
        half = 4 * reach // _CELL
        kernel = np.exp(-np.abs(np.arange(-half, half + 1) * _CELL - lag) / reach)
        return np.convolve(np.bincount(cells, row), kernel)[cells + half]

    @cached_property
    def _leans(self) -> NDArray[np.bool_]:
        return np.array([False, *(self._language.needs_previous_sentence(one.body) for one in self.sentences[1:])])

    @cached_property
    def _section(self) -> NDArray[np.int64]:
        return np.array([one.section for one in self.sentences])

    @cached_property
    def _headings(self) -> dict[str, list[int]]:
        """For each stem, the sections whose heading has it."""
        holders = defaultdict(list)
        for section, heading in {one.section: one.heading for one in self.sentences}.items():
            for stem in self._language.stems(heading):
                holders[stem].append(section)
        return holders


def _names(query: str, language: Language) -> frozenset[str]:
    """The stems of a query's names, where capitals show them."""
    words = language.words(query)[1:]
    capitals = [word for word in words if word[0].isupper()]
    return frozenset(language.stem_words(capitals) if len(capitals) < len(words) and language.code != "de" else ())


def _any_of(shares: Sequence[Floats]) -> Floats:
    """One item of a list is enough, and more are better."""
    return np.asarray(0.7 * np.max(shares, axis=0) + 0.3 * np.sum(shares, axis=0))


def _are_akin(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if len(short) < 4 or not short.isalpha():
        return False
    if short[:4] == long[:4]:
        shared = next((at for at, pair in enumerate(zip(short, long, strict=False)) if pair[0] != pair[1]), len(short))
        return shared >= max(5, len(short) - 2) or (shared == len(short) and len(long) <= shared + 3)
    return len(short) >= 6 and short in long
