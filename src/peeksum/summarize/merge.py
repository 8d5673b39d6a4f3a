"""Assembling a summary of the length asked for: whole sentences, no repeats, in document order."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise

from peeksum.language.words import count_words
from peeksum.results.summary import Origin, SummarySentence
from peeksum.selection.choice import FILLED, OBJECTIVES, Candidate, Choice, source_candidates
from peeksum.summarize.prepared import PreparedDocument

_FULL = 0.98
LONG_ENOUGH = 0.83  # of the budget: below this, a summary is made up with more
RIVALS = 0.15  # of the budget


def choose(prepared: PreparedDocument, written: Sequence[Candidate], method: str, *, fill: bool) -> list[Candidate]:
    """The summary's sentences: what the model wrote first and then, to `fill` the budget, the source's own."""
    budget = prepared.budget
    if not prepared.scope:
        return []
    if not prepared.document.has_prose:
        rows = source_candidates(prepared.sentences, prepared.relevance, prepared.permitted)
        return rows[: bisect_right(list(accumulate(budget.size([row]) for row in rows)), budget.target)]

    choice = Choice(OBJECTIVES[method](prepared.relevance), seam_check(prepared))
    own = [one for one in written if one.generated]
    stand_ins = [one for one in written if not one.generated]  # in place of failed sentences
    readable = list(prepared.readable.values())
    full, filled = (1.0, 1.0) if budget.sentences else (_FULL, FILLED)
    choice.avoid(prepared.said)
    answers = [prepared.readable[index] for index in prepared.answers if index in prepared.readable]
    if prepared.section:
        choice.open_with([*sorted(own, key=lambda one: -one.score), *(answers if fill else ())], budget)
    elif fill:  # the model may have shortened the very answer away
        choice.open_with(answers, budget)
        if prepared.unrelated and not written:  # the runners-up repeat the question's words, and are none the worse
            for answer in answers:
                choice.fill([answer], budget)
    if method == "concatenate":
        choice.fill(ranked_in_order(written), budget, full)
    elif fill and budget.size(own) >= budget.target:
        # The model drops clauses, and whole sentences. Where one mattered, the source's own wording may win a place.
        rivals = RIVALS + min(budget.size(stand_ins) / budget.target, RIVALS)
        choice.fill([*own, *readable], budget, full, most_extracted=rivals)
    else:
        choice.fill(written, budget, full, most_extracted=2 * RIVALS if fill else math.inf)
    if not choice.taken and not fill:  # a lone "He said..." is still what the model wrote
        choice.fill(written, budget, full, strict=False)
    if fill or not choice.taken:
        if budget.sentences or budget.size(choice.taken) < LONG_ENOUGH * budget.target:
            choice.fill(stand_ins, budget, full)
            choice.fill([one for one in readable if one.first not in prepared.unrelated], budget, full)
            if prepared.unrelated:
                filled = filled if budget.sentences else LONG_ENOUGH
                choice.fill(readable, budget, filled)
            choice.fill(readable, budget, filled, strict=False)
        if not prepared.section and (budget.sentences or budget.size(choice.taken) < LONG_ENOUGH * budget.target):
            scraps = [index for index in prepared.permitted if index not in prepared.readable]
            choice.fill(source_candidates(prepared.sentences, prepared.relevance, scraps), budget, filled, strict=False)
    return choice.in_order()


def opening_words(prepared: PreparedDocument) -> list[Candidate]:
    """The best sentence cut to the budget, for when no whole one fits."""
    pool = list(prepared.readable.values()) or source_candidates(
        prepared.sentences, prepared.relevance, prepared.permitted
    )
    if not pool or prepared.section:
        return []
    best = max(pool, key=lambda one: one.score)
    text = best.text
    while count_words(text + "…") > prepared.budget.words and text:
        text = text.rpartition(" ")[0] or text[:-1]
    return [replace(best, body=text.rstrip(",;:") + "…", speaker=None)]


def assemble(prepared: PreparedDocument, chosen: Sequence[Candidate]) -> list[SummarySentence]:
    """The sentences as they are printed, each with its place in the document."""
    document, sentences = prepared.document, prepared.sentences
    result: list[SummarySentence] = []
    before = None
    for one in chosen:
        follows = before is not None and (
            one.previous is before or (not one.generated and before.last == one.first - 1)
        )
        text = one.text if follows else one.standalone
        # The last check is on the very text that the user gets, however short the sentences that a phrase spans.
        if prepared.bans and prepared.bans.find(" ".join([*(earlier.text for earlier in result[-8:]), text])):
            continue
        start, end = sentences[one.first].start, sentences[one.last].end
        origin: Origin = "generated" if one.generated else "extracted"
        sentence = SummarySentence.citing(document, text, start, end, origin, one.support)
        result.append(replace(sentence, section=prepared.section.title if prepared.section else None))
        before = one
    return result


def seam_check(prepared: PreparedDocument) -> Callable[[list[Candidate]], bool] | None:
    """A test that no banned phrase forms where two sentences meet, if there are bans."""

    @cache
    def may_meet(one: Candidate, other: Candidate) -> bool:
        return not any(_seam_is_banned(prepared, one.text, text) for text in {other.text, other.standalone})

    return (lambda chosen: all(may_meet(*pair) for pair in pairwise(chosen))) if prepared.bans else None


def _seam_is_banned(prepared: PreparedDocument, one: str, other: str) -> bool:
    """A reader sees a phrase across a full stop too."""
    bare = re.sub(r"\W+$", "", one) + " " + re.sub(r"^\W+", "", other)
    return bool(prepared.bans.find(f"{one} {other}") or prepared.bans.find(bare))


def ranked_in_order(candidates: Sequence[Candidate], *, keep_scores: bool = False) -> list[Candidate]:
    """The candidates with their places and, unless they `keep_scores`, scores that fall in that order."""
    ranked: dict[Candidate | None, Candidate] = {}
    for place, one in enumerate(candidates):
        score = one.score if keep_scores else 1 / (1 + place)
        ranked[one] = replace(one, score=score, previous=ranked.get(one.previous), place=place)
    return list(ranked.values())
