"""From a model's name to a folder on disk. What is already on disk is used without asking the hub."""

import hashlib
import logging
import math
import os
import re
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from peeksum.errors import PASSING, ModelError, ModelUnavailableError, first_line
from peeksum.storage import cache_folder, digest, write_atomically

SETTINGS_FILES = [
    "added_tokens.json",
    "chat_template.jinja",
    "config.json",
    "generation_config.json",
    "merges.txt",
    "sentencepiece.bpe.model",
    "special_tokens_map.json",
    "spiece.model",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.json",
    "vocab.txt",
]
_VOCABULARIES = ["tokenizer.json", "spiece.model", "sentencepiece.bpe.model", "merges.txt", "vocab.txt"]
# In order of preference: the whole checkpoint, or the index of its shards and the shards.
_CHECKPOINTS = [
    ("model.safetensors", "model.safetensors.index.json", "model-*.safetensors"),
    ("pytorch_model.bin", "pytorch_model.bin.index.json", "pytorch_model-*.bin"),
]
_BUSY, _PAUSES = {429, 500, 502, 503, 504}, (1, 2, 4)  # statuses that may pass, and seconds to wait between tries
_LARGE_FILE = 20_000_000
_log = logging.getLogger(__name__)


class RefusedError(ModelUnavailableError):
    """The hub answered, and its answer was no."""


def is_offline() -> bool:
    """Whether the user has forbidden connections."""
    names = ("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE")
    return any(os.environ.get(name, "").upper() in {"1", "ON", "YES", "TRUE"} for name in names)


def checkpoint_files(folder: Path) -> list[Path]:
    """The weight files in `folder`; none if a shard is missing."""
    for whole, index, shards in _CHECKPOINTS:
        if (folder / whole).is_file():
            return [folder / whole]
        found = sorted(folder.glob(shards))
        if found and (folder / index).is_file() and found[0].stem.endswith(f"-of-{len(found):05}"):
            return found
    return []


def revision(folder: Path) -> str:
    """Names a model on any machine: one from the hub by its commit, and any other by the content of its files."""
    real = folder.resolve()
    if real.parent.name == "snapshots" and re.fullmatch(r"[0-9a-f]{40}", real.name):
        return digest(real.parents[1].name, real.name)[:16]
    settings = [folder / name for name in SETTINGS_FILES if (folder / name).is_file()]
    return digest(*map(content_digest, [*checkpoint_files(folder), *settings]))[:16]


def content_digest(path: Path) -> str:
    """Hashing gigabytes on every run is too slow, so the answer is kept for as long as a large file is untouched."""
    status = path.stat()
    note = cache_folder() / "digests" / digest(str(path.resolve()), status.st_size, status.st_ctime_ns)[:16]
    with suppress(OSError):
        return note.read_text()
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if status.st_size > _LARGE_FILE:
        with suppress(OSError):
            write_atomically(note, found)
    return found


def on_disk(name: str, *, weights: bool, revision: str | None = None) -> Path | None:
    """The folder that `name` is, or its complete copy in the hub's cache."""
    path = Path(name).expanduser()
    if name and path.is_dir():
        return path
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except ValueError as error:
        raise ModelError(f"{name}: neither a folder nor a model name like 'owner/model'. Check the path.") from error
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    complete = any((folder / file).is_file() for file in _VOCABULARIES) and (not weights or checkpoint_files(folder))
    return folder if complete else None


def model_folder(name: str, *, weights: bool, revision: str | None = None) -> Path:
    """The folder of a model's settings and tokenizer, and its weights if asked, downloaded if need be."""
    if folder := on_disk(name, weights=weights, revision=revision):
        return folder
    if is_offline():
        raise ModelUnavailableError(
            f"{name}: not on this machine, and offline mode is on. "
            "Run `peeksum download -o DIR` where there is a network, and pass that folder."
        )
    from huggingface_hub import hf_hub_download, snapshot_download

    _ask(name, revision)
    try:
        # The branch is looked up once, so that the settings and the weights are of one commit.
        commit = Path(hf_hub_download(name, "config.json", revision=revision, tqdm_class=_bar(0))).parent.name
        download: Any = partial(snapshot_download, name, revision=commit, tqdm_class=_bar(0))
        folder = Path(download(allow_patterns=SETTINGS_FILES))
        for patterns in map(list, _CHECKPOINTS):
            if weights and not checkpoint_files(folder):
                files = download(allow_patterns=patterns, dry_run=True)
                if size := sum(file.file_size or 0 for file in files if file.will_download):
                    _log.info("Downloading %s, once: %s MB.", name, f"{math.ceil(size / 1e6):,}")
                folder = Path(download(allow_patterns=patterns, tqdm_class=_bar(size)))
    except Exception as error:  # the hub's client raises errors of several unrelated families
        raise _explain(name, error.__cause__ or error) from error
    return folder


def _bar(size: int) -> type:
    """In place of the hub's several bars: one that draws nothing, and logs the share of `size` bytes that has come."""
    from tqdm import tqdm

    class Logged(tqdm):
        percent = 0  # of the bar that is furthest on

        def __init__(self, *arguments: Any, name: str | None = None, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})
            self.bytes = 0

        def update(self, n: float | None = 1) -> None:
            self.bytes += int(n or 0)
            if size and Logged.percent < (percent := min(100 * self.bytes // size, 100)):
                Logged.percent = percent
                _log.info("%d%% downloaded...", percent, extra=PASSING)

    return Logged


def _ask(name: str, revision: str | None) -> None:
    """A download retries for minutes, and reports every failure alike. A plain request tells them apart."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

    url = hf_hub_url(name, "config.json", revision=revision)
    for pause in (*_PAUSES, None):
        try:
            get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
            return
        except Exception as error:
            if pause is None or _status(error) not in _BUSY:
                raise _explain(f"{name} at `model.revision` {revision}" if revision else name, error) from error
            time.sleep(pause)


def _status(error: BaseException) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _explain(name: str, error: BaseException) -> ModelError:
    status = _status(error)
    kinds = {kind.__name__ for kind in type(error).__mro__}
    if status in {401, 403, 404, 410, 451}:
        return RefusedError(
            f"{name}: no such folder, and the hub refused it (HTTP {status}). "
            "Check the name, log in if it is gated, or pass a model folder."
        )
    if kinds & {"ConnectError", "ProxyError"}:
        return ModelUnavailableError(
            f"{name}: not on this machine, and the hub cannot be reached ({first_line(error)}). "
            "Connect, or pass a folder written by `peeksum download`."
        )
    if "TimeoutException" in kinds:
        return ModelError(f"{name}: the hub timed out. Try again, raise HF_HUB_ETAG_TIMEOUT, or use --offline.")
    if isinstance(error, OSError) and error.strerror:
        return ModelError(f"{name}: cannot save the download ({error.strerror}). Free some space, or set HF_HOME.")
    cause = f"HTTP {status}" if status else first_line(error)
    return ModelError(f"{name}: the hub failed ({cause}). Try again later, or pass a model folder.")
