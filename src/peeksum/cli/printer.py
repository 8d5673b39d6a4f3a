"""Results on stdout."""

import json
from dataclasses import dataclass

from peeksum.cli.terminal import show
from peeksum.results.outline import Row, outline
from peeksum.results.text import as_cited_text, as_markdown, as_text, passages_as_markdown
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
            if self.detail.cite:
                text = as_markdown(outline([row])) + passages_as_markdown(row)
            else:
                cited = {"summary": as_cited_text(outline([row]))} if row.get("sources") else {}
                text = as_text(row | cited, titled=self.several)
            show("\n" * self._started + text)
            self._started = True
