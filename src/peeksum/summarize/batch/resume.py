"""The file behind `-o`: a JSON line for each document, from which a run that was killed can go on.

The lines are the only record. Each has a `resume` field with digests of the settings and of its document, so the file
can be moved or copied alone. Results are appended as they come; anything else replaces the file in one step.
"""

import hashlib
import json
import os
import shutil
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from peeksum.errors import ConfigError, PeeksumError, first_line
from peeksum.reading import Document, Unreadable
from peeksum.results.summary import FORMAT

Row = dict[str, Any]
_OPENING = json.dumps({"format": FORMAT, "id": ""}).encode()[:-2]
# A temporary database spills to disk, which keeps memory flat in the number of documents.
_INDEX = """
CREATE TABLE lines (start INTEGER PRIMARY KEY, id TEXT, source TEXT, position INTEGER);
CREATE INDEX by_document ON lines (id, source, position);
"""


class ResultFile:
    """Within `with`: pass the documents through `pending`, `append` their results in that order, then `finish`."""

    def __init__(self, path: Path, settings: str) -> None:
        self.path = path
        self.kept = 0  # documents whose result was there already
        self.replaced = 0  # results dropped because their document has changed
        self._real = Path(os.path.realpath(path))  # replacing a link would leave its target behind
        self._settings = _digest(settings)
        self._waiting: deque[tuple[str, str, int]] = deque()

    def __enter__(self) -> Self:
        with ExitStack() as stack, self._explained():
            if self.path.exists() and not self.path.is_file():
                raise ConfigError(f"{self.path}: not a regular file. Give -o a file name, or use --json for a pipe.")
            self._real.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(self._beside("lock"), timeout=0))
            self._index = stack.enter_context(closing(sqlite3.connect("")))
            self._index.executescript(_INDEX)
            self._real.open("ab").close()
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
            key = _digest(document.id), _source(document)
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
        line = json.dumps(row | {"resume": {"settings": self._settings, "document": source}}) + "\n"
        rest = memoryview(line.encode())
        with self._explained(), self._real.open("ab", buffering=0) as file:
            start = file.tell()
            try:
                while rest:
                    rest = rest[file.write(rest) :]
            finally:
                if rest:
                    file.truncate(start)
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
        clean, start, ours = True, 0, False
        with self._real.open("rb") as file:
            for number, line in enumerate(file, 1):
                row = self._parse(line, number, ours) if line.strip() else None
                ours = ours or row is not None
                if row is None or "error" in row:
                    clean = False
                elif row["resume"]["settings"] != self._settings:
                    raise ConfigError(
                        f"{self.path}: written with other settings or another model. "
                        "Repeat the earlier settings to resume it, or give -o another file."
                    )
                else:
                    values = [start, _digest(row["id"]), row["resume"]["document"]]
                    self._index.execute("INSERT INTO lines VALUES (?, ?, ?, NULL)", values)
                    clean = clean and line.endswith(b"\n")
                start += len(line)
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
        partial = self._beside("partial")
        try:
            with self._real.open("rb") as old, partial.open("wb") as new:
                shutil.copymode(self._real, partial)
                for (start,) in self._index.execute("SELECT start FROM lines ORDER BY position, start"):
                    old.seek(start)
                    new.write(old.readline().rstrip() + b"\n")
                new.flush()
                os.fsync(new.fileno())
            partial.replace(self._real)
        finally:
            partial.unlink(missing_ok=True)

    def _beside(self, ending: str) -> Path:
        return self._real.with_name(f".{self._real.name}.{ending}")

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
    blocks = [(block.start, block.end, block.kind, block.speaker) for block in document.blocks]
    return _digest([document.text, blocks, document.pages, document.query])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:20]
