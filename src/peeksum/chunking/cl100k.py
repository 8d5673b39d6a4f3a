"""The cl100k ranks, from the place where tiktoken keeps them, so that one download serves both."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from peeksum.errors import ModelError, ModelUnavailableError, first_line
from peeksum.hub import is_offline
from peeksum.storage import write_atomically

NAME = "cl100k_base"
URL = "https://openaipublic.blob.core.windows.net/encodings/cl100k_base.tiktoken"
SHA256 = "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7"
_FIX = "Pass the path of a cl100k_base.tiktoken file, or set TIKTOKEN_CACHE_DIR."
_TIMEOUT_SECONDS = 10


def rank_file() -> bytes:
    """The content of cl100k_base.tiktoken, downloaded if need be."""
    default = Path(tempfile.gettempdir(), "data-gym-cache")
    folder = os.environ.get("TIKTOKEN_CACHE_DIR", os.environ.get("DATA_GYM_CACHE_DIR", default))
    path = Path(folder, hashlib.sha1(URL.encode(), usedforsecurity=False).hexdigest())
    state = "not on this machine"
    # To tiktoken, an empty setting means no cache.
    if folder:
        with suppress(OSError):
            if _is_intact(content := path.read_bytes()):
                return content
            state = f"the copy at {path} is damaged"
    content = _download(state)
    if folder:
        with suppress(OSError):  # a cache that cannot be written costs only another download
            write_atomically(path, content)
    return content


def _is_intact(content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == SHA256


def _download(state: str) -> bytes:
    if is_offline():
        raise ModelUnavailableError(f"{NAME}: {state}, and offline mode is on. {_FIX}")
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(URL, timeout=_TIMEOUT_SECONDS) as response:
            content: bytes = response.read()
    except (OSError, HTTPException) as error:
        raise ModelUnavailableError(
            f"{NAME}: {state}, and the download failed ({first_line(error)}). {_FIX}"
        ) from error
    if not _is_intact(content):
        raise ModelError(f"{NAME}: the download has the wrong SHA-256. {_FIX}")
    return content
