"""Many documents through one pipeline, as a stream of JSON rows."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from peeksum.errors import ConfigError
from peeksum.reading import Columns, Document, Unreadable, read_all
from peeksum.results.saving import FORMATS
from peeksum.results.summary import Row, Summary
from peeksum.storage import digest
from peeksum.summarize.batch.resume import ResultFile, RunKeys
from peeksum.summarize.batch.rows import Detail, local_rows
from peeksum.summarize.pipeline import Pipeline
from peeksum.summarize.record import Record


def read_documents(
    inputs: Sequence[str], columns: Columns, query: str | None, output: os.stat_result | None, **options: str | None
) -> Iterator[Document | Unreadable]:
    """The documents of `inputs`, with `query` where they have none, leaving out the file that results go to.

    The `options` are those of `read_all`.
    """
    if output and columns.document.lower() == "summary":  # results would pass for documents, without end
        for path in chain.from_iterable(Path(name).glob("**/*.*") for name in inputs):
            if _is_same(path, output):
                raise ConfigError(f"{path}: the results would be read back as input. Write them to another folder.")
    for document in read_all(inputs, columns, None, **options):
        if isinstance(document, Document):
            if output and _is_earlier_output(document.id, output):
                continue
            yield replace(document, query=document.query or query)
        elif not (output and document.file and _is_same(Path(document.file), output)):
            # Met in an input folder, the results are a collection of bad rows, and each error row would add another.
            yield document


def combine_files(
    pipeline: Pipeline,
    inputs: Sequence[str],
    columns: Columns,
    query: str | None,
    output: os.stat_result | None,
    encoding: str | None,
) -> Summary:
    """One summary of files and folders. Unlike `Pipeline.combine`, it need not read the files that it has seen."""
    from peeksum.summarize.combining.entries import from_files

    entries = from_files(inputs, columns, encoding, pipeline.config.language, pipeline.config.cache, output)
    return pipeline._combine(entries, replace(pipeline._usual, query=query))


def run_keys(pipeline: Pipeline, columns: Columns, query: str | None, detail: Detail) -> RunKeys:
    """Digests of everything that two runs must share if their results are to go in one file."""
    names = [name.lower() for name in (columns.id, columns.document, columns.query)]
    options = [names, query, {"explain": detail.explain, "cite": detail.cite}]
    record = Record(pipeline.config)
    return RunKeys(digest(record.key, options)[:20], record.format1_key(options))


def summarize_all(
    pipeline: Pipeline,
    documents: Iterable[Document | Unreadable],
    detail: Detail,
    results: ResultFile | None = None,
    ray: str | None = None,
) -> Iterator[Row]:
    """A row for each document that `results` lacks, in order, each saved before it is yielded."""
    if results:
        documents = results.pending(documents)
    if ray:
        from peeksum.summarize.batch.ray import rows_on_ray

        rows = rows_on_ray(pipeline.config, documents, detail, ray)
    else:
        rows = local_rows(pipeline, documents, detail)
    for row in rows:
        if results:
            results.append(row)
        yield row
    if results:
        results.finish()


def _is_earlier_output(id: str, output: os.stat_result) -> bool:
    """Whether a document is only what an earlier run left in the place of this one's output."""
    return Path(id).suffix.lower() in FORMATS and _is_same(Path(id), output)


def _is_same(path: Path, file: os.stat_result) -> bool:
    try:
        return os.path.samestat(path.stat(), file)
    except (OSError, ValueError):
        return False
