"""A summary as a reader is shown it: each sentence with its source passage, and banned phrases masked throughout."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

from peeksum.reading.document import Document
from peeksum.results.summary import Summary, SummarySentence

Mask = Callable[[str], str]
_AROUND = 300  # characters on each side of the evidence
_STARTS = re.compile(r"(?<=[.!?。\n])\s*(?=\S)")


def as_shown(summary: Summary, documents: Sequence[Document], query: str | None, mask: Mask) -> Summary:
    """The summary with its `shown` filled in. `documents` has the source of each sentence."""

    def masked(values: dict[str, object], *keys: str) -> dict[str, object]:
        return values | {key: mask(text) for key in keys if isinstance(text := values[key], str)}

    shown = {
        "id": mask(summary.id),
        "query": query and mask(query),
        "warnings": list(map(mask, summary.warnings)),
        "sources": [masked(asdict(source), "id", "reason") for source in summary.sources],
        "sentences": [
            masked(vars(sentence), "document", "heading", "speaker", "section") | _passage(sentence, document, mask)
            for sentence, document in zip(summary.sentences, documents, strict=True)
        ],
    }
    passages = [
        replace(one, text=mask(one.text), output=mask(one.output), rejected=tuple(map(mask, one.rejected)))
        for one in summary.passages
    ]
    return replace(summary, shown=shown, passages=passages)


def _passage(sentence: SummarySentence, document: Document, mask: Mask) -> dict[str, str]:
    """The evidence, and the whole sentences around it."""
    text, start, end = document.wording, sentence.start, sentence.end
    before, after = text[max(start - _AROUND, 0) : start], text[end : end + _AROUND]
    if start > _AROUND:
        before = before[found.end() :] if (found := _STARTS.search(before)) else ""
    if end + _AROUND < len(text):
        after = after[: max((found.start() for found in _STARTS.finditer(after)), default=0)]
    before, quote, after = mask(before), mask(text[start:end]), mask(after)
    if mask(whole := before + quote + after) != whole:  # a phrase runs over the edge of the evidence
        before = after = ""
    return {"before": before, "quote": quote, "after": after}
