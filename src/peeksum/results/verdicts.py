"""What `check` returns."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from peeksum.results.outline import clock_time
from peeksum.results.summary import FORMAT


@dataclass(frozen=True)
class Quote:
    """`Document.text[start:end]` of the source whose id is `document`."""

    text: str
    document: str
    start: int
    end: int
    page: int | None
    heading: str | None
    speaker: str | None
    time: float | None  # seconds into a recording


@dataclass(frozen=True)
class CheckedSentence:
    """A summary's sentence with its verdict. `start`, `end`, `document` and `page` are those of its best evidence."""

    text: str
    supported: bool
    support: float  # from 0 to 1; below 0.5 if it is not supported
    reason: str | None  # why it is not
    start: int
    end: int
    document: str
    page: int | None
    evidence: tuple[Quote, ...]  # all that it was checked against, the best first

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        return {"format": FORMAT, **asdict(self), "evidence": [asdict(quote) for quote in self.evidence]}


def as_text(sentences: Sequence[CheckedSentence]) -> str:
    """Each verdict with its evidence, and a count."""
    parts = []
    for number, sentence in enumerate(sentences, 1):
        verdict = "Supported" if sentence.supported else "NOT SUPPORTED"
        reason = f": {sentence.reason}" if sentence.reason else ""
        score = int(100 * sentence.support) / 100  # rounding up could show 0.50 beside "not supported"
        quotes = [f"   {_place(quote)}: {' '.join(quote.text.split())}" for quote in sentence.evidence]
        parts.append("\n".join([f"{number}. {sentence.text}", f"   {verdict} ({score:.2f}){reason}", *quotes]))
    return "\n\n".join([*parts, f"Supported: {sum(one.supported for one in sentences)} of {len(sentences)}."])


def _place(quote: Quote) -> str:
    time = None if quote.time is None else f"at {clock_time(quote.time)}"
    parts = [quote.document, f"page {quote.page}" if quote.page else None, time, quote.speaker]
    return f"[{' '.join(', '.join(filter(None, parts)).split())}]"
