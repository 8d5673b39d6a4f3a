"""What peeksum has put in its cache folder. The user may have chosen a folder that holds other things too."""

import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from peeksum.errors import PeeksumError
from peeksum.storage import cache_folder
from peeksum.summarize.writers.cache import FILE_NAME, SKETCHES_FILE

_CONVERSION = r"(.*-[0-9a-f]{16}-(?:int4|int8|float16|bfloat16|float32)(?:-unchecked)?)"
_MODEL = re.compile(rf"\.{_CONVERSION}\.partial|{_CONVERSION}")
_NOTE = re.compile(r"[0-9a-f]{16}")


@dataclass(frozen=True)
class Stored:
    """A file or folder of ours, and its size in bytes."""

    kind: Literal["passages", "sketches", "model", "refusal", "digest"]
    path: Path
    size: int


def inventory() -> list[Stored]:
    """Passages, sketches of files, converted models (unfinished ones too), refusals, and digests of weights."""
    root = cache_folder()
    passages, sketches = (
        [path for path in (root / name, root / f"{name}-journal") if path.is_file()]
        for name in (FILE_NAME, SKETCHES_FILE)
    )
    models = [path for path in sorted(root.glob("models/*")) if _MODEL.fullmatch(path.name) and path.is_dir()]
    refusals, digests = (
        [path for path in sorted(root.glob(f"{folder}/*")) if _NOTE.fullmatch(path.name) and path.is_file()]
        for folder in ("refusals", "digests")
    )
    return [
        *(Stored("passages", path, _size(path)) for path in passages),
        *(Stored("sketches", path, _size(path)) for path in sketches),
        *(Stored("model", path, _size(path)) for path in models),
        *(Stored("refusal", path, _size(path)) for path in refusals),
        *(Stored("digest", path, _size(path)) for path in digests),
    ]


def remove(item: Stored) -> bool:
    """Delete `item`, unless another process is converting it."""
    try:
        if item.kind != "model" or item.path.is_symlink():
            item.path.unlink(missing_ok=True)
            return True
        # The lock file stays: deleting it would let two processes each hold a lock of that name.
        name = item.path.name.removeprefix(".").removesuffix(".partial")
        with FileLock(item.path.with_name(f"{name}.lock"), timeout=0), suppress(FileNotFoundError):
            shutil.rmtree(item.path)
    except Timeout:
        return False
    except OSError as error:
        raise PeeksumError(f"{item.path}: cannot be deleted ({error.strerror}). Check its permissions.") from error
    return True


def _size(path: Path) -> int:
    size = 0
    for file in path.rglob("*") if path.is_dir() else [path]:
        with suppress(OSError):  # a conversion in progress
            size += file.stat().st_size if file.is_file() else 0
    return size
