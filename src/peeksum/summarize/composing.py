"""A chat model's part in a summary. It reads many stretches at once, and its sentences keep the order it gave them."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from peeksum.errors import InputError
from peeksum.language.words import count_words
from peeksum.selection.choice import Candidate, Choice, Score
from peeksum.selection.passages import Passage, cut
from peeksum.selection.stretches import Stretches, as_lines
from peeksum.summarize import merge
from peeksum.summarize.drafting import Drafter, Work
from peeksum.summarize.review import Draft
from peeksum.summarize.writers.protocol import Request, Task

_PART_WORDS = 160  # asked for more at once, a small model spends them on the first stretches
_STRETCH_WORDS = 110
_AROUND_AN_ITEM = 45  # words read on each side of a sentence that belongs in a section
_CHUNK_TOKENS = 1500
_NOTE_WORDS = 100
_AFTER_AN_ORDER = 3  # sentences that may carry it on


class Composer(Drafter):
    """Gets a summary written a part at a time, and checked a sentence at a time."""

    def run(self) -> Work[list[Candidate]]:
        words, method = self._prepared.budget.words, self._config.passages.method
        count = math.ceil(words / _PART_WORDS) if method in ("select", "split") else 1
        if method == "split":
            parts = yield from self._from_notes(count)
        else:
            with self._clock.stage("select"):
                parts = self._from_stretches(count) if method == "select" else self._from_the_start(method)
        written: list[Candidate] = []
        for number, passage in enumerate(parts, 1):
            left = words - sum(one.words for one in written if one.generated)
            share = min(round(left / (len(parts) - number + 1)), round(1.3 * words / len(parts)))
            written += yield from self._compose(passage, self._task_for(max(share, 15), (number, len(parts))), written)
        return written

    def merged(self, written: Sequence[Candidate]) -> list[Candidate]:
        """What the model wrote, for as long as it fits. Only a short summary takes in source sentences."""
        prepared, budget = self._prepared, self._prepared.budget
        choice = Choice(Score(prepared.relevance), merge.seam_check(prepared), key=lambda one: one.place)
        choice.avoid(prepared.said)
        ranked = merge.ranked_in_order(written)
        own = [one for one in ranked if one.generated]
        choice.open_with([one for one in own if not one.needs_previous][:1], budget)
        choice.fill(own, budget)
        if not choice.taken:
            harmless = [index for index in prepared.scope if index in self._usable]
            return merge.choose(replace(prepared, scope=harmless), [], "coverage", fill=True)
        # An answer is as long as it needs to be.
        if (self._config.merge.fill or self.cut_by_deadline) and prepared.query is None:
            stand_ins = [one for one in ranked if not one.generated and one.first in self._usable]
            others = [
                replace(one, place=self._place_of(one, own))
                for one in prepared.readable.values()
                if one.first in self._usable and not one.needs_previous
            ]
            for pool in (stand_ins, others):
                choice.fill(pool, budget, 1 if budget.sentences else merge.LONG_ENOUGH)
        return choice.in_order()

    def _whole_task(self) -> Task:
        task = super()._whole_task()
        return (
            replace(task, words=min(task.words, _PART_WORDS))
            if self._config.passages.method in ("select", "split")
            else task
        )

    def _compose(self, passage: Passage, task: Task, before: Sequence[Candidate]) -> Work[list[Candidate]]:
        """One part. While too little of it passes the checks, the model is asked to add to what did."""
        kept: list[Candidate] = []
        so_far, bans = None, self._prepared.bans
        masked = Passage("\n".join(map(bans.masked, passage.text.split("\n"))), passage.sources)
        avoid = tuple(bans.always_steered or bans.find(passage.text))
        for attempt in range(1 + self._config.constraints.retries):
            [draft] = yield from self._answer(masked, Request("", task, avoid, so_far=so_far))
            self.retried += bool(attempt)
            fresh = [one for one in draft.candidates if not (_repeats(one, [*before, *kept]) or self._is_astray(one))]
            kept += fresh
            own = [one for one in kept if one.generated]
            is_short = sum(one.words for one in own) < merge.LONG_ENOUGH * task.words
            has_said_all = task.query and (task.bullets or attempt) and own
            if (
                not is_short
                or has_said_all
                or self.cut_by_deadline
                or (attempt and not any(one.generated for one in fresh))
            ):
                break
            so_far = ("\n" if task.bullets else " ").join(one.body for one in own)
        return kept

    def _is_astray(self, one: Candidate) -> bool:
        """Whether a sentence tells of the talk around a section's items, which another section is for."""
        span = range(one.first, one.last + 1)
        return not self._prepared.elsewhere.isdisjoint(span) and self._usable.isdisjoint(span)

    def _answer(self, passage: Passage, shared: Request) -> Work[list[Draft]]:
        """A checked answer. If the model's own count finds the passage too long, it gets one stretch fewer in three."""
        outputs = yield from self._write([passage], shared)
        while outputs and outputs[passage].stop == "too long":
            stretches = passage.text.split("\n\n")
            if len(stretches) == 1 or self._config.passages.method != "select":
                raise InputError(
                    f"{self._prepared.document.id}: a passage does not fit {self._writer.name}'s context. "
                    "Set `model.context` to the real one, or lower `passages.tokens`."
                )
            fewer = [text for place, text in enumerate(stretches) if place % 3 != 1]
            passage = Passage("\n\n".join(fewer), passage.sources)
            outputs = yield from self._write([passage], shared)
        with self._clock.stage("merge"):
            drafts = self._reviewer.review(outputs)
        self.drafts += drafts
        return drafts or [Draft(passage, "")]

    def _from_stretches(self, count: int) -> list[Passage]:
        prepared = self._prepared
        most = self._writer.passage_sizes(self._task_for(math.ceil(1.3 * prepared.budget.words / count))).most
        reading = min(250 * count + 5 * prepared.budget.words, most * count * 0.6)
        if prepared.section and prepared.section.query:
            stretches = self._around_items(reading)
        else:
            chooser = Stretches(prepared.sentences, prepared.reading, self._usable, 0 if prepared.query else 0.5)
            stretches = chooser.take(max(1, round(reading / _STRETCH_WORDS)), min(_STRETCH_WORDS, round(most * 0.4)))
        while True:  # the best come first, so the least good give way
            groups = np.array_split(np.argsort([stretch[0] for stretch in stretches]), min(count, len(stretches)) or 1)
            parts = [self._passage([stretches[at] for at in group]) for group in groups if len(group)]
            if len(stretches) <= 1 or (
                self._has_time_for(parts) and all(self._writer.counter(one.text) <= most for one in parts)
            ):
                return parts
            stretches.pop()

    def _around_items(self, reading: float) -> list[list[int]]:
        """The best sentences of a section, each with the talk around it, in which it may be taken back."""
        sentences, scores = self._prepared.sentences, self._prepared.relevance.scores
        ends = np.cumsum([count_words(one.body) for one in sentences])
        read: set[int] = set()
        stretches = []
        for index in sorted(self._prepared.scope, key=lambda index: -scores[index]):
            if reading > 0 and index not in read and index in self._usable:
                first = np.searchsorted(ends, (ends[index - 1] if index else 0) - _AROUND_AN_ITEM) + 1
                last = np.searchsorted(ends, ends[index] + _AROUND_AN_ITEM, side="right")
                near = {index, *range(first, last)} - read - self._orders
                stretches.append(sorted(at for at in near if sentences[at].section == sentences[index].section))
                read |= near
                reading -= sum(count_words(sentences[at].body) for at in stretches[-1])
        return stretches

    def _from_the_start(self, method: str) -> list[Passage]:
        chunks = self._chunks(self._most_tokens)
        if method == "whole" and len(chunks) > 1:
            raise InputError(
                f"{self._prepared.document.id}: does not fit {self._writer.name}'s context, which has room for "
                f"{self._most_tokens:,} tokens. Use the `compose` preset, or raise `model.context`."
            )
        return chunks[:1]

    def _from_notes(self, count: int) -> Work[list[Passage]]:
        """Notes on every chunk, and then notes on those, until they fit in `count` parts. All are checked."""
        most = self._writer.passage_sizes(self._task_for(max(_NOTE_WORDS, round(1.3 * _PART_WORDS)))).most
        most = max(min(most, self._config.passages.tokens or _CHUNK_TOKENS), 32)
        parts = self._chunks(most)
        while len(parts) > count and not self.cut_by_deadline:
            notes: list[Candidate] = []
            for number, passage in enumerate(parts, 1):
                task = replace(self._task_for(min(_NOTE_WORDS, most // 5), (number, len(parts))), bullets=False)
                notes += yield from self._compose(passage, task, notes)
            sources = [
                tuple(range(max(one.first - 1, 0), min(one.last + 2, len(self._prepared.sentences)))) for one in notes
            ]
            shorter = cut([one.text for one in notes], sources, self._writer.counter, most)
            if len(shorter) >= len(parts):
                return shorter
            parts = shorter
        return parts

    def _chunks(self, tokens: int) -> list[Passage]:
        sentences, groups, size = self._prepared.sentences, [list[int]()], 0
        for index in sorted(self._usable):
            is_new = not groups[-1] or sentences[groups[-1][-1]].paragraph != sentences[index].paragraph
            length = self._writer.counter(sentences[index].text if is_new else sentences[index].body) + 2 * is_new
            length += self._writer.counter(sentences[index].heading) * (
                is_new and bool(index) and sentences[index - 1].section != sentences[index].section
            )
            if groups[-1] and size + length > tokens - 24:
                groups, size = [*groups, []], 0
            groups[-1].append(index)
            size += length
        return [self._passage([group]) for group in groups if group]

    def _passage(self, stretches: Sequence[Sequence[int]]) -> Passage:
        text = "\n\n".join("\n".join(as_lines(self._prepared.sentences, stretch)) for stretch in stretches)
        return Passage(text, tuple(sorted(chain.from_iterable(stretches))))

    def _has_time_for(self, parts: Sequence[Passage]) -> bool:
        task = self._task_for(self._prepared.budget.words // len(parts))
        left = self._clock.generate_until() - time.perf_counter()
        return self._writer.affordable([Request(one.text, task) for one in parts], 0.85 * left) == len(parts)

    def _task_for(self, words: int, part: tuple[int, int] = (1, 1)) -> Task:
        sentences, section = self._prepared.sentences, self._prepared.section
        is_meeting = sum(one.speaker is not None for one in sentences) > len(sentences) / 2
        is_story = sum(one.quoted for one in sentences) > len(sentences) / 5 and not any(
            one.section > 12 for one in sentences[-1:]
        )
        is_story = is_story and sum(any(map(str.isdigit, one.body)) for one in sentences) < len(sentences) / 10
        instructions = [self._config.generate.instruction, section.instruction if section else None]
        return replace(
            self._task,
            words=words,
            instruction=" ".join(filter(None, instructions)) or None,
            bullets=bool(section and section.style == "bullets"),
            kind="meeting" if is_meeting else "story" if is_story else "document",
            part=part,
        )

    def _place_of(self, source: Candidate, own: Sequence[Candidate]) -> float:
        """A source sentence goes after the last written one that draws on what came before it."""
        places = [one.place for one in own if one.first <= source.first]
        following = next((one for one in own if one.place > max(places, default=own[0].place)), None)
        last = own[-1].place if following and following.needs_previous else max(places, default=own[0].place)
        return last + 0.5 + source.first / (2 * len(self._prepared.sentences))

    @cached_property
    def _orders(self) -> set[int]:
        """Sentences that give orders to a model, and those that carry them on. It is never shown them."""
        sentences = self._prepared.sentences
        return {
            after
            for index, sentence in enumerate(sentences)
            if sentence.language.is_order(sentence.body)
            for after in range(index, min(index + 1 + _AFTER_AN_ORDER, len(sentences)))
            if sentences[after].paragraph == sentence.paragraph
        }

    @cached_property
    def _usable(self) -> set[int]:
        return set(self._prepared.scope) - self._orders


def _repeats(one: Candidate, others: Sequence[Candidate]) -> bool:
    return any(
        len(one.content & other.content) >= 0.75 * len(one.content)
        for other in others
        if other.generated >= one.generated
    )
