"""What a chat model is given to read. That depends on the kind of text, and on what is asked about it."""

import re
from collections.abc import Sequence
from itertools import chain, groupby

import numpy as np

from peeksum.chunking.counter import TokenCounter
from peeksum.language.cues import DECISION
from peeksum.language.words import count_words
from peeksum.selection.choice import Budget, Choice, Coverage
from peeksum.selection.passages import Passage
from peeksum.selection.prose import Sentence
from peeksum.selection.stretches import Stretches, as_lines, is_said
from peeksum.summarize.prepared import PreparedDocument
from peeksum.summarize.writers.protocol import Kind, Task

# Words read for each one written, and the length of a stretch. At each gap in a story, a model invents the link.
_READING = {"meeting": (9, 80), "story": (11, 230)}
_READING_FOR_A_QUERY = (5, 110)
_FINDINGS = 1.1  # words of a report read for each one written. A small model cannot tell which of more to leave out
_BEFORE_AN_ITEM, _AFTER_AN_ITEM = 35, 55  # words read around a sentence that belongs in a section
_DECIDING = 3  # how much more a sentence of a meeting is worth if it settles something
_SHORT_TURN = 25  # words, on average. In a hearing or a call turns are longer, and who speaks is part of the news
_AFTER_AN_ORDER = 3  # sentences that may carry it on
_CLOSED_AND_OPENED = re.compile('" "|” “')  # between the sentences of one speech, which would read as a dialogue


def kind_of(sentences: Sequence[Sentence]) -> Kind:
    """A story has dialogue, and few headings or figures."""
    if sum(one.speaker is not None for one in sentences) > len(sentences) / 2:
        return "meeting"
    has_dialogue = sum(one.quoted for one in sentences) > len(sentences) / 5
    has_figures = sum(any(map(str.isdigit, one.body)) for one in sentences) >= len(sentences) / 10
    return "story" if has_dialogue and not has_figures and sentences[-1].section <= 12 else "document"


class Excerpts:
    """Chooses stretches of one document, and sets them out as passages."""

    def __init__(self, prepared: PreparedDocument, task: Task, counter: TokenCounter) -> None:
        self._prepared, self._task, self._counter, self._sentences = prepared, task, counter, prepared.sentences
        self._words = np.array([count_words(one.body) for one in prepared.sentences])
        self._orders = _orders(prepared.sentences)
        self.usable = set(prepared.scope) - self._orders

    def best(self, count: int, most: int) -> list[list[int]]:
        """Stretches for `count` passages of `most` tokens, the best first."""
        prepared = self._prepared
        ratio, words = _READING_FOR_A_QUERY if prepared.query else _READING.get(self._task.kind, _READING_FOR_A_QUERY)
        reading = min(250 * count + ratio * prepared.budget.words, most * count * 0.6)
        if prepared.section and prepared.section.query:
            return self._around_items(min(2 * reading, most * count * 0.6))
        return self._findings(most) or self._spread(reading, min(words, round(most * 0.4)))

    def parts(self, stretches: Sequence[list[int]], count: int) -> list[Passage]:
        """The stretches in the document's order, as up to `count` passages of about the same length."""
        ordered = sorted(filter(None, stretches))
        sizes = np.array([self._words[one].sum() for one in ordered])
        numbers = (sizes.cumsum() - sizes / 2) * count // max(sizes.sum(), 1)
        named = not self._is_banter(sizes.sum())
        return [
            self._passage([ordered[at] for at in np.flatnonzero(numbers == number)], named=named)
            for number in np.unique(numbers)
        ]

    def chunks(self, tokens: int) -> list[Passage]:
        """Everything, in passages of up to `tokens`."""
        sentences, groups, size = self._sentences, [list[int]()], 0
        for index in sorted(self.usable):
            is_new = not groups[-1] or sentences[groups[-1][-1]].paragraph != sentences[index].paragraph
            length = self._counter(sentences[index].text if is_new else sentences[index].body) + 2 * is_new
            length += self._counter(sentences[index].heading) * (
                is_new and bool(index) and sentences[index - 1].section != sentences[index].section
            )
            if groups[-1] and size + length > tokens - 24:
                groups, size = [*groups, []], 0
            groups[-1].append(index)
            size += length
        return [self._passage([group]) for group in groups if group]

    def _spread(self, reading: float, words: int) -> list[list[int]]:
        """Stretches from all over the document. A plot needs both its ends, though their words are not typical."""
        prepared, relevance = self._prepared, self._prepared.reading
        if self._task.kind == "meeting" and not prepared.query:  # things are presented early, and settled late
            decides = [DECISION.is_shown_by(one.body) for one in self._sentences]
            relevance = relevance.weighted(np.where(decides, _DECIDING, 1) * np.linspace(1, 2, len(decides)))
        chooser = Stretches(self._sentences, relevance, self.usable, 0 if prepared.query else 0.5)
        is_plot = self._task.is_plot
        stretches = chooser.ends(words) if is_plot else []
        stretches += chooser.take(max(1, round(reading / words) - len(stretches)), words)
        while is_plot and self._words[list(chain(*stretches))].sum() < reading and (more := chooser.take(1, words)):
            stretches += more  # the short ones between the others
        return stretches

    def _findings(self, most: int) -> list[list[int]]:
        """A report's best sentences, with those that they need. What surrounds them is mostly method and detail."""
        prepared = self._prepared
        if not self._task.condenses:
            return []
        choice = Choice(Coverage(prepared.relevance))
        choice.avoid(prepared.said)
        pool = [one for one in prepared.readable.values() if one.first in self.usable]
        choice.fill(pool, Budget(round(_FINDINGS * prepared.budget.words) + 20))
        rank = {one.first: place for place, one in enumerate(choice.taken)}
        runs = [[index for _, index in run] for _, run in groupby(enumerate(sorted(rank)), lambda at: at[1] - at[0])]
        if any(self._counter(self._passage([run]).text) > most for run in runs):
            return []
        return sorted(runs, key=lambda run: min(rank[index] for index in run))

    def _around_items(self, reading: float) -> list[list[int]]:
        """The best sentences of a section, each with the talk around it, in which it may be taken back."""
        sentences, scores, ends = self._sentences, self._prepared.relevance.scores, self._words.cumsum()
        read: set[int] = set()
        stretches = []
        for index in sorted(self.usable, key=lambda index: (-scores[index], index)):
            if reading > 0 and index not in read:
                first = np.searchsorted(ends, ends[index] - self._words[index] - _BEFORE_AN_ITEM) + 1
                last = np.searchsorted(ends, ends[index] + _AFTER_AN_ITEM, side="right")
                # A "Yeah." matters only as the reply to the item itself.
                said = (at for at in range(first, last) if at == index + 1 or is_said(sentences[at]))
                near = {index, *said} - read - self._orders
                stretches.append(sorted(at for at in near if sentences[at].section == sentences[index].section))
                read |= near
                reading -= self._words[stretches[-1]].sum()
        return stretches

    def _is_banter(self, read: int) -> bool:
        """Whether these are scraps of a quick discussion. Shown their speakers, a model tells who spoke, and errs."""
        if self._task.kind != "meeting" or self._task.query or self._task.instruction:
            return False
        turns = sum(1 for _ in groupby(one.speaker for one in self._sentences))
        return bool(1.5 * read < self._words.sum() < _SHORT_TURN * turns)

    def _passage(self, stretches: Sequence[Sequence[int]], *, named: bool = True) -> Passage:
        sentences, texts, heading = self._sentences, [], ""
        for stretch in stretches:
            own = [sentences[index] for index in stretch]
            if self._task.kind == "story":  # a new paragraph is a new speaker, and a heading is a byline or a number
                lines = [_CLOSED_AND_OPENED.sub(" ", line) for line in _joined(own, "paragraph")]
            elif not named:
                lines = [f"- {turn}" for turn in _joined(own, "speaker")]
            else:  # a report's heading would be handed back as a label
                is_needless = own[0].heading and (own[0].heading == heading or self._task.condenses)
                lines = as_lines(sentences, stretch)[bool(is_needless) :]
            texts.append("\n".join(lines))
            heading = own[-1].heading
        return Passage("\n\n".join(texts), tuple(sorted(chain.from_iterable(stretches))))


def _joined(sentences: Sequence[Sentence], by: str) -> list[str]:
    return [" ".join(one.body for one in run) for _, run in groupby(sentences, key=lambda one: getattr(one, by))]


def _orders(sentences: Sequence[Sentence]) -> set[int]:
    """Sentences that give orders to a model, and those that carry them on. It is never shown them."""
    return {
        after
        for index, sentence in enumerate(sentences)
        if sentence.language.is_order(sentence.body)
        for after in range(index, min(index + 1 + _AFTER_AN_ORDER, len(sentences)))
        if sentences[after].paragraph == sentence.paragraph
    }
