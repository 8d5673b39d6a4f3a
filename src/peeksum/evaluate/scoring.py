"""Every measure of one summary."""

from collections.abc import Sequence

from peeksum.evaluate import metrics
from peeksum.evaluate.data import Item
from peeksum.evaluate.journal import Record
from peeksum.language import ENGLISH
from peeksum.results.summary import Failure, Summary
from peeksum.summarize.checks.bans import Bans
from peeksum.summarize.checks.words import SourceWords


def scored(outcome: Summary | Failure, item: Item, bans: Sequence[str]) -> Record:
    """The outcome's JSON form with its scores, and all that is needed to compute ROUGE again.

    A failure scores 0. Left out instead, it would reward a strategy for failing on hard documents.
    """
    references = [metrics.sentence_per_line(reference) for reference in item.references]
    scores = dict.fromkeys(metrics.ROUGE, 0.0)
    if isinstance(outcome, Summary):
        sentences = [sentence.text for sentence in outcome.sentences]
        scores = metrics.rouge(outcome.text, sentences, references) | _wording(outcome, item.document.text, bans)
    tokenizer = metrics.tokenizer_for(references)
    return outcome.to_dict() | {
        "document_words": len(item.document.text.split()),
        "references": references,
        "scores": scores,
        "tokenizer": tokenizer,
        "signature": metrics.signature([tokenizer]),
    }


def _wording(summary: Summary, document: str, bans: Sequence[str]) -> dict[str, float]:
    written, original, source = metrics.words(summary.text), metrics.words(document), SourceWords(document, ENGLISH)
    lengths = [(len(sentence.text.split()), sentence.origin) for sentence in summary.sentences]
    generated = sum(length for length, origin in lengths if origin == "generated")
    return {
        "words": len(summary.text.split()),
        "generated_share": generated / max(sum(length for length, _ in lengths), 1),
        "novel_unigrams": metrics.novel_share(written, original, 1),
        "novel_bigrams": metrics.novel_share(written, original, 2),
        "repeated_trigrams": metrics.repeated_share(written, 3),
        "unsupported": sum(len(source.unsupported(sentence.text)) for sentence in summary.sentences),
        "ban_violations": len(Bans(bans).find(summary.text)),
    }
