"""Choosing and loading an engine."""

import threading
from collections.abc import Collection
from dataclasses import replace
from typing import Any, Protocol
from weakref import WeakValueDictionary

from peeksum.errors import ConfigError, ModelError, PeeksumError, first_line
from peeksum.hub import checkpoint_files
from peeksum.models.card import ModelCard
from peeksum.models.conversion import converted_model
from peeksum.models.engines.protocol import Engine, Resources
from peeksum.models.engines.table import ENGINES, LAST_RESORT, PORTABLE, EngineRow
from peeksum.models.hardware import resolve_device, usable_cpus

_loaded: WeakValueDictionary[tuple[Any, ...], Engine] = WeakValueDictionary()
_loading = threading.Lock()


class EngineSettings(Protocol):
    """The `model` section of a pipeline."""

    engine: str
    precision: Any
    device: str
    threads: int | None


def load_engine(
    card: ModelCard,
    settings: EngineSettings,
    batch_size: int | None = None,
    *,
    needs: Collection[str] = (),
    long_passages: bool = False,
    verify: bool = True,
) -> tuple[Engine, list[str]]:
    """The engine that `settings` ask for, with the hooks that it `needs`, and warnings. Live pipelines share one."""
    card.require_seq2seq()
    if not card.manifest and not checkpoint_files(card.folder):
        raise ModelError(f"{card.name}: has no weights (model.safetensors or pytorch_model.bin). Use a whole model.")
    named = ENGINES.get(settings.engine)
    only_cpu = named and "cuda" not in named.precisions and settings.device == "auto"
    device = "cpu" if only_cpu else resolve_device(settings.device)
    row, precision, warnings = _choose(card, named, settings.precision, device.partition(":")[0], needs)
    resources = Resources(precision, device, settings.threads or usable_cpus(), batch_size, long_passages)
    folder = card.folder
    if row.exporter:
        folder, manifest = converted_model(card, precision, row, verify=verify)
        warnings += manifest["warnings"]
        row = row if manifest["precision"] else LAST_RESORT
        resources = replace(resources, precision=manifest["precision"] or "float32")
    key = (card.revision, row.name, resources)
    with _loading:
        if (engine := _loaded.get(key)) is None:
            try:
                engine = _loaded[key] = row.load(card, folder / row.name, resources)
            except PeeksumError:
                raise
            except Exception as error:  # no library's errors have a narrower family
                raise ModelError(
                    f"{folder}: cannot be loaded on {device} ({first_line(error)}). "
                    "Check `model.device`, or run `peeksum cache --clear`."
                ) from error
    return engine, warnings


def _choose(
    card: ModelCard, named: EngineRow | None, precision: str, device: str, needs: Collection[str]
) -> tuple[EngineRow, str, list[str]]:
    """The engine, its precision, and a line that says why if it is not the usual one."""
    if card.manifest:
        if (obstacle := PORTABLE.obstacle(card.family, needs)) or named not in (None, PORTABLE):
            cause = f"{obstacle}, and only it" if obstacle else f"only {PORTABLE.title}"
            raise ConfigError(f"{card.name}: {cause} can run a converted folder. Name the original model.")
        if precision not in ("auto", held := card.manifest["precision"]):
            raise ConfigError(f"`model.precision`: {card.name} holds {held} weights only. Use `auto`.")
        return PORTABLE, held, []
    if precision == "float16" and card.family in {"pegasus", "pegasus_x"}:
        raise ConfigError("`model.precision`: PEGASUS overflows in float16. Use bfloat16.")
    if named and device not in named.precisions:
        raise ConfigError(f"`model.engine`: {named.title} does not run on {device}. Use `auto`.")
    usual = sorted((row for row in ENGINES.values() if device in row.auto), key=lambda row: row.auto[device])
    obstacles: list[str] = []
    for row in [named] if named else usual:
        if precision not in ("auto", *row.precisions[device]):
            continue
        if obstacle := row.obstacle(card.family, needs):
            obstacles.append(obstacle)
            continue
        warnings = [f"{obstacle}, so the slower {row.name} engine is used." for obstacle in obstacles[:1]]
        return row, row.precisions[device][0] if precision == "auto" else precision, warnings
    if named and obstacles:
        raise ConfigError(f"`model.engine`: {obstacles[0]}. Use `auto`.")
    cause = f"{obstacles[0]}, and no other engine has" if obstacles else f"{(named or usual[0]).title} has no"
    raise ConfigError(f"`model.precision`: {cause} {precision} on {device}. Use `auto`.")
