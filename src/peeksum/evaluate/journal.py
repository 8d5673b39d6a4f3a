"""Finished work, kept so that a killed run can resume.

Each record lies under a digest of all that it depends on. Work done under other settings is therefore never found.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from peeksum.errors import ConfigError, first_line
from peeksum.storage import ResumeLog

FORMAT = 1
Record = dict[str, Any]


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
        self._records: dict[str, Record] = {}
        if restart:
            path.unlink(missing_ok=True)
        self._log = ResumeLog(path)
        starts: list[int] = []
        for number, (start, line) in enumerate(self._log.lines(), 1):
            if not line.endswith(b"\n"):  # the run was killed while it wrote
                self._log.keep(starts)
                break
            starts.append(start)
            try:
                entry = json.loads(line)
                if entry["format"] == FORMAT:
                    self._records[entry["key"]] = entry["record"]
                    continue
                fault = f"is in format {entry['format']}, which this release does not read"
            except (ValueError, KeyError, TypeError):
                fault = "is damaged"
            raise ConfigError(f"{path}: line {number} {fault}. Use --restart, or another folder.")

    def get(self, key: str) -> Record | None:
        return self._records.get(key)

    def add(self, key: str, record: Record) -> None:
        self._log.append({"format": FORMAT, "key": key, "record": record})
        self._records[key] = record
