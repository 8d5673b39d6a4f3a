"""Choosing and loading an engine."""

import threading
from importlib.util import find_spec
from typing import Any
from weakref import WeakValueDictionary

from peeksum.errors import ConfigError, ModelError, first_line
from peeksum.hub import checkpoint_files
from peeksum.models.card import ModelCard
from peeksum.models.conversion import converted_model
from peeksum.models.engines import table as runtimes
from peeksum.models.engines.protocol import Engine
from peeksum.models.engines.table import FAMILIES, TITLES
from peeksum.models.hardware import resolve_device, usable_cpus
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
    device = "cpu" if (settings.engine, settings.device) == ("onnxruntime", "auto") else resolve_device(settings.device)
    name, warnings = _choose(card, settings, device, bias)
    precision = _precision(card, settings.precision, name, device)
    if name in FAMILIES:
        folder, manifest = converted_model(card, precision, name, verify=verify)
        warnings += manifest["warnings"]
        name, precision = (name, manifest["precision"]) if manifest["precision"] else ("transformers", "float32")
    threads = settings.threads or usable_cpus()
    # Threads share the work of each step, and win where decoding dominates. Replicas never wait on each other, and
    # win on a batch of long passages.
    replicas = 1 if device != "cpu" or name != "ctranslate2" else min(threads, 4) if bulk else max(1, threads // 8)
    key = (card.revision, name, precision, device, threads, replicas, batch_size)
    with _loading:
        if (engine := _loaded.get(key)) is not None:
            return engine, warnings
        if name in FAMILIES:
            try:
                engine = runtimes.start(name, card, folder / name, precision, threads, device, replicas, batch_size)
            except Exception as error:  # neither runtime's errors have a narrower family
                raise ModelError(
                    f"{folder}: cannot be loaded on {device} ({first_line(error)}). "
                    "Check `model.device`, or run `peeksum cache --clear`."
                ) from error
        else:
            import torch

            from peeksum.models.engines.transformers import TransformersEngine

            if settings.threads or torch.get_num_threads() > threads:
                torch.set_num_threads(threads)
            engine = TransformersEngine(card, precision, device, batch_size)
        _loaded[key] = engine
    return engine, warnings


def _choose(card: ModelCard, settings: ModelSettings, device: str, bias: bool) -> tuple[str, list[str]]:
    """The engine's name, and a line that says why if it is not the usual one."""
    name: str = settings.engine
    if name == "auto":
        suits = settings.precision in ({"auto", "int8", "float32"} if device == "cpu" else {"int8"})
        name = "ctranslate2" if suits or card.manifest else "transformers"
    obstacle = ""
    if name in FAMILIES and bias:
        obstacle = f"{TITLES[name]} has no hook for `constraints.bias`"
    elif name in FAMILIES and card.family not in FAMILIES[name]:
        obstacle = f"{TITLES[name]} cannot run a {card.family} model"
    if card.manifest and (obstacle or name != "ctranslate2"):
        cause = f"{obstacle}, and only it" if obstacle else "only CTranslate2"
        raise ConfigError(f"{card.name}: {cause} can run a converted folder. Name the original model.")
    if obstacle and settings.engine != "auto":
        raise ConfigError(f"`model.engine`: {obstacle}. Use `auto` or `transformers`.")
    if name == "onnxruntime" and not (device == "cpu" and find_spec("onnx") and find_spec("onnxruntime")):
        raise ConfigError("`model.engine`: onnxruntime needs the CPU, and the extra `onnx`. Install it, or use `auto`.")
    return ("transformers", [f"{obstacle}, so the slower transformers engine is used."]) if obstacle else (name, [])


def _precision(card: ModelCard, wanted: str, engine: str, device: str) -> str:
    if card.manifest and wanted not in {"auto", card.manifest["precision"]}:
        raise ConfigError(
            f"`model.precision`: {card.name} holds {card.manifest['precision']} weights only. Use `auto`."
        )
    if wanted == "auto":
        return "bfloat16" if device != "cpu" else "int8" if engine in FAMILIES else "float32"
    if wanted == "float16" and card.family in {"pegasus", "pegasus_x"}:
        raise ConfigError("`model.precision`: PEGASUS overflows in float16. Use bfloat16.")
    if wanted == "int8" and engine not in FAMILIES:
        raise ConfigError("`model.precision`: this needs the transformers engine, which has no int8. Use `auto`.")
    if wanted not in {"int8", "float32"} and engine in FAMILIES and device == "cpu":
        raise ConfigError(f"`model.precision`: {TITLES[engine]} has no {wanted} on a CPU. Use int8 or float32.")
    return wanted
