"""Choosing between the wanted model and its fallback."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

from peeksum.errors import ModelError, ModelUnavailableError
from peeksum.hub import RefusedError, content_digest, model_folder, on_disk
from peeksum.models.card import ModelCard
from peeksum.storage import cache_folder, digest, write_atomically

_REMEMBER_SECONDS = 24 * 60 * 60


def choose_card(
    name: str, fallback: str | None, *, weights: bool = True, server: str | None = None
) -> tuple[ModelCard, list[str]]:
    """The card of the model that will run, and a warning if it is not `name`."""
    path = Path(name).expanduser()
    if server:
        return ModelCard.of_chat(name, "served", Path(), digest(name)[:16]), []
    if path.suffix.lower() == ".gguf" and not path.is_dir():
        if not path.is_file():
            raise ModelError(f"{name}: no such file. Check the path.")
        return ModelCard.of_chat(name, "gguf", path, content_digest(path)[:16]), []
    if weights and not fallback and not on_disk(name, weights=True):
        ModelCard.read(name, model_folder(name, weights=False))  # what cannot run is refused before its weights come
    name, folder, warning = choose_model(name, fallback, weights=weights)
    return ModelCard.read(name, folder), [warning] if warning else []


def choose_model(name: str, fallback: str | None, *, weights: bool) -> tuple[str, Path, str | None]:
    """The model that will run, its folder, and a warning if it is not `name`."""
    if fallback is None or on_disk(name, weights=weights):
        return name, model_folder(name, weights=weights), None
    key = hashlib.sha256(f"{os.environ.get('HF_ENDPOINT', '')} {name}".encode()).hexdigest()[:16]
    refusal = cache_folder() / "refusals" / key
    cause = "was refused by the hub"
    if not _is_recent(refusal):
        try:
            return name, model_folder(name, weights=weights), None
        except RefusedError:
            with suppress(OSError):  # without the note, the hub is merely asked again
                write_atomically(refusal, name)
        except ModelUnavailableError:
            if not on_disk(fallback, weights=weights):
                raise
            cause = "is not on this machine and the hub is out of reach"
    warning = f"{name} {cause}, so {fallback} is used instead. Name a model to choose it yourself."
    return fallback, model_folder(fallback, weights=weights), warning


def _is_recent(path: Path) -> bool:
    try:
        return 0 <= time.time() - path.stat().st_mtime < _REMEMBER_SECONDS
    except OSError:
        return False
