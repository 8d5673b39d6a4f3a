"""Documents to JSON rows, in this process."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from peeksum.reading import Document, Unreadable
from peeksum.results.summary import Row
from peeksum.summarize.pipeline import Pipeline


@dataclass(frozen=True)
class Detail:
    """What a row holds besides the summary. Both quote the document."""

    explain: bool = False  # `passages`
    cite: bool = False  # a `quote` for each sentence


def local_rows(pipeline: Pipeline, documents: Iterable[Document | Unreadable], detail: Detail) -> Iterator[Row]:
    """A row for each document, made in this process."""
    in_flight: deque[Document | Unreadable] = deque()

    def noted() -> Iterator[Document | Unreadable]:
        for document in documents:
            in_flight.append(document)
            yield document

    for result in pipeline.map(noted(), keep_going=True):
        document, row = in_flight.popleft(), result.to_dict(explain=detail.explain)
        if detail.cite and isinstance(document, Document):
            for sentence in row.get("sentences", ()):
                sentence["quote"] = document.wording[sentence["start"] : sentence["end"]]
        yield row
