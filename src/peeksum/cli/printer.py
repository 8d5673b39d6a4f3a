"""Results on stdout."""

import json
from dataclasses import dataclass

from peeksum.cli.terminal import show
from peeksum.results.summary import Row
from peeksum.results.text import as_markdown, as_text
from peeksum.summarize.batch.rows import Detail


@dataclass
class Printer:
    """Writes rows to stdout. Among `several` documents, each has its id above it."""

    as_json: bool
    detail: Detail
    several: bool
    _started: bool = False

    def print(self, row: Row) -> None:
        if self.as_json:
            show(json.dumps(row))
        elif "error" not in row:
            text = as_markdown(row) if self.detail.cite else as_text(row, titled=self.several)
            show("\n" * self._started + text)
            self._started = True
