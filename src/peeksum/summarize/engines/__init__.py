"""Choosing and loading an engine."""

import threading
from typing import Any
from weakref import WeakValueDictionary

from peeksum.errors import ConfigError, ModelError, first_line
from peeksum.hub import checkpoint_files
from peeksum.summarize.card import ModelCard
from peeksum.summarize.engines.conversion import FAMILIES, SUBFOLDER, converted_model
from peeksum.summarize.engines.hardware import resolve_device, usable_cpus
from peeksum.summarize.engines.protocol import Engine
from peeksum.summarize.schema import ModelSettings

_loaded: WeakValueDictionary[tuple[Any, ...], Engine] = WeakValueDictionary()
_loading = threading.Lock()


def load_engine(
    card: ModelCard,
    settings: ModelSettings,
    batch_size: int | None = None,
    *,
    bias: bool = False,
    bulk: bool = False,
    verify: bool = True,
) -> tuple[Engine, list[str]]:
    """The engine that `settings` ask for, and warnings. Pipelines that are alive together share one.

    `bulk` says that the work will be batches of long passages.
    """
    if not card.manifest and not checkpoint_files(card.folder):
        raise ModelError(f"{card.name}: has no weights (model.safetensors or pytorch_model.bin). Use a whole model.")
    if settings.precision == "float16" and card.family in {"pegasus", "pegasus_x"}:
        raise ConfigError("`model.precision`: PEGASUS overflows in float16. Use bfloat16.")
    device = resolve_device(settings.device)
    name, warnings = _choose(card, settings, device, bias)
    precision: str = settings.precision
    if precision == "auto":
        precision = "bfloat16" if device != "cpu" else "int8" if name == "ctranslate2" else "float32"
    threads = settings.threads or usable_cpus()
    if name == "ctranslate2":
        if device == "cpu" and precision not in {"int8", "float32"}:
            raise ConfigError(f"`model.precision`: CTranslate2 has no {precision} on a CPU. Use int8 or float32.")
        folder, manifest = converted_model(card, precision, verify=verify)
        if card.manifest and settings.precision not in {"auto", manifest["precision"]}:
            raise ConfigError(f"`model.precision`: {card.name} holds {manifest['precision']} weights only. Use `auto`.")
        warnings += manifest["warnings"]
        name, precision = (name, manifest["precision"]) if manifest["precision"] else ("transformers", "float32")
    # Threads share the work of each step, and win where decoding dominates. Replicas never wait on each other, and
    # win on a batch of long passages. Beyond a few threads, one step no longer gets faster.
    replicas = 1 if device != "cpu" or name != "ctranslate2" else min(threads, 4) if bulk else max(1, threads // 8)
    key = (card.revision, name, precision, device, threads, replicas, batch_size)
    with _loading:
        if (engine := _loaded.get(key)) is not None:
            return engine, warnings
        if name == "ctranslate2":
            from peeksum.summarize.engines.fast import CTranslate2Engine

            try:
                engine = CTranslate2Engine(card, folder / SUBFOLDER, precision, device, threads, replicas, batch_size)
            except (RuntimeError, ValueError) as error:
                raise ModelError(
                    f"{folder}: cannot be loaded on {device} ({first_line(error)}). "
                    "Check `model.device`, or run `peeksum cache --clear`."
                ) from error
        else:
            import torch

            from peeksum.summarize.engines.reference import TransformersEngine

            if settings.threads or torch.get_num_threads() > threads:
                torch.set_num_threads(threads)
            engine = TransformersEngine(card, precision, device, batch_size)
        _loaded[key] = engine
    return engine, warnings


def _choose(card: ModelCard, settings: ModelSettings, device: str, bias: bool) -> tuple[str, list[str]]:
    """The engine's name, and a line that says why if it is not the usual one."""
    obstacle = None
    if bias:
        obstacle = "CTranslate2 has no hook for `constraints.bias`"
    elif card.family not in FAMILIES:
        obstacle = f"CTranslate2 cannot run a {card.family} model"
    if obstacle and settings.engine == "ctranslate2":
        raise ConfigError(f"`model.engine`: {obstacle}. Use `auto` or `transformers`.")
    if not obstacle and settings.engine != "transformers":
        suits = settings.precision in ({"auto", "int8", "float32"} if device == "cpu" else {"int8"})
        if suits or settings.engine == "ctranslate2" or card.manifest:
            return "ctranslate2", []
    cause = f"{obstacle}, and " if obstacle else ""
    if card.manifest:
        raise ConfigError(f"{card.name}: {cause}transformers cannot run a converted folder. Name the original model.")
    if settings.precision == "int8":
        raise ConfigError(f"`model.precision`: {cause}transformers has no int8 here. Use `auto`.")
    notice = obstacle and settings.engine == "auto" and device == "cpu"
    return "transformers", [f"{obstacle}, so the slower transformers engine is used."] if notice else []
