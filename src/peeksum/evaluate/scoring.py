"""Every measure of one summary."""

from collections.abc import Sequence

from peeksum.evaluate import metrics
from peeksum.evaluate.data import Item
from peeksum.evaluate.journal import Record
from peeksum.language import ENGLISH
from peeksum.models.auxiliary import AuxiliaryModel
from peeksum.reading import Document
from peeksum.results.summary import Failure, Summary
from peeksum.summarize.checker import Checker
from peeksum.summarize.checks.bans import Bans
from peeksum.summarize.checks.words import SourceWords, figures


def scored(outcome: Summary | Failure, item: Item, bans: Sequence[str], entailment: AuxiliaryModel | None) -> Record:
    """The outcome's JSON form with its scores, and all that is needed to compute ROUGE again.

    A failure scores 0. Left out instead, it would reward a strategy for failing on hard documents.
    """
    references = [metrics.sentence_per_line(reference) for reference in item.references]
    scores = dict.fromkeys([*(metrics.ROUGE if references else ()), "supported"], 0.0)
    record = outcome.to_dict()
    if isinstance(outcome, Summary):
        if references:
            scores |= metrics.rouge(outcome.text, [sentence.text for sentence in outcome.sentences], references)
            scores |= _figures_kept(outcome, item.references)
        scores["supported"], warnings = _supported(outcome, item.document, entailment)
        scores |= _wording(outcome, item.document.text, bans)
        record["warnings"] = list(dict.fromkeys([*outcome.warnings, *warnings]))
    tokenizer = metrics.tokenizer_for(references)
    return record | {
        "document_words": len(item.document.text.split()),
        "references": references,
        "scores": scores,
        "tokenizer": tokenizer,
        "signature": metrics.signature([tokenizer]),
    }


def _supported(summary: Summary, document: Document, entailment: AuxiliaryModel | None) -> tuple[float, list[str]]:
    """The per cent of sentences that `check` passes, and its warnings. The source's own need no model to pass."""
    written = [sentence.text for sentence in summary.sentences if sentence.origin == "generated"]
    if not written:
        return 100.0, []
    checker = Checker([document], entailment)
    failed = sum(not sentence.supported for sentence in checker.check(written))
    return 100 * (1 - failed / len(summary.sentences)), checker.warnings


def _figures_kept(summary: Summary, references: Sequence[str]) -> dict[str, float]:
    """Against the reference that is best for it. Nothing, if no reference has a figure."""
    kept = figures(summary.text)
    shares = [len(wanted & kept) / len(wanted) for wanted in map(figures, references) if wanted]
    return {"figures_kept": max(shares)} if shares else {}


def _wording(summary: Summary, document: str, bans: Sequence[str]) -> dict[str, float]:
    written, original, source = metrics.words(summary.text), metrics.words(document), SourceWords(document, ENGLISH)
    lengths = [(len(sentence.text.split()), sentence.origin) for sentence in summary.sentences]
    generated = sum(length for length, origin in lengths if origin == "generated")
    return {
        "words": len(summary.text.split()),
        "generated_share": generated / max(sum(length for length, _ in lengths), 1),
        "copied_share": 1 - metrics.novel_share(written, original, 3),
        "novel_unigrams": metrics.novel_share(written, original, 1),
        "novel_bigrams": metrics.novel_share(written, original, 2),
        "repeated_trigrams": metrics.repeated_share(written, 3),
        "unsupported": sum(len(source.unsupported(sentence.text)) for sentence in summary.sentences),
        "ban_violations": len(Bans(bans).find(summary.text)),
    }
