"""A GGUF file on llama.cpp, in this process."""

import os
import secrets
import threading
from pathlib import Path
from typing import Any

from peeksum.errors import ModelError, first_line
from peeksum.models.chat.protocol import Ask, Reply, absorb, request_body

NAME = "llama.cpp"
LLAMA_CPP_OPTIONS = {"chat_template_kwargs": {"enable_thinking": False}, "return_progress": True}
_BATCH = 256  # tokens read between two chances to stop


class LlamaCppChat:
    """Threads take turns."""

    engine_name = NAME

    def __init__(self, name: str, path: Path, identity: str, context: int, threads: int) -> None:
        import xllamacpp

        self.name, self.identity, self.context = name, identity, context
        self._owner, self._turn = os.getpid(), threading.Lock()
        options = xllamacpp.CommonParams()
        options.model.path = str(path)
        options.n_ctx, options.n_batch, options.n_ubatch, options.n_parallel = context, _BATCH, _BATCH, 1
        options.cpuparams.n_threads = options.cpuparams_batch.n_threads = threads
        options.load_mode = (
            xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
        )  # mapped, weights are held twice once repacked
        options.cache_ram_mib, options.verbosity, options.warmup, options.offline = 0, -1, False, True
        # The library always listens on a port of loopback. Nothing here uses it, so nobody is given its key.
        options.hostnames, options.api_keys, options.ui = ["127.0.0.1"], [secrets.token_hex()], False
        try:
            self._server = xllamacpp.Server(options)
        except RuntimeError as error:
            raise ModelError(
                f"{name}: llama.cpp cannot load it ({first_line(error)}). Check the file, and the free memory."
            ) from error

    def answer(self, ask: Ask) -> Reply:
        if os.getpid() != self._owner:
            raise ModelError(
                f"{self.name}: was loaded before this process was forked, and llama.cpp's threads are not inherited. "
                "Load it after the fork, or use the `spawn` start method."
            )
        reply, faults, interruptions = Reply(), list[dict[str, Any]](), list[BaseException]()

        def is_over(chunk: dict[str, Any]) -> bool:
            try:
                faults.extend([chunk["error"]] if "error" in chunk else ())
                absorb(reply, chunk)
                return not ask.goes_on(reply)
            except BaseException as interruption:  # the library would swallow Ctrl-C
                interruptions.append(interruption)
                return True

        with self._turn:
            self._server.handle_chat_completions(request_body(ask) | LLAMA_CPP_OPTIONS, is_over)
        if interruptions:
            raise interruptions[0]
        if faults and faults[0].get("type") != "exceed_context_size_error":
            raise ModelError(f"{self.name}: llama.cpp failed ({faults[0].get('message')}). Use another chat model.")
        return Reply(stop="too long") if faults else reply


def trained_context(path: Path) -> int | None:
    """The context that a GGUF file states. It stands in the first few keys, before the vocabulary."""
    try:
        with path.open("rb") as file:
            opening = file.read(1 << 16)
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}. Check the path.") from error
    if not opening.startswith(b"GGUF"):
        raise ModelError(f"{path}: not a GGUF file. Download it again.")
    _, found, rest = opening.partition(b".context_length\x04\0\0\0")  # the key, and the type of a 32-bit number
    return int.from_bytes(rest[:4], "little") if found else None
