"""A chat model's part in a summary. It reads many stretches at once, and its sentences keep the order it gave them."""

import math
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, groupby

import numpy as np

from peeksum.errors import InputError
from peeksum.language.words import count_words
from peeksum.selection.choice import Budget, Candidate, Choice, Coverage, Score
from peeksum.selection.passages import Passage, cut
from peeksum.selection.stretches import Stretches, as_lines, is_said
from peeksum.summarize import merge
from peeksum.summarize.drafting import Drafter, Work
from peeksum.summarize.review import Draft
from peeksum.summarize.writers.protocol import Kind, Request, Task

_PART_WORDS = 160  # asked for more at once, a small model spends them on the first stretches
_EDITED_PART_WORDS = 300  # editing, it keeps its place, and would introduce the subject anew in each part
_STRETCH_WORDS = 110
_SCENE_WORDS = 230  # of a story: at each gap, a model invents what led from one stretch to the next
_FINDINGS = 1.1  # words of a report read for each one written. A small model cannot tell which of more to leave out
_AROUND_AN_ITEM = 45  # words read on each side of a sentence that belongs in a section
_CHUNK_TOKENS = 1500
_NOTE_WORDS = 100
_POINTS_BACK = re.compile(r"Th(?:is|at|ese|ose)\b")
_AFTER_AN_ORDER = 3  # sentences that may carry it on


class Composer(Drafter):
    """Gets a summary written a part at a time, and checked a sentence at a time."""

    def run(self) -> Work[list[Candidate]]:
        words, method = self._prepared.budget.words, self._config.passages.method
        count = max(1, math.ceil(words / max(self._task.words, 1) - 0.1))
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
        condenses = self._task.condenses
        objective = (Coverage if condenses else Score)(prepared.relevance)
        choice = Choice(objective, merge.seam_check(prepared), key=lambda one: one.place)
        choice.avoid(prepared.said)
        ranked = merge.ranked_in_order(written, keep_scores=condenses)
        is_list = bool(prepared.section and prepared.section.query and prepared.section.style == "bullets")
        own = [one for one in ranked if one.generated and not (is_list and _POINTS_BACK.match(one.body))]
        own = _without_returns(own) if condenses else own
        choice.open_with([one for one in own if not one.needs_previous][:1], budget)
        if not choice.taken:
            harmless = [index for index in prepared.scope if index in self._usable]
            if is_list:
                harmless = [index for index in harmless if self._is_item(prepared.readable.get(index))]
            return merge.choose(replace(prepared, scope=harmless), [], "coverage", fill=True)
        # An answer is as long as it needs to be.
        fills = (self._config.merge.fill or self.cut_by_deadline) and prepared.query is None
        others = [
            replace(one, place=self._place_of(one, own))
            for one in prepared.readable.values()
            if fills and one.first in self._usable and not one.needs_previous
        ]
        told = {index for one in own for index in range(one.first, one.last + 1)}
        # A finding that the model passed over, such as the conclusion, may win a place in the source's words.
        passed_over = [one for one in others if condenses and one.first not in told]
        choice.fill([*own, *passed_over], budget, most_extracted=merge.RIVALS)
        stand_ins = [one for one in ranked if not one.generated and one.first in self._usable]
        stand_ins = [one for one in stand_ins if fills or (is_list and self._is_item(one) and one.first not in told)]
        for pool in (stand_ins, others):
            choice.fill(pool, budget, 1 if budget.sentences else merge.LONG_ENOUGH)
        return choice.in_order()

    def _is_item(self, one: Candidate | None) -> bool:
        """Whether a source sentence can stand alone in a list."""
        return bool(one and not one.needs_previous and len(one.content) >= 4 and not _POINTS_BACK.match(one.body))

    def _whole_task(self) -> Task:
        """Its `words` are the most that are asked for at once."""
        task, method = replace(super()._whole_task(), kind=self._kind()), self._config.passages.method
        if method not in ("select", "split"):
            return task
        edited = replace(task, words=min(task.words, _EDITED_PART_WORDS))
        if method == "select" and task.condenses and self._writer.passage_sizes(edited).most >= 4 * edited.words:
            return edited
        return replace(task, words=min(task.words, _PART_WORDS))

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
            stretches = self._findings(most) or self._spread(reading, round(most * 0.4))
        while True:  # the best come first, so the least good give way
            parts = [self._passage(group) for group in self._in_parts(stretches, count)]
            if len(stretches) <= 1 or (
                self._has_time_for(parts) and all(self._writer.counter(one.text) <= most for one in parts)
            ):
                return parts
            stretches.pop()

    def _spread(self, reading: float, longest: int) -> list[list[int]]:
        """Stretches from all over the document. A plot needs its ending, though its words are not typical."""
        prepared = self._prepared
        chooser = Stretches(prepared.sentences, prepared.reading, self._usable, 0 if prepared.query else 0.5)
        is_plot = self._task.kind == "story" and not prepared.query
        words = min(_SCENE_WORDS if is_plot else _STRETCH_WORDS, longest)
        ending = [chooser.ending(words)] if is_plot else []
        return ending + chooser.take(max(1, round(reading / words) - len(ending)), words)

    def _in_parts(self, stretches: Sequence[list[int]], count: int) -> list[list[list[int]]]:
        """The stretches in the document's order, in up to `count` groups of about the same length."""
        ordered = sorted(filter(None, stretches))
        sizes = np.array([sum(count_words(self._prepared.sentences[at].body) for at in one) for one in ordered])
        numbers = (sizes.cumsum() - sizes / 2) * count // max(sizes.sum(), 1)
        return [[ordered[at] for at in np.flatnonzero(numbers == number)] for number in np.unique(numbers)]

    def _findings(self, most: int) -> list[list[int]]:
        """A report's best sentences, with those that they need. What surrounds them is mostly method and detail."""
        prepared = self._prepared
        if not self._task.condenses:
            return []
        choice = Choice(Coverage(prepared.relevance))
        choice.avoid(prepared.said)
        pool = [one for one in prepared.readable.values() if one.first in self._usable]
        choice.fill(pool, Budget(round(_FINDINGS * prepared.budget.words) + 20))
        rank = {one.first: place for place, one in enumerate(choice.taken)}
        runs = [[index for _, index in run] for _, run in groupby(enumerate(sorted(rank)), lambda at: at[1] - at[0])]
        if any(self._writer.counter(self._passage([run]).text) > most for run in runs):
            return []
        return sorted(runs, key=lambda run: min(rank[index] for index in run))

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
                # A "Yeah." matters only as the reply to the item itself.
                said = (at for at in range(first, last) if at == index + 1 or is_said(sentences[at]))
                near = {index, *said} - read - self._orders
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
        sentences, texts, heading = self._prepared.sentences, [], ""
        # A story's headings are bylines and numbers, and a report's would be handed back as labels.
        shows_headings = self._task.kind != "story" and not self._task.condenses
        for stretch in stretches:
            lines = as_lines(sentences, stretch)
            own = sentences[stretch[0]].heading
            is_needless = own and (own == heading or not shows_headings)
            texts.append("\n".join(lines[1:] if is_needless else lines))
            heading = sentences[stretch[-1]].heading
        return Passage("\n\n".join(texts), tuple(sorted(chain.from_iterable(stretches))))

    def _has_time_for(self, parts: Sequence[Passage]) -> bool:
        task = self._task_for(self._prepared.budget.words // len(parts))
        left = self._clock.generate_until() - time.perf_counter()
        return self._writer.affordable([Request(one.text, task) for one in parts], 0.85 * left) == len(parts)

    def _task_for(self, words: int, part: tuple[int, int] = (1, 1)) -> Task:
        section = self._prepared.section
        instructions = [self._config.generate.instruction, section.instruction if section else None]
        return replace(
            self._task,
            words=words,
            instruction=" ".join(filter(None, instructions)) or None,
            bullets=bool(section and section.style == "bullets"),
            part=part,
        )

    def _place_of(self, source: Candidate, own: Sequence[Candidate]) -> float:
        """A source sentence goes after the last written one that draws on what came before it."""
        places = [one.place for one in own if one.first <= source.first]
        following = next((one for one in own if one.place > max(places, default=own[0].place)), None)
        last = own[-1].place if following and following.needs_previous else max(places, default=own[0].place)
        return last + 0.5 + source.first / (2 * len(self._prepared.sentences))

    def _kind(self) -> Kind:
        """A story has dialogue, and few headings or figures."""
        sentences = self._prepared.sentences
        if sum(one.speaker is not None for one in sentences) > len(sentences) / 2:
            return "meeting"
        has_dialogue = sum(one.quoted for one in sentences) > len(sentences) / 5
        has_figures = sum(any(map(str.isdigit, one.body)) for one in sentences) >= len(sentences) / 10
        return "story" if has_dialogue and not has_figures and sentences[-1].section <= 12 else "document"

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


def _without_returns(written: Sequence[Candidate]) -> list[Candidate]:
    """Short of words, a model that edits goes back to a sentence that it has dealt with, and says it again."""
    kept: list[Candidate] = []
    for one in written:
        if not any(other.first <= one.first and one.last <= other.last for other in kept[:-1]):
            kept.append(one)
    return kept


def _repeats(one: Candidate, others: Sequence[Candidate]) -> bool:
    return any(
        len(one.content & other.content) >= 0.75 * len(one.content)
        for other in others
        if other.generated >= one.generated
    )
