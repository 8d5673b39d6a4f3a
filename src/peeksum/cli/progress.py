"""What a run says on stderr: errors, warnings, and how far it has come."""

import time
from dataclasses import dataclass

from peeksum.cli.terminal import say
from peeksum.models.fallback import Wanted, is_old_news
from peeksum.results.summary import Row
from peeksum.summarize.batch.resume import ResultFile

_SECONDS_BETWEEN_LINES = 5


@dataclass
class _Streak:
    """The warnings that all of a model's summaries so far have had. They are printed for the first alone."""

    model: str | None
    first: str
    warnings: list[str]
    count: int = 0

    def describe(self) -> str:
        return f"{self.count:,} summaries made {f'by {self.model}' if self.model else 'without a model'}"


class Progress:
    """Whole lines, not a moving bar, so that the log of a night's run reads as well as a terminal."""

    def __init__(self, results: ResultFile | None, several: bool, model: Wanted) -> None:
        self._model = model
        self.failed = 0
        self._summarized = 0
        self._results = results
        self._several = several
        # By model, because a text too short to need one has none of its warnings.
        self._streaks: dict[str | None, _Streak] = {}
        self._started = self._spoke = time.monotonic()

    def add(self, row: Row) -> Row:
        """Say what there is to say about a row, and pass it on."""
        if "error" in row:
            self.failed += 1
            # Reading names the file and line, which is not always the id.
            named = row["error"].startswith(f"{row['id']}:")
            say(f"error: {row['error']}" if named else f"error: {row['id']}: {row['error']}")
        else:
            self._warn(row["id"], row["model"], [one for one in row["warnings"] if not is_old_news(one, self._model)])
            self._summarized += 1
        if self._several and time.monotonic() - self._spoke >= _SECONDS_BETWEEN_LINES:
            self._spoke = time.monotonic()
            say(f"So far: {self._tally()}")
        return row

    def finish(self) -> None:
        for streak in self._streaks.values():
            if streak.warnings and streak.count > 1:
                say(f"What was said of {streak.first} holds for all {streak.describe()}.")
        if self._results or self._several:
            say(f"Done: {self._tally()}")
        if self._results and self._results.replaced:
            say(f"Earlier results replaced because the document has changed: {self._results.replaced:,}.")

    def _warn(self, id: str, model: str | None, warnings: list[str]) -> None:
        streak = self._streaks.setdefault(model, _Streak(model, id, warnings))
        for warning in streak.warnings:
            if warning not in warnings and streak.count > 1:
                say(f"warning: the first {streak.describe()}: {warning}")
        streak.warnings = [warning for warning in streak.warnings if warning in warnings]
        for warning in warnings:
            if not streak.count or warning not in streak.warnings:
                named = not self._several or warning.startswith(f"{id}:")
                say(f"warning: {warning}" if named else f"warning: {id}: {warning}")
        streak.count += 1

    def _tally(self) -> str:
        kept = f", {self._results.kept:,} already in {self._results.path}" if self._results else ""
        return (
            f"{self._summarized:,} summarized, {self.failed:,} failed{kept} ({time.monotonic() - self._started:.0f} s)."
        )
