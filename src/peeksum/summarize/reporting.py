"""Writing up a document's result: its sentences, its counts, and what the user should be warned of."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from peeksum.chunking.peek2 import pretokenize
from peeksum.language import Language
from peeksum.language.words import count_words
from peeksum.reading.document import Document
from peeksum.results.outline import said_by
from peeksum.results.summary import PassageReport, Summary, SummarySection, SummarySentence
from peeksum.selection.choice import Budget, Candidate
from peeksum.selection.prose import Sentence
from peeksum.summarize import merge
from peeksum.summarize.checks.bans import Bans
from peeksum.summarize.clock import Clock
from peeksum.summarize.drafting import Drafter
from peeksum.summarize.prepared import PreparedDocument
from peeksum.summarize.schema import SectionSettings
from peeksum.summarize.writers.protocol import Writer


@dataclass(frozen=True)
class Part:
    """A summary, or one of its sections, once its sentences are chosen."""

    prepared: PreparedDocument
    chosen: list[Candidate]
    written: list[Candidate]
    writer: Writer | None
    drafter: Drafter | None
    warnings: list[str]

    @property
    def replaced(self) -> int:
        """How many source sentences stand in for what the model wrote."""
        stand_ins = {one.first for one in self.written if not one.generated}
        return sum(not one.generated and one.first in stand_ins for one in self.chosen)


def is_short(document: Document, sentences: Sequence[Sentence], budget: Budget) -> bool:
    """Whether the whole text is within the budget already."""
    if budget.sentences:
        return len(sentences) <= budget.sentences and all(block.kind == "prose" for block in document.blocks)
    return count_words(document.text) <= budget.words


def unchanged(document: Document, language: Language, clock: Clock, warnings: Sequence[str], found: bool) -> Summary:
    """A short text as its own summary."""
    sentences = []
    for block in document.blocks:
        for place, (start, end) in enumerate(language.sentence_spans(document.wording, block.start, block.end)):
            label = f"{block.speaker}: " if block.speaker and not place else ""
            text = label + " ".join(document.wording[start:end].split())
            sentences.append(SummarySentence.citing(document, text, start, end, "extracted"))
    return Summary(
        id=document.id,
        text=" ".join(sentence.text for sentence in sentences) if document.blanked else document.text.strip(),
        sentences=sentences,
        model=None,
        engine=None,
        tokens={"document": len(pretokenize(document.text)), "encoded": 0, "generated": 0},
        seconds=clock.seconds(),
        checks={"rejected": 0, "replaced": 0, "retried": 0},
        warnings=[*document.warnings, *warnings, *([] if found else [not_found(is_empty=False)])],
        found=found,
        language=language.code,
    )


def summary(parts: Sequence[Part], order: Sequence[SectionSettings], found: bool, tokens: int, clock: Clock) -> Summary:
    """The result for the `parts`, which are the whole summary or the sections in `order`."""
    parts = sorted(parts, key=lambda part: order.index(part.prepared.section) if part.prepared.section else 0)
    first, drafters = parts[0].prepared, [part.drafter for part in parts if part.drafter]
    writer = next((part.writer for part in parts if part.writer), None)
    with clock.stage("merge"):
        own = [merge.assemble(part.prepared, part.chosen or merge.opening_words(part.prepared)) for part in parts]
        sections = [
            SummarySection(first.bans.masked(section.title), section.style, None if sentences else _absence(part))
            for part, sentences in zip(parts, own, strict=True)
            if (section := part.prepared.section)
        ]
        sentences = list(chain.from_iterable(own))
        checks = {
            "rejected": sum(len(draft.rejected) for drafter in drafters for draft in drafter.drafts),
            "replaced": sum(part.replaced for part in parts),
            "retried": sum(drafter.retried for drafter in drafters),
        }
        notes = [warning for part in parts for warning in part.warnings]
        notes += _notes(parts, sentences, found) + (writer.take_warnings() if writer else [])
    plain = (" " if first.document.has_prose else "\n").join(sentence.text for sentence in sentences)
    return Summary(
        id=first.document.id,
        text="\n\n".join(map(partial(_section_text, bans=first.bans), sections, own)) if sections else plain,
        sentences=sentences,
        model=writer.name if writer else None,
        engine=writer.engine_name if writer else None,
        tokens={
            "document": tokens,
            "encoded": sum(drafter.encoded for drafter in drafters),
            "generated": sum(drafter.generated for drafter in drafters),
        },
        seconds=clock.seconds(),
        checks=checks,
        warnings=list(dict.fromkeys([*first.document.warnings, *first.bans.warnings, *notes])),
        passages=[report for part in parts for report in _passages(part.prepared, part.chosen, part.drafter)],
        found=found,
        language=first.language.code,
        sections=sections,
    )


def _section_text(section: SummarySection, sentences: Sequence[SummarySentence], bans: Bans) -> str:
    """A section in plain text. An item from a transcript has its speaker and time."""
    if section.style == "paragraph":
        return f"{section.title}\n{' '.join(one.text for one in sentences) or section.note}"
    cited = [(one.text, bans.masked(said_by(one.text, one.speaker, one.time))) for one in sentences]
    items = "\n".join(f"- {text} ({who})" if who else f"- {text}" for text, who in cited)
    return f"{section.title}\n{items or section.note}"


def not_found(is_empty: bool) -> str:
    """The warning for a query that has no answer."""
    outcome = "the summary is empty" if is_empty else "this is a general summary"
    return f"No answer to the query was found in the source, so {outcome}. Try the words that the source would use."


def _absence(part: Part) -> str:
    prepared = part.prepared
    is_crowded_out = prepared.found and (not prepared.scope or (prepared.readable and not part.drafter))
    is_crowded_out = is_crowded_out and all(
        prepared.budget.size([one]) > prepared.budget.ceiling for one in prepared.readable.values()
    )
    return prepared.bans.masked("The budget left no room for this." if is_crowded_out else "Nothing was found.")


def _notes(parts: Sequence[Part], sentences: Sequence[SummarySentence], found: bool) -> list[str]:
    prepared, chosen = parts[0].prepared, [one for part in parts for one in part.chosen]
    drafters = [part.drafter for part in parts if part.drafter]
    notes = [] if found else [not_found(is_empty=not sentences)]
    if prepared.section or not prepared.scope:
        pass  # an empty section explains itself
    elif not sentences:
        return [*notes, "Nothing is left: every sentence holds a banned word or phrase. Ban less."]
    elif not chosen:
        notes.append("No whole sentence fits the budget, so the best one was cut. Ask for more words.")
    elif len(prepared.permitted) < len(prepared.scope) and prepared.budget.size(chosen) < prepared.budget.target / 2:
        notes.append("Sentences that hold a banned word or phrase were left out, and the summary is short.")
    if not prepared.section and (best := prepared.readable.get(next(iter(prepared.answers), -1))):
        is_left_out = chosen and not any(one.first <= best.first <= one.last for one in chosen)
        if is_left_out and prepared.budget.size([best]) > prepared.budget.limit:
            notes.append(f"The likeliest answer to the query has {best.words} words. Ask for more to see it.")
    generated = sum(one.words for one in chosen if one.generated)
    answer = sum(one.words for one in chosen if not one.generated and one.first in prepared.answers)
    if any(drafter.cut_by_deadline for drafter in drafters):
        part = "part of the summary is" if generated else "the model wrote nothing and the summary is"
        notes.append(f"To keep the deadline, {part} extracted from the source. Allow more time for more to be written.")
    elif drafters and not prepared.section and generated < (sum(one.words for one in chosen) - answer) / 2:
        notes.append(
            "Most of the summary is source sentences: what the model wrote was too little, or failed the checks and "
            "was replaced. See --explain, or try another model."
        )
    return notes


def _passages(prepared: PreparedDocument, chosen: Sequence[Candidate], drafter: Drafter | None) -> list[PassageReport]:
    sentences = prepared.sentences
    if drafter is None:
        return [
            PassageReport(one.text, sentences[one.first].start, sentences[one.last].end, one.score, "")
            for one in chosen
        ]
    return [
        PassageReport(
            draft.passage.text,
            sentences[draft.passage.sources[0]].start,
            sentences[draft.passage.sources[-1]].end,
            drafter.score(draft.passage),
            draft.output,
            tuple(draft.rejected),
        )
        for draft in drafter.drafts
    ]
