"""What a pipeline returns."""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from peeksum.reading.document import Document
from peeksum.results import saving
from peeksum.results.outline import Row as Row

FORMAT = 1
Origin = Literal["generated", "extracted"]


@dataclass(frozen=True)
class SummarySentence:
    """A sentence, and the stretch of `Document.text` that best supports it."""

    text: str
    start: int
    end: int
    page: int | None
    heading: str | None
    origin: Origin
    document: str | None = None  # its source's id
    speaker: str | None = None
    time: float | None = None  # seconds into a recording
    section: str | None = None  # the title of its section of the summary
    support: float | None = None  # from 0 to 1

    @classmethod
    def citing(
        cls, document: Document, text: str, start: int, end: int, origin: Origin, support: float | None = None
    ) -> "SummarySentence":
        """A sentence that draws on `document.text[start:end]`. The source's own words have its full support."""
        page, heading = document.page_at(start), document.heading_at(start)
        speaker, time = document.speaker_at(start), document.time_at(start)
        support = 1.0 if origin == "extracted" else support
        return cls(text, start, end, page, heading, origin, document.id, speaker, time, support=support)


@dataclass(frozen=True)
class SummarySection:
    """A titled part of a summary. Its sentences are those whose `section` is its title."""

    title: str
    style: Literal["paragraph", "bullets"]
    note: str | None = None  # why it is empty, if it is


@dataclass(frozen=True)
class Source:
    """What became of one document of a combination."""

    id: str
    used: bool
    status: Literal["used", "duplicate", "unreadable", "unused"]
    reason: str | None = None  # why it was not used


@dataclass(frozen=True)
class PassageReport:
    """What the model read, where it came from, how it scored, and what the model wrote."""

    text: str
    start: int
    end: int
    score: float
    output: str
    rejected: tuple[str, ...] = ()  # a line for each sentence that failed a check, with the reason


@dataclass(frozen=True)
class Summary:
    """One document's summary. `model` and `engine` are None when the pipeline has no model or did not need it."""

    id: str
    text: str
    sentences: list[SummarySentence]
    model: str | None
    engine: str | None
    tokens: dict[str, int]  # document, encoded, generated
    seconds: dict[str, float]  # read, count, select, tokenize, generate, merge, total
    checks: dict[str, int]  # rejected, replaced, retried
    warnings: list[str]
    passages: list[PassageReport] = field(default_factory=list, repr=False)
    found: bool = True  # False if the source does not answer the query
    language: str | None = None
    sections: list[SummarySection] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)  # of a combination
    shown: Row = field(default_factory=dict, repr=False, compare=False)  # what `render` and `save` use

    def render(self, format: str = "markdown") -> str:
        """The summary as `text`, or with its sources and warnings as `markdown` or `html`."""
        return saving.render([self.to_dict() | self.shown], format)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .md, .html or .docx file. It replaces only a file that peeksum wrote, and nobody has edited."""
        inputs = [self.id, *(source.id for source in self.sources)]
        saving.save([self.to_dict() | self.shown], Path(path), inputs)

    def to_dict(self, *, explain: bool = False) -> dict[str, Any]:
        """The JSON form. With `explain` it has `passages`, which quote the document."""
        result = {
            "format": FORMAT,
            "id": self.id,
            "summary": self.text,
            "model": self.model,
            "engine": self.engine,
            "sentences": [asdict(sentence) for sentence in self.sentences],
            "tokens": dict(self.tokens),
            "seconds": {stage: round(seconds, 5) for stage, seconds in self.seconds.items()},
            "checks": dict(self.checks),
            "warnings": list(self.warnings),
            "found": self.found,
            "language": self.language,
        }
        if self.sections:
            result["sections"] = [asdict(section) for section in self.sections]
        if self.sources:
            result["sources"] = [asdict(source) for source in self.sources]
        if explain:
            result["passages"] = [asdict(passage) | {"rejected": list(passage.rejected)} for passage in self.passages]
        return result


@dataclass(frozen=True)
class Failure:
    """A document that could not be read or summarized."""

    id: str
    error: str

    def to_dict(self, *, explain: bool = False) -> dict[str, Any]:
        """The JSON form."""
        return {"format": FORMAT, "id": self.id, "error": self.error}
