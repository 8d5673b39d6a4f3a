"""Documents to JSON rows, in this process."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from peeksum.reading import Document, Unreadable
from peeksum.results.summary import Failure, Row, Summary
from peeksum.summarize.pipeline import Pipeline


@dataclass(frozen=True)
class Detail:
    """What a row holds besides the summary. All quote the document."""

    explain: bool = False  # `passages`
    cite: bool = False  # a `quote` for each sentence
    shown: bool = False  # the row is for a reader: see `results.shown`


def local_rows(pipeline: Pipeline, documents: Iterable[Document | Unreadable], detail: Detail) -> Iterator[Row]:
    """A row for each document, made in this process."""
    return (as_row(result, detail) for result in pipeline.map(documents, keep_going=True))


def as_row(result: Summary | Failure, detail: Detail) -> Row:
    row = result.to_dict(explain=detail.explain)
    if isinstance(result, Failure):
        return row
    if detail.shown:
        return row | result.shown
    for sentence, shown in zip(row["sentences"], result.shown["sentences"], strict=True) if detail.cite else ():
        sentence["quote"] = shown["quote"]
    return row
