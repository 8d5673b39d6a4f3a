"""Choosing and starting a chat model."""

import json
import logging
import re
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol
from weakref import WeakValueDictionary

from peeksum.errors import ConfigError, ModelError
from peeksum.hub import checkpoint_files
from peeksum.models.card import ModelCard
from peeksum.models.chat import gguf_export, llamacpp
from peeksum.models.chat.protocol import USUAL_CONTEXT, Chat
from peeksum.models.engines.protocol import Resources
from peeksum.models.engines.table import LAST_RESORT
from peeksum.models.hardware import gpu_lacks, resolve_device, usable_cpus
from peeksum.models.loading import EngineSettings
from peeksum.models.profiles import CHAT_MODEL
from peeksum.models.store import Manifest, model_place, stored_model

_FILE = Path("llamacpp", "model.gguf")
_SMALL = 1_500_000_000  # bytes of a checkpoint that four bits would harm too much
_TODAY = re.compile(r"strftime_now\([^)]*\)")  # in a template, it would make each day's answers differ
_log = logging.getLogger(__name__)
_loaded: WeakValueDictionary[tuple[Any, ...], Chat] = WeakValueDictionary()
_loading = threading.Lock()


class ChatSettings(EngineSettings, Protocol):
    server: str | None
    context: int | None


def load_chat(card: ModelCard, settings: ChatSettings, *, reads_all: bool) -> tuple[Chat, list[str]]:
    """The model, and warnings. One that `reads_all` of a document at once gets a longer context."""
    wanted = settings.context or (8 * USUAL_CONTEXT if reads_all else None)
    if settings.server:
        require_extra(card.name, "openai")
        from peeksum.models.chat.server import ServerChat

        return ServerChat(settings.server, card.name, wanted, takes_any=card.name == CHAT_MODEL), []
    if settings.engine not in ("auto", LAST_RESORT.name) or (card.kind == "gguf" and settings.engine != "auto"):
        raise ConfigError(f"`model.engine`: {settings.engine} cannot run the chat model {card.name}. Use `auto`.")
    key = (card.revision, wanted, settings.engine, settings.precision, settings.device, settings.threads)
    device, warnings = ("cpu", []) if card.kind == "gguf" else resolve_device(settings.device)
    with _loading:
        if (chat := _loaded.get(key)) is None:
            chat = _loaded[key] = _start(card, settings, device, wanted or USUAL_CONTEXT)
    if chat.engine_name != llamacpp.NAME and settings.engine == "auto" and device == "cpu":
        advice = "Install the extra `chat`" if not find_spec("xllamacpp") else "Pass it as a .gguf file"
        warnings.append(f"{card.name} runs on transformers, which is slow on a CPU. {advice} to speed it up.")
    return chat, warnings


def require_extra(name: str, package: str) -> None:
    if not find_spec(package):
        raise ConfigError(f"{name}: needs the extra `chat`. In a checkout of peeksum, run `pip install '.[chat]'`.")


def gguf_file(card: ModelCard, precision: str = "auto") -> Path | None:
    """The model as llama.cpp reads it, converted if need be. None if it cannot be."""
    if card.kind == "gguf":
        return card.folder
    template = _template(card)
    if precision not in ("auto", "int8") or not (find_spec("gguf") and gguf_export.can_export(card.folder)):
        return None
    is_small = sum(file.stat().st_size for file in checkpoint_files(card.folder)) < _SMALL
    precision = "int8" if is_small or precision == "int8" else "int4"

    def build(folder: Path) -> Manifest:
        _log.info("Converting %s for llama.cpp, once.", card.name)
        (folder / _FILE).parent.mkdir()
        gguf_export.export(card.folder, _TODAY.sub('"unknown"', template), folder / _FILE, precision)
        return {"name": card.name, "precision": precision}

    place = model_place(card.name, _FILE.parts[0], card.revision, precision)
    stored_model(place, build)
    return place / _FILE


def _start(card: ModelCard, settings: ChatSettings, device: str, context: int) -> Chat:
    threads = settings.threads or usable_cpus()
    if card.kind == "gguf":
        require_extra(card.name, "xllamacpp")
    suits = device == "cpu" and settings.engine == "auto" and find_spec("xllamacpp")
    if suits and (path := gguf_file(card, settings.precision)):
        context = min(context, llamacpp.trained_context(path) or context)
        return llamacpp.LlamaCppChat(card.name, path, f"{card.revision} {path.stat().st_size}", context, threads)
    _template(card)
    precisions = LAST_RESORT.precisions[device.partition(":")[0]]
    if settings.precision not in ("auto", *precisions):
        raise ConfigError(f"`model.precision`: transformers has no {settings.precision} on {device}. Use `auto`.")
    from peeksum.models.chat.transformers import TransformersChat

    usual = next(one for one in precisions if one not in gpu_lacks(device))
    resources = Resources(usual if settings.precision == "auto" else settings.precision, device, threads)
    return TransformersChat(card, resources, min(context, card.window))


def _template(card: ModelCard) -> str:
    """The model's chat template. Without one, it was not trained to follow instructions."""
    own, options = card.folder / "chat_template.jinja", card.folder / "tokenizer_config.json"
    template = (
        own.read_text("utf-8")
        if own.is_file()
        else options.is_file() and json.loads(options.read_bytes()).get("chat_template")
    )
    if not template:
        raise ModelError(
            f"{card.name}: a {card.family} model that is not sequence-to-sequence, and has no chat template. "
            "Use its instruction-tuned version, or PEGASUS, BART, T5 or the like."
        )
    return template if isinstance(template, str) else template[0]["template"]
