"""Where the results of `peeksum summarize` go: to the terminal, to a results file, or into a briefing."""

import json
import os
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from peeksum.cli.printer import Printer
from peeksum.cli.progress import Progress
from peeksum.cli.terminal import say, stdout_file
from peeksum.errors import ConfigError
from peeksum.reading import Columns
from peeksum.results import saving
from peeksum.results.summary import Row
from peeksum.storage import write_atomically
from peeksum.summarize.batch.resume import ResultFile, holds_results
from peeksum.summarize.batch.rows import Detail, as_row
from peeksum.summarize.batch.run import combine_files, read_documents, run_keys, summarize_all
from peeksum.summarize.checks.bans import Bans
from peeksum.summarize.pipeline import Pipeline


@dataclass(frozen=True)
class Run:
    """One command. `each` and `combined` return whether every document could be used."""

    pipeline: Pipeline
    inputs: list[str]
    columns: Columns
    query: str | None
    encoding: str | None
    output: Path | None
    as_json: bool
    explain: bool
    cite: bool

    def each(self, ray: str | None) -> bool:
        is_logged = self.output and not self._briefing
        keys = run_keys(self.pipeline, self.columns, self.query, self._detail) if is_logged else None
        results = ResultFile(self.output, keys) if self.output and keys else None
        with results or nullcontext():
            documents = read_documents(
                self.inputs, self.columns, self.query, self._written_to(), encoding=self.encoding
            )
            opening = list(islice(documents, 2))
            progress = Progress(results, len(opening) > 1, self.pipeline.config.model)
            rows = summarize_all(self.pipeline, chain(opening, documents), self._detail, results, ray)
            self._hand_over(map(progress.add, rows), several=len(opening) > 1)
        progress.finish()
        return not progress.failed

    def combined(self) -> bool:
        log = None if self._briefing else self.output
        if log and log.exists() and not (log.is_file() and (not log.stat().st_size or _holds_a_combination(log))):
            raise ConfigError(f"{log}: holds something other than a combination. Move it, or use another name.")
        summary = combine_files(self.pipeline, self.inputs, self.columns, self.query, self._written_to(), self.encoding)
        row = Progress(None, False, self.pipeline.config.model).add(as_row(summary, self._detail))
        self._hand_over([row], several=False)
        if log:
            try:
                write_atomically(Path(os.path.realpath(log)), json.dumps(row) + "\n")
            except OSError as error:
                raise ConfigError(f"{log}: cannot be written ({error.strerror}). Choose another place.") from error
        return not any(source.status == "unreadable" for source in summary.sources)

    @cached_property
    def _briefing(self) -> Path | None:
        """The output, if it is a document for a reader. Its place is checked before any work is done."""
        output = self.output
        if not output or self.as_json or output.suffix.lower() not in saving.FORMATS or holds_results(output):
            return None
        saving.check_place(output, self.inputs)
        return output

    @cached_property
    def _detail(self) -> Detail:
        is_read = bool(self._briefing) or (self.cite and not (self.as_json or self.output))
        return Detail(self.explain, self.cite, shown=is_read)

    def _written_to(self) -> os.stat_result | None:
        return (self.output.stat() if self.output.exists() else None) if self.output else stdout_file()

    def _hand_over(self, rows: Iterable[Row], several: bool) -> None:
        printer, kept = Printer(self.as_json, self._detail, several), []
        for row in rows:
            if self._briefing:
                kept.append(row)
            elif not self.output:
                printer.print(row)
        if self._briefing and any("error" not in row for row in kept):
            mask = Bans(self.pipeline.config.constraints.ban).masked
            kept = [{"id": mask(row["id"]), "error": mask(row["error"])} if "error" in row else row for row in kept]
            saving.save(kept, self._briefing, self.inputs)
            say(f"Wrote {self._briefing}.")


def _holds_a_combination(path: Path) -> bool:
    with path.open("rb") as file:
        return holds_results(path) and b'"sources": [{' in file.readline() and not file.read(1)
