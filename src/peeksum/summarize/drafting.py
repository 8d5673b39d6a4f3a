"""The model's part in one document's summary: which passages it reads, in how many rounds, and under what bans.

The work is written as generators that yield requests and are sent the answers, so that a pipeline can put the
requests of several documents into one batch.
"""

import math
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import TypeVar

from peeksum.errors import InputError
from peeksum.language.words import count_words
from peeksum.models.cross_encoder import CrossEncoder
from peeksum.selection.choice import Budget, Candidate, Choice, Coverage, source_candidates
from peeksum.selection.passages import Passage, as_read, cut, stitch
from peeksum.selection.stretches import Stretches, as_lines
from peeksum.summarize import merge
from peeksum.summarize.clock import Clock
from peeksum.summarize.prepared import PreparedDocument
from peeksum.summarize.review import Draft, Reviewer
from peeksum.summarize.schema import PipelineConfig
from peeksum.summarize.writers.protocol import Request, Task, Writer, Written

T = TypeVar("T")
Work = Generator[list[Request], list[Written], T]

_ROUNDS = 3
_SURPLUS = 1.15  # words asked of the model for each word wanted, since the merge drops some
_STAND_INS = 0.15  # of the budget, which source sentences may fill in place of failed ones before more is read
_WORDS_PER_TOKEN = 0.75
_BANNED_DISCOUNT = 0.6  # the model has to write around a ban, so such a sentence yields less


class Drafter:
    """Gets one document's passages summarized and checked."""

    def __init__(
        self,
        config: PipelineConfig,
        writer: Writer,
        prepared: PreparedDocument,
        clock: Clock,
        entailment: CrossEncoder | None,
    ) -> None:
        self._config, self._writer, self._prepared, self._clock = config, writer, prepared, clock
        self._reviewer = Reviewer(prepared, writer, config.constraints.supported, entailment)
        self._task = self._whole_task()
        self._most_tokens, self._sizes = writer.max_passage_tokens(self._task), writer.passage_sizes(self._task)
        if self._most_tokens < 16:
            raise InputError(f"{prepared.document.id}: the query leaves no room in {writer.name}'s window. Shorten it.")
        known = writer.profile.languages  # a combination may mix languages
        self._legible = [at for at in prepared.scope if not known or prepared.sentences[at].language.code in known]
        self.drafts: list[Draft] = []
        self.encoded = self.generated = self.retried = 0
        self.cut_by_deadline = False  # the deadline cost some passages, or their endings

    def run(self) -> Work[list[Candidate]]:
        """The sentences from which to merge."""
        settings = self._config.passages
        if settings.method == "select":
            candidates = yield from self._select()
        else:
            with self._clock.stage("select"):
                passages = self._everything()
            candidates = yield from self._draft(passages)
        while settings.recursive and self._prepared.budget.size(candidates) > self._prepared.budget.limit:
            sources = [tuple(range(one.first, one.last + 1)) for one in candidates]
            passages = cut([one.body for one in candidates], sources, self._writer.counter, self._most_tokens)
            shorter = yield from self._draft(passages)
            # Each level must shrink the text by a tenth, or it is the last: so the recursion ends.
            if not 0 < sum(one.words for one in shorter) < 0.9 * sum(one.words for one in candidates):
                break
            candidates = shorter
        return candidates

    def merged(self, written: Sequence[Candidate]) -> list[Candidate]:
        """The summary's sentences."""
        settings = self._config.merge
        return merge.choose(self._prepared, written, settings.method, fill=settings.fill or self.cut_by_deadline)

    def score(self, passage: Passage) -> float:
        """The mean score of a passage's sentences."""
        return fmean(self._prepared.relevance.scores[index] for index in passage.sources)

    def _whole_task(self) -> Task:
        return Task(self._prepared.query, self._prepared.budget.words, self._prepared.language)

    def _select(self) -> Work[list[Candidate]]:
        """Read the best of the document, and then the next best for as long as the budget is unfilled."""
        prepared, budget = self._prepared, self._prepared.budget
        with self._clock.stage("select"):
            choose = self._best_sentences() if self._writer.profile.copies else self._best_stretches()
        candidates: list[Candidate] = []
        missing = float(budget.words)
        for _ in range(_ROUNDS if self._config.merge.fill else 1):
            with self._clock.stage("select"):
                if not (passages := choose(self._passages_for(missing))):
                    break
            candidates += yield from self._draft(passages)
            with self._clock.stage("merge"):
                own = [one for one in candidates if one.generated]
                merged = merge.choose(prepared, own, self._config.merge.method, fill=False) if own else []
                filled = budget.size(one for one in merged if one.generated) / budget.target
                filled += min(budget.size(one for one in candidates if not one.generated) / budget.target, _STAND_INS)
            if filled >= merge.LONG_ENOUGH or self.cut_by_deadline:
                break
            missing = budget.words * (1.1 - filled)
        return candidates

    def _best_sentences(self) -> Callable[[int], list[Passage]]:
        """For a model that copies: a function from a count to about that many new passages of chosen sentences."""
        prepared = self._prepared
        usable = [index for index in self._legible if prepared.sentences[index].readable]
        if sum(count_words(prepared.sentences[index].body) for index in usable) < prepared.budget.words:
            usable = self._legible
        spare = set(usable)
        discounts = dict.fromkeys(spare.difference(prepared.permitted), _BANNED_DISCOUNT)
        pool = source_candidates(prepared.sentences, prepared.relevance, usable, discounts)
        choice = Choice(Coverage(prepared.relevance))

        def choose(count: int) -> list[Passage]:
            reading = round(count * self._sizes.target * _WORDS_PER_TOKEN)
            quota = Budget(sum(one.words for one in choice.taken) + reading)
            choice.fill(pool, quota)
            choice.fill(pool, quota, 0.7, strict=False)
            chosen = [one.first for one in choice.in_order() if one.first in spare]
            spare.difference_update(chosen)
            return stitch(prepared.sentences, chosen, spare, self._writer.counter, self._sizes)

        return choose

    def _best_stretches(self) -> Callable[[int], list[Passage]]:
        """The same for a model that rewrites, of unbroken stretches."""
        sentences, counter, sizes = self._prepared.sentences, self._writer.counter, self._sizes
        stretches = Stretches(sentences, self._prepared.reading, self._legible, 0 if self._task.query else 0.3)

        def choose(count: int) -> list[Passage]:
            groups: list[Passage] = []
            for stretch in sorted(
                stretches.take(count, round(sizes.target * _WORDS_PER_TOKEN), round(sizes.least * 0.85))
            ):
                passage = Passage(" ".join(as_lines(sentences, stretch)), tuple(stretch))
                both = (
                    Passage(f"{groups[-1].text} {passage.text}", groups[-1].sources + passage.sources)
                    if groups
                    else None
                )
                is_short = groups and min(map(counter.count, (passage.text, groups[-1].text))) < sizes.least
                if both and is_short and counter.count(both.text) <= sizes.most:
                    groups[-1] = both
                elif counter.count(passage.text) > sizes.most:
                    groups += cut(as_read(sentences, stretch), [(index,) for index in stretch], counter, sizes.most)
                else:
                    groups.append(passage)
            return groups

        return choose

    def _passages_for(self, words: float) -> int:
        return max(2, math.ceil(words * _SURPLUS / (self._writer.typical_output(self._task) * _WORDS_PER_TOKEN)))

    def _everything(self) -> list[Passage]:
        """The whole prose as chunks; or only the first; or as one."""
        prepared, writer, settings = self._prepared, self._writer, self._config.passages
        indices = self._legible
        texts = as_read(prepared.sentences, indices)
        size = settings.tokens or self._most_tokens
        if settings.method == "whole":
            text = " ".join(texts)
            if (tokens := writer.counter.count(text)) > self._most_tokens:
                raise InputError(
                    f"{prepared.document.id}: its {tokens:,} tokens do not fit {writer.name}'s window, which has "
                    f"room for {self._most_tokens:,}. Use the `select` preset, or a long-context model such as LED."
                )
            return [Passage(text, tuple(indices))]
        if settings.method == "split" and self._config.merge.fill and not settings.tokens:
            # A model writes about as much for a chunk of any size, so a long summary needs smaller chunks.
            even = writer.counter.count(" ".join(texts)) // self._passages_for(prepared.budget.words)
            size = min(size, max(even, 2 * self._sizes.least, self._sizes.target))
        paragraphs = [prepared.sentences[index].paragraph for index in indices]
        passages = cut(texts, [(index,) for index in indices], writer.counter, size, paragraphs)
        return passages[:1] if settings.method == "first" else passages

    def _draft(self, passages: list[Passage]) -> Work[list[Candidate]]:
        """Write and check. A passage that let a banned word through is written again, with the writer told of it."""
        bans = self._prepared.bans
        with self._clock.stage("tokenize"):
            held = " . ".join(passage.text for passage in passages)
            phrases = bans.always_steered or bans.find(held)
            avoid = (*phrases, *(bans.offences(held) if any("*" in phrase for phrase in phrases) else ()))
        drafts: dict[Passage, Draft] = {}
        leaks: list[tuple[Written, str]] = []
        waiting = list(dict.fromkeys(passages))
        for attempt in range(1 + self._config.constraints.retries):
            outputs = yield from self._write(waiting, Request("", self._task, avoid, tuple(leaks)))
            if any(answer.stop == "too long" for answer in outputs.values()):
                raise InputError(
                    f"{self._prepared.document.id}: a passage overflows the window. Lower `passages.tokens`."
                )
            self.retried += len(outputs) if attempt else 0
            with self._clock.stage("merge"):
                reviewed = self._reviewer.review(outputs)
            for draft in reviewed:
                drafts[draft.passage] = max(draft, drafts.get(draft.passage, draft), key=_usable_words)
                leaks += [(outputs[draft.passage], offence) for offence in draft.offences]
            waiting = [draft.passage for draft in reviewed if draft.offences]
        done = [drafts[passage] for passage in dict.fromkeys(passages) if passage in drafts]
        self.drafts += done
        return [candidate for draft in done for candidate in draft.candidates]

    def _write(self, passages: list[Passage], shared: Request) -> Work[dict[Passage, Written]]:
        """The answers for all of `passages` or, under a deadline, for the best that fit the time."""
        until = self._clock.generate_until()
        if is_timed := bool(passages) and until < math.inf:
            passages = sorted(passages, key=self.score, reverse=True)
        requests = [replace(shared, passage=passage.text, until=until) for passage in passages]
        if is_timed:
            del requests[self._writer.affordable(requests, until - time.perf_counter()) :]
            self.cut_by_deadline |= len(requests) < len(passages)
        if not requests:
            return {}
        answers = yield requests
        self._clock.add("tokenize", sum(answer.tokenizing for answer in answers))
        self._clock.add("generate", sum(answer.seconds for answer in answers))
        self.cut_by_deadline |= time.perf_counter() >= until
        self.encoded += sum(answer.tokens_read for answer in answers)
        self.generated += sum(answer.tokens_written for answer in answers)
        return dict(zip(passages, answers, strict=False))


def _usable_words(draft: Draft) -> int:
    return sum(one.words for one in draft.candidates if one.generated)
