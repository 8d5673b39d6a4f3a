"""The file behind `-o`: a JSON line for each document, from which a run that was killed can go on.

The lines are the only record. Each has a `resume` field with digests of the settings and of its document, so the file
can be moved or copied alone. Results are appended as they come; anything else replaces the file in one step.
"""

import json
import os
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple, Self

from filelock import FileLock, Timeout

from peeksum import format1
from peeksum.errors import ConfigError, PeeksumError, first_line
from peeksum.reading import Document, Unreadable
from peeksum.results.summary import FORMAT, Row
from peeksum.storage import ResumeLog, digest
from peeksum.summarize.record import RECORD_VERSION

_OPENING = json.dumps({"format": FORMAT, "id": ""}).encode()[:-2]
# A temporary database spills to disk, which keeps memory flat in the number of documents.
_INDEX = """
CREATE TABLE lines (start INTEGER PRIMARY KEY, id TEXT, source TEXT, position INTEGER);
CREATE INDEX by_document ON lines (id, source, position);
"""


class RunKeys(NamedTuple):
    """The digest of a run's settings, and the one that release 0.1.0 gave them."""

    current: str
    format1: str | None = None


def holds_results(path: Path) -> bool:
    """Whether there is a results file at `path`, whatever its name."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(_OPENING) + 100).removeprefix(b"\xef\xbb\xbf").lstrip().startswith(_OPENING)
    except OSError:
        return False


class ResultFile:
    """Within `with`: pass the documents through `pending`, `append` their results in that order, then `finish`."""

    def __init__(self, path: Path, keys: RunKeys) -> None:
        self.path = path
        self.kept = 0  # documents whose result was there already
        self.replaced = 0  # results dropped because their document has changed
        self._real = Path(os.path.realpath(path))  # replacing a link would leave its target behind
        self._keys = keys
        self._waiting: deque[tuple[str, str, int]] = deque()

    def __enter__(self) -> Self:
        with ExitStack() as stack, self._explained():
            if self.path.exists() and not self.path.is_file():
                raise ConfigError(f"{self.path}: not a regular file. Give -o a file name, or use --json for a pipe.")
            self._real.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(self._real.with_name(f".{self._real.name}.lock"), timeout=0))
            self._index = stack.enter_context(closing(sqlite3.connect("")))
            self._index.executescript(_INDEX)
            self._log = ResumeLog(self._real)
            if not self._scan():
                self._rewrite()
                self._scan()
            self._open = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def pending(self, documents: Iterable[Document | Unreadable]) -> Iterator[Document | Unreadable]:
        """The documents that have no result yet. A line answers for one document, however often that is repeated."""
        free = "SELECT start FROM lines WHERE id = ? AND source = ? AND position IS NULL LIMIT 1"
        for position, document in enumerate(documents):
            key = digest(document.id), _source(document)
            with self._explained():
                claim = self._index.execute(f"UPDATE lines SET position = ? WHERE start = ({free})", [position, *key])
            if claim.rowcount:
                self.kept += 1
            else:
                self._waiting.append((*key, position))
                yield document

    def append(self, row: Row) -> None:
        """Add the result of the earliest pending document."""
        id, source, position = self._waiting.popleft()
        resume = {"version": RECORD_VERSION, "settings": self._keys.current, "document": source} | self._vouching
        with self._explained():
            start = self._log.append(row | {"resume": resume})
            self._index.execute("INSERT INTO lines VALUES (?, ?, ?, ?)", [start, id, source, position])

    def finish(self) -> None:
        """Drop outdated results and restore the input's order. Results of other documents stay, at the top."""
        with self._explained():
            self.replaced = self._index.execute(
                "DELETE FROM lines WHERE position IS NULL AND id IN (SELECT id FROM lines WHERE position IS NOT NULL)"
            ).rowcount
            steps = "SELECT start - lag(start) OVER (ORDER BY position, start) AS step FROM lines"
            if self.replaced or self._index.execute(f"SELECT 1 FROM ({steps}) WHERE step < 0").fetchone():
                self._rewrite()

    def _scan(self) -> bool:
        """Index the summaries in the file, and say whether there is nothing else in it."""
        self._index.execute("DELETE FROM lines")
        clean, ours = True, False
        used, accepted = set(), set(self._keys)
        for number, (start, line) in enumerate(self._log.lines(), 1):
            row = self._parse(line, number, ours) if line.strip() else None
            ours = ours or row is not None
            if row is None or "error" in row:
                clean = False
                continue
            resume = row["resume"]
            used.add(resume["settings"])
            if resume["settings"] == self._keys.current:
                accepted.add(str(resume.get("same_as")))
            self._index.execute(
                "INSERT INTO lines VALUES (?, ?, ?, NULL)", [start, digest(row["id"]), resume["document"]]
            )
            clean = clean and line.endswith(b"\n")
        if used - accepted:
            raise ConfigError(
                f"{self.path}: written with other settings or another model. "
                "Repeat the earlier settings to resume it, or give -o another file."
            )
        # A format 1 key holds only on the machine that made it, so new lines vouch for it wherever the file goes.
        earlier = used - {self._keys.current}
        self._vouching = {"same_as": min(earlier)} if earlier else {}
        return clean

    def _parse(self, line: bytes, number: int, follows_ours: bool) -> Row | None:
        """The row on a line, or None if a kill cut it short."""
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            opening = _OPENING[:1] if follows_ours else _OPENING
            if not line.endswith(b"\n") and opening.startswith(line[: len(opening)]):
                return None
            row = None
        match row:
            case {"format": int(version), "id": str(), "resume": {"settings": str(), "document": str()}}:
                if version > FORMAT:
                    raise ConfigError(f"{self.path}: format {version} is newer than this release. Upgrade peeksum.")
                return row
        fix = "Remove that line, or give" if follows_ours else "Give"
        raise ConfigError(
            f"{self.path}: line {number} was not written by `peeksum summarize -o`. {fix} -o another file."
        )

    def _rewrite(self) -> None:
        self._log.keep(start for (start,) in self._index.execute("SELECT start FROM lines ORDER BY position, start"))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise ConfigError(f"{self.path}: another run is writing it. Wait, or give -o another file.") from None
        except (OSError, sqlite3.OperationalError) as error:
            cause = getattr(error, "strerror", None) or first_line(error)
            raise PeeksumError(
                f"{self.path}: cannot be written ({cause}). Check the path and the free space, then run again."
            ) from error


def _source(document: Document | Unreadable) -> str:
    if isinstance(document, Unreadable):
        return ""
    return format1.document_key(document.text, document.blocks, document.pages, document.query)
