"""Models in the cache folder. Each is made once, by one process, and renamed into place whole."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from peeksum.errors import ModelError, first_line
from peeksum.storage import cache_folder, staged

Manifest = dict[str, Any]
MANIFEST = "peeksum.json"  # marks a converted folder
MANIFEST_FORMAT = 1


def model_place(name: str, engine: str, revision: str, precision: str) -> Path:
    """Where a conversion is kept. `peeksum cache` knows it by the last two parts of its name."""
    label = re.sub(r"[^\w.]+", "-", name)[-60:].strip("-.")
    return cache_folder() / "models" / f"{label}-{engine}-{revision}-{precision}"


def stored_model(place: Path, build: Callable[[Path], Manifest]) -> Manifest:
    """The manifest of the model at `place`. If it is not there, `build` fills an empty folder and describes it."""
    if manifest := read_manifest(place):
        return manifest
    with writing(place, "Free some space, or point PEEKSUM_CACHE_DIR at another disk"), FileLock(f"{place}.lock"):
        if not (manifest := read_manifest(place)):  # unless another process has just made it
            with staged(place, locked=True) as partial:
                partial.mkdir()
                manifest = {"format": MANIFEST_FORMAT, **build(partial), "sizes": _sizes(partial)}
                (partial / MANIFEST).write_text(json.dumps(manifest, indent=2))
    return manifest


def read_manifest(folder: Path) -> Manifest:
    """A stored model's manifest, or nothing unless every file that it lists is whole."""
    try:
        manifest = dict(json.loads((folder / MANIFEST).read_bytes()))
        is_whole = manifest["format"] == MANIFEST_FORMAT and manifest["sizes"].items() <= _sizes(folder).items()
    except (OSError, ValueError, TypeError, KeyError):
        return {}
    return manifest if is_whole else {}


@contextmanager
def writing(folder: Path, fix: str) -> Iterator[None]:
    """Explain a failure to write a model."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or first_line(error)
        raise ModelError(f"{folder.parent}: cannot write the converted model ({cause}). {fix}.") from error


def _sizes(folder: Path) -> dict[str, int]:
    """Weights lie in a subfolder, which is named for their engine."""
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in folder.glob("*/*")}
