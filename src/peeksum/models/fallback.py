"""Choosing between the wanted model and its fallback."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from peeksum.errors import ConfigError, ModelError, ModelUnavailableError
from peeksum.hub import RefusedError, content_digest, model_folder, on_disk
from peeksum.models.card import ModelCard
from peeksum.storage import cache_folder, digest, write_atomically

_REMEMBER_SECONDS = 24 * 60 * 60
_REFUSED, _OUT_OF_REACH = "was refused by the hub", "is not on this machine and the hub is out of reach"


class Wanted(Protocol):
    """The `model` section of a pipeline."""

    name: str
    fallback: str | None
    server: str | None
    revision: str | None


def choose_card(wanted: Wanted, *, weights: bool = True) -> tuple[ModelCard, list[str]]:
    """The card of the model that will run, and a warning if it is not the one wanted."""
    name, revision, path = wanted.name, wanted.revision, Path(wanted.name).expanduser()
    if revision and (wanted.server or path.exists()):
        raise ConfigError(
            f"`model.revision`: {name} is not taken from the hub, so it has no revisions. Remove the key."
        )
    if wanted.server:
        return ModelCard.of_chat(name, "served", Path(), digest(name)[:16]), []
    if path.suffix.lower() == ".gguf" and not path.is_dir():
        if not path.is_file():
            raise ModelError(f"{name}: no such file. Check the path.")
        return ModelCard.of_chat(name, "gguf", path, content_digest(path)[:16]), []
    if wanted.fallback and not revision:
        name, folder, warning = choose_model(name, wanted.fallback, weights=weights)
        return ModelCard.read(name, folder), [warning] if warning else []
    if weights and not on_disk(name, weights=True, revision=revision):  # what cannot run is refused before they come
        ModelCard.read(name, model_folder(name, weights=False, revision=revision))
    return ModelCard.read(name, model_folder(name, weights=weights, revision=revision)), []


def is_old_news(warning: str, wanted: Wanted) -> bool:
    """Whether `warning` announces the fallback, and has been asked about before on this machine."""
    if warning not in (_substitution(wanted.name, cause, wanted.fallback) for cause in (_REFUSED, _OUT_OF_REACH)):
        return False
    note = cache_folder() / "refusals" / f"said-{digest(wanted.name, wanted.fallback)[:16]}"
    if note.exists():
        return True
    with suppress(OSError):
        write_atomically(note, warning)
    return False


def choose_model(name: str, fallback: str | None, *, weights: bool) -> tuple[str, Path, str | None]:
    """The model that will run, its folder, and a warning if it is not `name`."""
    if fallback is None or on_disk(name, weights=weights):
        return name, model_folder(name, weights=weights), None
    key = hashlib.sha256(f"{os.environ.get('HF_ENDPOINT', '')} {name}".encode()).hexdigest()[:16]
    refusal = cache_folder() / "refusals" / key
    cause = _REFUSED
    if not _is_recent(refusal):
        try:
            return name, model_folder(name, weights=weights), None
        except RefusedError:
            with suppress(OSError):  # without the note, the hub is merely asked again
                write_atomically(refusal, name)
        except ModelUnavailableError:
            if not on_disk(fallback, weights=weights):
                raise
            cause = _OUT_OF_REACH
    return fallback, model_folder(fallback, weights=weights), _substitution(name, cause, fallback)


def _substitution(name: str, cause: str, fallback: str | None) -> str:
    return f"{name} {cause}, so {fallback} is used instead. Name a model to choose it yourself."


def _is_recent(path: Path) -> bool:
    try:
        return 0 <= time.time() - path.stat().st_mtime < _REMEMBER_SECONDS
    except OSError:
        return False
