"""Where peeksum keeps things between runs, and how it writes them without ever leaving half a file."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs


def cache_folder() -> Path:
    """The cache folder, which may not exist yet."""
    return Path(os.environ.get("PEEKSUM_CACHE_DIR") or platformdirs.user_cache_dir("peeksum", appauthor=False))


def digest(*parts: Any) -> str:
    """A key that changes with any of `parts`, which are JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


@contextmanager
def staged(path: Path, *, locked: bool = False) -> Iterator[Path]:
    """A place to write a file or folder, which replaces `path` on success and vanishes otherwise.

    A caller that has `locked` others out always gets the same place, and so clears what a killed process left there.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{'partial' if locked else uuid.uuid4().hex}")
    try:
        _remove(partial)
        yield partial
        if partial.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        partial.replace(path)
    finally:
        _remove(partial)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step: a reader sees the old content or the new."""
    with staged(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)


class ResumeLog:
    """A file of JSON lines that a kill at any moment leaves readable. The caller keeps other processes out."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.open("ab").close()

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """Each line, after the offset where it starts. A last one without its line break may have been cut short."""
        start = 0
        with self._path.open("rb") as file:
            for line in file:
                yield start, line
                start += len(line)

    def append(self, record: dict[str, Any]) -> int:
        """Add a line, whole or not at all, and return where it starts."""
        rest = memoryview(json.dumps(record).encode() + b"\n")
        with self._path.open("ab", buffering=0) as file:
            start = file.tell()
            try:
                while rest:
                    rest = rest[file.write(rest) :]
            finally:
                if rest:
                    file.truncate(start)
        return start

    def keep(self, starts: Iterable[int]) -> None:
        """Leave only the lines that start at these offsets, in this order."""
        with staged(self._path, locked=True) as partial, self._path.open("rb") as old, partial.open("wb") as new:
            shutil.copymode(self._path, partial)
            for start in starts:
                old.seek(start)
                new.write(old.readline().rstrip() + b"\n")
            new.flush()
            os.fsync(new.fileno())
