"""Finished work, kept so that a killed run can resume.

Each record lies under a digest of all that it depends on. Work done under other settings is therefore never found.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from peeksum.errors import ConfigError, first_line

FORMAT = 1
Record = dict[str, Any]


def digest(*parts: Any) -> str:
    """A key that changes with any of `parts`, which are JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make the output folder, and keep other runs out of it."""
    lock = FileLock(folder / ".lock", blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with lock:
            yield
    except Timeout:
        raise ConfigError(f"{folder}: another run is writing here. Wait for it, or choose another folder.") from None
    except BrokenPipeError:  # from the progress lines, not from the folder
        raise
    except OSError as error:
        cause = error.strerror or first_line(error)
        raise ConfigError(f"{error.filename or folder}: {cause}. Give a writable folder with room to spare.") from error


class Journal:
    """A file that only grows, a record to a line. The last record under a key counts."""

    def __init__(self, path: Path, *, restart: bool = False) -> None:
        self._path = path
        self._records: dict[str, Record] = {}
        if restart:
            path.unlink(missing_ok=True)
        content = path.read_bytes() if path.exists() else b""
        *lines, torn = content.split(b"\n")
        for number, line in enumerate(lines, 1):
            try:
                entry = json.loads(line)
                if entry["format"] == FORMAT:
                    self._records[entry["key"]] = entry["record"]
                    continue
                fault = f"is in format {entry['format']}, which this release does not read"
            except (ValueError, KeyError, TypeError):
                fault = "is damaged"
            raise ConfigError(f"{path}: line {number} {fault}. Use --restart, or another folder.")
        if torn:  # the run was killed while it wrote
            os.truncate(path, len(content) - len(torn))

    def get(self, key: str) -> Record | None:
        return self._records.get(key)

    def add(self, key: str, record: Record) -> None:
        with self._path.open("ab") as file:
            file.write(json.dumps({"format": FORMAT, "key": key, "record": record}).encode() + b"\n")
        self._records[key] = record
