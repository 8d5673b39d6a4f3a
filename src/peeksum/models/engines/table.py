"""What each engine can do, and where its code is."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from peeksum.models.card import ModelCard
from peeksum.models.engines.protocol import Engine, Resources

BEAMS, NO_REPEATS, BIAS = "generate.beams", "generate.no_repeat_ngram_size", "constraints.bias"


@dataclass(frozen=True)
class EngineRow:
    """An engine. Its modules are imported only when it is used."""

    name: str
    title: str
    module: str  # has `load(card, folder, resources) -> Engine`
    exporter: str | None  # has `export(card, model, folder, precision)`; None if it runs the checkpoint itself
    precisions: Mapping[str, tuple[str, ...]]  # for each kind of device that it runs on, the default first
    auto: Mapping[str, int]  # its place in the order that `engine: auto` tries, for each kind of device
    families: Collection[str] | None  # None: any seq2seq model
    hooks: Collection[str]  # the settings that not every engine can follow
    packages: tuple[str, ...] = ()  # that a plain install lacks
    extra: str = ""  # that installs them
    layout: str = ""  # the version of what the exporter writes. Cached conversions of another are made again

    def obstacle(self, family: str, needs: Collection[str]) -> str | None:
        """Why this engine cannot run such a model under these settings, if it cannot."""
        if lacking := sorted(set(needs) - set(self.hooks)):
            return f"{self.title} has no hook for `{lacking[0]}`"
        if self.families is not None and family not in self.families:
            return f"{self.title} cannot run a {family} model"
        if not all(map(find_spec, self.packages)):
            return f"{self.title} needs the extra `{self.extra}`, which is not installed"
        return None

    def load(self, card: ModelCard, folder: Path, resources: Resources) -> Engine:
        """The engine for the weights in `folder`."""
        return import_module(self.module).load(card, folder, resources)

    def export(self, card: ModelCard, model: Any, folder: Path, precision: str) -> None:
        """Write a loaded checkpoint into `folder`."""
        import_module(str(self.exporter)).export(card, model, folder, precision)


_CTRANSLATE2 = EngineRow(
    "ctranslate2",
    "CTranslate2",
    module=f"{__package__}.ctranslate2",
    exporter=f"{__package__}.ctranslate2_export",
    precisions={"cpu": ("int8", "float32"), "cuda": ("bfloat16", "float16", "float32", "int8")},
    auto={"cpu": 2, "cuda": 2},
    families={"bart", "mt5", "pegasus", "t5"},
    hooks={BEAMS, NO_REPEATS},
)
_TRANSFORMERS = EngineRow(
    "transformers",
    "transformers",
    module=f"{__package__}.transformers",
    exporter=None,
    precisions={"cpu": ("float32", "bfloat16", "float16"), "cuda": ("bfloat16", "float16", "float32")},
    auto={"cpu": 3, "cuda": 1},
    families=None,
    hooks={BEAMS, NO_REPEATS, BIAS},
)
_ONNXRUNTIME = EngineRow(
    "onnxruntime",
    "ONNX Runtime",
    module=f"{__package__}.onnxruntime",
    exporter=f"{__package__}.onnxruntime_export",
    precisions={"cpu": ("int8", "float32")},
    auto={"cpu": 1},
    families={"bart", "pegasus"},
    hooks=(),
    layout="2",
)

ENGINES = {row.name: row for row in (_ONNXRUNTIME, _CTRANSLATE2, _TRANSFORMERS)}
PORTABLE = _CTRANSLATE2  # the engine of exported folders
LAST_RESORT = _TRANSFORMERS  # when no conversion matches its checkpoint


def in_order(device: str) -> list[EngineRow]:
    """The engines that `engine: auto` tries on a kind of device."""
    return sorted((row for row in ENGINES.values() if device in row.auto), key=lambda row: row.auto[device])
