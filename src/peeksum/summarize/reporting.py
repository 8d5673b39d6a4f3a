"""Writing up a document's result: its sentences, its counts, and what the user should be warned of."""

from collections.abc import Sequence

from peeksum.chunking.peek2 import pretokenize
from peeksum.language import Language
from peeksum.language.words import count_words
from peeksum.reading.document import Document
from peeksum.results.summary import PassageReport, Summary, SummarySentence
from peeksum.selection.choice import Budget, Candidate
from peeksum.selection.prose import Sentence
from peeksum.summarize import merge
from peeksum.summarize.clock import Clock
from peeksum.summarize.drafting import Drafter
from peeksum.summarize.prepared import PreparedDocument
from peeksum.summarize.writers.protocol import Writer


def is_short(document: Document, sentences: Sequence[Sentence], budget: Budget) -> bool:
    """Whether the whole text is within the budget already."""
    if budget.sentences:
        return len(sentences) <= budget.sentences and all(block.kind == "prose" for block in document.blocks)
    return count_words(document.text) <= budget.words


def unchanged(document: Document, language: Language, clock: Clock, warnings: Sequence[str]) -> Summary:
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
        warnings=[*document.warnings, *warnings],
        language=language.code,
    )


def summary(
    prepared: PreparedDocument,
    chosen: Sequence[Candidate],
    written: Sequence[Candidate],
    writer: Writer | None,
    drafter: Drafter | None,
    document_tokens: int,
    clock: Clock,
    warnings: Sequence[str],
) -> Summary:
    """The result for the `chosen` sentences."""
    with clock.stage("merge"):
        sentences = merge.assemble(prepared, chosen or merge.opening_words(prepared))
        stand_ins = {one.first for one in written if not one.generated}
        checks = {
            "rejected": sum(len(draft.rejected) for draft in drafter.drafts) if drafter else 0,
            "replaced": sum(not one.generated and one.first in stand_ins for one in chosen),
            "retried": drafter.retried if drafter else 0,
        }
        notes = _notes(prepared, chosen, sentences, drafter) + (writer.take_warnings() if writer else [])
    return Summary(
        id=prepared.document.id,
        text=(" " if prepared.document.has_prose else "\n").join(sentence.text for sentence in sentences),
        sentences=sentences,
        model=writer.name if writer else None,
        engine=writer.engine_name if writer else None,
        tokens={
            "document": document_tokens,
            "encoded": drafter.encoded if drafter else 0,
            "generated": drafter.generated if drafter else 0,
        },
        seconds=clock.seconds(),
        checks=checks,
        warnings=[*prepared.document.warnings, *prepared.bans.warnings, *warnings, *notes],
        passages=_passages(prepared, chosen, drafter),
        language=prepared.language.code,
    )


def _notes(
    prepared: PreparedDocument,
    chosen: Sequence[Candidate],
    sentences: Sequence[SummarySentence],
    drafter: Drafter | None,
) -> list[str]:
    notes = []
    query = prepared.document.query
    if query and not prepared.language.content_stems(query) & set(prepared.relevance.terms.stems):
        notes.append("No word of the query is in the document, so this is a general summary. Try other words.")
    if not sentences:
        return [*notes, "Nothing is left: every sentence holds a banned word or phrase. Ban less."]
    if not chosen:
        notes.append("No whole sentence fits the budget, so the best one was cut. Ask for more words.")
    elif (
        len(prepared.permitted) < len(prepared.sentences) and prepared.budget.size(chosen) < prepared.budget.target / 2
    ):
        notes.append("Sentences that hold a banned word or phrase were left out, and the summary is short.")
    generated = sum(one.words for one in chosen if one.generated)
    if drafter and drafter.cut_by_deadline:
        part = "part of the summary is" if generated else "the model wrote nothing and the summary is"
        notes.append(f"To keep the deadline, {part} extracted from the source. Allow more time for more to be written.")
    elif drafter and chosen and generated < sum(one.words for one in chosen) / 2:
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
