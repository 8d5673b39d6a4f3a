"""The engines that run a converted model: what each can convert, and how it is written and opened."""

from pathlib import Path
from typing import Any

from peeksum.models.card import ModelCard
from peeksum.models.engines.protocol import Engine

FAMILIES = {"ctranslate2": {"bart", "mt5", "pegasus", "t5"}, "onnxruntime": {"bart", "pegasus"}}
TITLES = {"ctranslate2": "CTranslate2", "onnxruntime": "ONNX Runtime"}


def write(runtime: str, card: ModelCard, model: Any, folder: Path, precision: str) -> None:
    """Write a loaded checkpoint into `folder`."""
    if runtime == "onnxruntime":
        from peeksum.models.engines.onnxruntime_export import export
    else:
        from peeksum.models.engines.ctranslate2_export import export
    export(card, model, folder, precision)


def start(
    runtime: str,
    card: ModelCard,
    folder: Path,
    precision: str,
    threads: int,
    device: str = "cpu",
    replicas: int = 1,
    batch_size: int | None = None,
) -> Engine:
    """The engine for what `write` put in `folder`."""
    if runtime == "onnxruntime":
        from peeksum.models.engines.onnxruntime import OnnxEngine

        return OnnxEngine(card, folder, precision, threads, batch_size)
    from peeksum.models.engines.ctranslate2 import CTranslate2Engine

    return CTranslate2Engine(card, folder, precision, device, threads, replicas, batch_size)
