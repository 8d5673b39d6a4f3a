"""Where peeksum keeps things between runs, and how it writes them without ever leaving half a file."""

import os
import uuid
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """The cache folder, which may not exist yet."""
    return Path(os.environ.get("PEEKSUM_CACHE_DIR") or platformdirs.user_cache_dir("peeksum", appauthor=False))


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step: a reader sees the old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
