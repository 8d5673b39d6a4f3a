"""Generated passages, kept between runs. Trouble with the cache is a warning: it never stops a summary."""

import os
import sqlite3
import struct
import threading
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from peeksum.errors import first_line
from peeksum.reading.limits import Limit
from peeksum.storage import cache_folder

FORMAT = 1
KEY_VERSION = 2  # of the record that a key digests
FILE_NAME = "passages.sqlite3"
SKETCHES_FILE = "sketches.sqlite3"  # of the files of a combination, in the same form
LIMIT = Limit("the passage cache", "PEEKSUM_MAX_CACHE_MB", 200)

_WAIT_SECONDS = 10
# Closing any descriptor of a file drops all of a process's POSIX locks on it, so threads take turns.
_TURN = threading.Lock()
# A table that is missing or has other columns is a plain SQLITE_ERROR, and our statements give no other.
_DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR}


class PassageCache:
    """Token ids by key, shared between processes. Over the size limit, the least recently used go first."""

    def __init__(self, file_name: str = FILE_NAME) -> None:
        self.path = cache_folder() / file_name
        self._limit = LIMIT.size
        self._warnings: list[str] = []

    def get(self, keys: Sequence[str]) -> dict[str, tuple[int, ...]]:
        """The entries that there are for `keys`."""
        found: dict[str, tuple[int, ...]] = {}

        def look_up(database: sqlite3.Connection) -> None:
            for key in keys:
                row = database.execute("SELECT CAST(tokens AS BLOB), crc FROM passages WHERE key = ?", [key]).fetchone()
                # SQLite checks its own structure but not the values in it.
                if row and row[0] is not None and row[1] == _checksum(key, row[0]):
                    found[key] = struct.unpack(f"<{len(row[0]) // 4}i", row[0])
            database.executemany("UPDATE passages SET used = ? WHERE key = ?", [(time.time(), key) for key in found])

        if keys and os.access(self.path, os.F_OK):
            self._attempt(look_up)
        return found

    def put(self, entries: Mapping[str, Sequence[int]]) -> None:
        """Store `entries`, all or none."""
        packed = {key: struct.pack(f"<{len(tokens)}i", *tokens) for key, tokens in entries.items()}

        def store(database: sqlite3.Connection) -> None:
            rows = [(key, tokens, _checksum(key, tokens), time.time()) for key, tokens in packed.items()]
            database.executemany("INSERT OR REPLACE INTO passages VALUES (?, ?, ?, ?)", rows)
            while _size(database) > self._limit and (count := _count(database)):
                oldest = "SELECT rowid FROM passages ORDER BY used LIMIT ?"
                database.execute(f"DELETE FROM passages WHERE rowid IN ({oldest})", [count // 10 + 1])

        if packed:
            self._attempt(store)

    def count(self) -> int:
        """How many passages are stored."""
        counts = [0]
        if os.access(self.path, os.F_OK):
            self._attempt(lambda database: counts.append(_count(database)))
        return counts[-1]

    def take_warnings(self) -> list[str]:
        """What has gone wrong since the last call."""
        with _TURN:
            warnings, self._warnings = self._warnings, []
        return list(dict.fromkeys(warnings))

    def _attempt(self, work: Callable[[sqlite3.Connection], None]) -> None:
        with _TURN:
            try:
                try:
                    self._transact(work)
                except sqlite3.DatabaseError as error:
                    if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE:
                        raise
                    self.path.unlink(missing_ok=True)
                    self._warnings.append(f"{self.path}: the passage cache was damaged, and has been started afresh.")
                    self._transact(work)
            except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
                cause = getattr(error, "strerror", None) or first_line(error)
                self._warnings.append(
                    f"{self.path}: the passage cache cannot be used ({cause}), so passages are not kept. "
                    "Run `peeksum cache --clear`, point PEEKSUM_CACHE_DIR at a folder with room, or pass --no-cache."
                )

    def _transact(self, work: Callable[[sqlite3.Connection], None]) -> None:
        """A connection lasts one transaction, so that none crosses a fork or outlives `peeksum cache --clear`."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(mode=0o600)  # SQLite gives its journal the same mode
        elif self.path.stat().st_mode & 0o077:
            self.path.chmod(0o600)
        with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)) as database:
            if not self.path.stat().st_size:
                database.execute("PRAGMA auto_vacuum = FULL")  # the file shrinks when entries go
            database.execute("PRAGMA synchronous = OFF")  # after a power cut, the worst case is to start afresh
            database.execute("PRAGMA secure_delete = ON")
            database.execute("BEGIN IMMEDIATE")
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version == 0:
                database.execute("CREATE TABLE passages (key TEXT PRIMARY KEY, tokens BLOB, crc INTEGER, used REAL)")
                database.execute("CREATE INDEX by_use ON passages (used)")
                database.execute(f"PRAGMA user_version = {FORMAT}")
            elif version != FORMAT:
                raise sqlite3.NotSupportedError(f"it has format {version}, and this release reads {FORMAT}")
            work(database)
            database.execute("COMMIT")


def _checksum(key: str, tokens: bytes) -> int:
    return zlib.crc32(key.encode() + tokens)


def _count(database: sqlite3.Connection) -> int:
    return database.execute("SELECT count(*) FROM passages").fetchone()[0]


def _size(database: sqlite3.Connection) -> int:
    tables = "pragma_page_count, pragma_freelist_count, pragma_page_size"
    return database.execute(f"SELECT (page_count - freelist_count) * page_size FROM {tables}").fetchone()[0]
