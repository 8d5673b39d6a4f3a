"""What a run says on stderr: errors, warnings, and how far it has come."""

import time

from peeksum.cli.terminal import say
from peeksum.summarize.results import ResultFile, Row

_SECONDS_BETWEEN_LINES = 5


class Progress:
    """Whole lines, not a moving bar, so that the log of a night's run reads as well as a terminal."""

    def __init__(self, results: ResultFile | None, several: bool) -> None:
        self.failed = 0
        self._summarized = 0
        self._results = results
        self._several = several
        self._shared: list[str] = []  # the warnings that every document so far has had
        self._started = self._spoke = time.monotonic()

    def add(self, row: Row) -> None:
        if "error" in row:
            self.failed += 1
            # Reading names the file and line, which is not always the id.
            named = row["error"].startswith(f"{row['id']}:")
            say(f"error: {row['error']}" if named else f"error: {row['id']}: {row['error']}")
        else:
            self._warn(row["id"], row["warnings"])
            self._summarized += 1
        if self._several and time.monotonic() - self._spoke >= _SECONDS_BETWEEN_LINES:
            self._spoke = time.monotonic()
            say(f"So far: {self._tally()}")

    def finish(self) -> None:
        if self._shared and self._summarized > 1:
            say("What was said of the first summary holds for all of them.")
        if self._results or self._several:
            say(f"Done: {self._tally()}")
        if self._results and self._results.replaced:
            say(f"Earlier results replaced because the document has changed: {self._results.replaced:,}.")

    def _warn(self, id: str, warnings: list[str]) -> None:
        for warning in self._shared:
            if warning not in warnings and self._summarized > 1:
                say(f"warning: each of the first {self._summarized:,} summaries: {warning}")
        self._shared = [warning for warning in self._shared if warning in warnings]
        for warning in warnings:
            if warning not in self._shared:
                named = not self._several or warning.startswith(f"{id}:")
                say(f"warning: {warning}" if named else f"warning: {id}: {warning}")
        if not self._summarized:
            self._shared = list(warnings)

    def _tally(self) -> str:
        kept = f", {self._results.kept:,} already in {self._results.path}" if self._results else ""
        return (
            f"{self._summarized:,} summarized, {self.failed:,} failed{kept} ({time.monotonic() - self._started:.0f} s)."
        )
