"""A chat model's part in a summary. It reads many stretches at once, and its sentences keep the order it gave them."""

import math
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from peeksum.errors import InputError
from peeksum.language.cues import SETTLED
from peeksum.selection.choice import Candidate, Choice, Coverage, Score
from peeksum.selection.passages import Passage, cut
from peeksum.summarize import merge
from peeksum.summarize.drafting import Drafter, Work
from peeksum.summarize.excerpts import Excerpts, kind_of
from peeksum.summarize.review import Draft
from peeksum.summarize.writers.protocol import Request, Task

_PART_WORDS = 160  # asked for more at once, a small model spends them on the first stretches
_PLOT_PART_WORDS = 75
_PLOT_SURPLUS = 1.5  # asked for, to allow for what is refused. Told to go on, a model adds trifles out of order
_EDITED_PART_WORDS = 300  # editing, it keeps its place, and would introduce the subject anew in each part
_CHUNK_TOKENS = 1500
_NOTE_WORDS = 100
_MOST_ITEMS, _ITEM_WORDS = 3, 18  # from one excerpt
_RETOLD_ENOUGH = 0.6  # of the budget. Raw talk or dialogue reads worse in a retelling than a short summary does
_POINTS_BACK = re.compile(r"Th(?:is|at|ese|ose)\b")


class Composer(Drafter):
    """Gets a summary written a part at a time, and checked a sentence at a time."""

    def run(self) -> Work[list[Candidate]]:
        words, method = self._prepared.budget.words, self._config.passages.method
        count = max(1, math.ceil(words / max(self._task.words, 1) - 0.1))
        if method == "select" and self._is_list:
            return (yield from self._gather())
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
        is_list = self._is_list
        own = [one for one in ranked if one.generated and not (is_list and _POINTS_BACK.match(one.body))]
        own = _without_returns(own) if condenses else own
        choice.open_with([one for one in own if not one.needs_previous][:1], budget)
        if not choice.taken:
            harmless = [index for index in prepared.scope if index in self._excerpts.usable]
            if is_list:
                harmless = [index for index in harmless if self._is_item(prepared.readable.get(index))]
            if any(draft.declined for draft in self.drafts):  # where the best were no items, the rest are none
                harmless = sorted({one.first for one in ranked}.intersection(harmless))
            return merge.choose(replace(prepared, scope=harmless), [], "coverage", fill=True)
        is_told = self._task.retells and (prepared.section or budget.size(own) >= _RETOLD_ENOUGH * budget.target)
        wants_more = self._config.merge.fill and (budget.sentences or not is_told)
        fills = (wants_more or self.cut_by_deadline) and prepared.query is None  # an answer is as long as it needs
        others = [
            replace(one, place=self._place_of(one, own))
            for one in prepared.readable.values()
            if fills and one.first in self._excerpts.usable and not one.needs_previous
        ]
        told = {index for one in own for index in range(one.first, one.last + 1)}
        # A finding that the model passed over, such as the conclusion, may win a place in the source's words.
        passed_over = [one for one in others if condenses and one.first not in told]
        choice.fill([*own, *passed_over], budget, most_extracted=merge.RIVALS)
        stand_ins = [one for one in ranked if not one.generated and one.first in self._excerpts.usable]
        stand_ins = [one for one in stand_ins if fills or (is_list and self._is_item(one) and one.first not in told)]
        for pool in (stand_ins, others):
            choice.fill(pool, budget, 1 if budget.sentences else merge.LONG_ENOUGH)
        return choice.in_order()

    def _is_item(self, one: Candidate | None) -> bool:
        """Whether a source sentence can stand alone in a list."""
        return bool(one and not one.needs_previous and len(one.content) >= 4 and not _POINTS_BACK.match(one.body))

    def _whole_task(self) -> Task:
        """Its `words` are the most that are asked for at once."""
        task, method = (
            replace(super()._whole_task(), kind=kind_of(self._prepared.sentences)),
            self._config.passages.method,
        )
        if method not in ("select", "split"):
            return task
        edited = replace(task, words=min(task.words, _EDITED_PART_WORDS))
        if method == "select" and task.condenses and self._writer.passage_sizes(edited).most >= 4 * edited.words:
            return edited
        return replace(task, words=min(task.words, _PLOT_PART_WORDS if task.is_plot else _PART_WORDS))

    def _gather(self) -> Work[list[Candidate]]:
        """A list, from one excerpt at a time. Given many, a model fills its count from whatever is in them."""
        kept: list[Candidate] = []
        most = self._writer.passage_sizes(self._task).most
        with self._clock.stage("select"):
            stretches = self._excerpts.best(1, most)
        for number, stretch in enumerate(stretches, 1):
            items = min(len(self._excerpts.usable.intersection(stretch)), _MOST_ITEMS)
            task = replace(self._task_for(items * _ITEM_WORDS, (number, len(stretches))), items=items)
            kept += yield from self._compose(self._excerpts.parts([stretch], 1)[0], task, kept)
            sources = filter(None, map(self._prepared.readable.get, stretch))
            kept += [one for one in sources if SETTLED.search(one.body) and one not in kept]  # if it is passed over
            if sum(one.words for one in kept if one.generated) >= self._prepared.budget.words or self.cut_by_deadline:
                break
        return sorted(kept, key=lambda one: one.first)

    def _compose(self, passage: Passage, task: Task, before: Sequence[Candidate]) -> Work[list[Candidate]]:
        """One part. While too little of it passes the checks, the model is asked to add to what did."""
        kept: list[Candidate] = []
        so_far, bans = None, self._prepared.bans
        masked = Passage("\n".join(map(bans.masked, passage.text.split("\n"))), passage.sources)
        avoid = tuple(bans.always_steered or bans.find(passage.text))
        retries = 0 if task.items else self._config.constraints.retries  # asked again for an item, it copies the talk
        for attempt in range(1 + retries):
            [draft] = yield from self._answer(masked, Request("", task, avoid, so_far=so_far))
            self.retried += bool(attempt)
            fresh = [one for one in draft.candidates if not (_repeats(one, [*before, *kept]) or self._is_astray(one))]
            kept += fresh
            own = [one for one in kept if one.generated]
            is_short = sum(one.words for one in own) < merge.LONG_ENOUGH * task.words
            has_said_all = draft.declined or (own and (task.is_plot or (task.query and (task.bullets or attempt))))
            if (
                not is_short
                or has_said_all
                or self.cut_by_deadline
                or (attempt and not any(one.generated for one in fresh))
            ):
                break
            so_far = ("\n" if task.bullets else " ").join(one.body for one in own)
        return _best_supported(kept, round(task.words / self._surplus)) if task.retells else kept

    def _is_astray(self, one: Candidate) -> bool:
        """Whether a sentence repeats a list's question, or tells only of the talk around it or of another section."""
        span, usable = range(one.first, one.last + 1), self._excerpts.usable
        question = (self._prepared.query or "").lower()
        if self._is_list and question.endswith("?") and question[:-1] in one.body.lower():
            return True
        if not self._prepared.elsewhere.isdisjoint(span):
            return usable.isdisjoint(span)
        return self._is_list and usable.isdisjoint([*span, span.stop])  # the item may be the reply: "Agreed."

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
        stretches = self._excerpts.best(count, most)
        while True:  # the best come first, so the least good give way
            parts = self._excerpts.parts(stretches, count)
            if len(stretches) <= 1 or (
                self._has_time_for(parts) and all(self._writer.counter(one.text) <= most for one in parts)
            ):
                return parts
            stretches.pop()

    def _from_the_start(self, method: str) -> list[Passage]:
        chunks = self._excerpts.chunks(self._most_tokens)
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
        parts = self._excerpts.chunks(most)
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

    def _has_time_for(self, parts: Sequence[Passage]) -> bool:
        task = self._task_for(self._prepared.budget.words // len(parts))
        left = self._clock.generate_until() - time.perf_counter()
        return self._writer.affordable([Request(one.text, task) for one in parts], 0.85 * left) == len(parts)

    def _task_for(self, words: int, part: tuple[int, int] = (1, 1)) -> Task:
        section = self._prepared.section
        instructions = [self._config.generate.instruction, section.instruction if section else None]
        return replace(
            self._task,
            words=round(words * self._surplus),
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

    @property
    def _surplus(self) -> float:
        return _PLOT_SURPLUS if self._task.is_plot else 1

    @property
    def _is_list(self) -> bool:
        section = self._prepared.section
        return bool(section and section.query and section.style == "bullets")

    @cached_property
    def _excerpts(self) -> Excerpts:
        return Excerpts(self._prepared, self._task_for(self._task.words), self._writer.counter)


def _best_supported(written: Sequence[Candidate], words: int) -> list[Candidate]:
    """A retelling that runs over keeps its first and last sentences, and loses the most doubtful between them."""
    kept = list(written)
    while True:
        own = [one for one in kept if one.generated]
        surplus = sum(one.words for one in own) - words
        spare = [one for one, after in pairwise(own[1:]) if not after.needs_previous]
        if surplus <= 0.08 * words or not spare:
            return kept
        kept.remove(min(spare, key=lambda one: one.support or 0))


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
