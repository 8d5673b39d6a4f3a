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
from peeksum.models.engines.protocol import Decoding, Engine, Resources
from peeksum.models.engines.table import ENGINES, LAST_RESORT, PORTABLE, EngineRow, in_order
from peeksum.models.hardware import gpu_lacks, resolve_device, unusable_gpu, usable_cpus

_loaded: WeakValueDictionary[tuple[Any, ...], Engine] = WeakValueDictionary()
_loading = threading.Lock()
_OVERFLOW_IN_FLOAT16 = {"bigbird_pegasus", "longt5", "mt5", "pegasus", "pegasus_x", "t5"}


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
    device, warnings = ("cpu", []) if only_cpu else resolve_device(settings.device)

    def load_on(device: str) -> tuple[Engine, list[str]]:
        choices, notes = _choices(card, named, settings.precision, device, needs)
        resources = Resources("", device, settings.threads or usable_cpus(), batch_size, long_passages)
        engine, faults = _load(card, choices, resources, verify)
        return engine, [*notes, *faults]

    if device != "cpu" and settings.device == "auto":
        try:
            engine, notes = load_on(device)
            engine.generate([[card.end]], Decoding(max_new_tokens=1))  # CTranslate2 looks for cuBLAS only now
            return engine, notes
        except (ModelError, RuntimeError) as error:
            device, warnings = "cpu", [unusable_gpu(error)]
    engine, notes = load_on(device)
    return engine, [*warnings, *notes]


def _load(
    card: ModelCard, choices: list[tuple[EngineRow, str]], resources: Resources, verify: bool
) -> tuple[Engine, list[str]]:
    """The first of `choices` whose conversion matches the checkpoint."""
    warnings: list[str] = []
    for row, precision in [*choices, (LAST_RESORT, "float32")]:
        folder = card.folder
        if row.exporter:
            folder, manifest = converted_model(card, precision, row, verify=verify)
            warnings, precision = list(manifest["warnings"]), manifest["precision"]
        if precision:
            break
    resources = replace(resources, precision=precision)
    key = (card.revision, row.name, resources)
    with _loading:
        if (engine := _loaded.get(key)) is None:
            try:
                engine = _loaded[key] = row.load(card, folder / row.name, resources)
            except PeeksumError:
                raise
            except Exception as error:  # no library's errors have a narrower family
                raise ModelError(
                    f"{folder}: cannot be loaded on {resources.device} ({first_line(error)}). "
                    "Check `model.device`, or run `peeksum cache --clear`."
                ) from error
    return engine, warnings


def _choices(
    card: ModelCard, named: EngineRow | None, precision: str, device: str, needs: Collection[str]
) -> tuple[list[tuple[EngineRow, str]], list[str]]:
    """The engines that would serve, best first, each with its precision; and why, if only the slowest is left."""
    if card.manifest:
        if (obstacle := PORTABLE.obstacle(card.family, needs)) or named not in (None, PORTABLE):
            cause = f"{obstacle}, and only it" if obstacle else f"only {PORTABLE.title}"
            raise ConfigError(f"{card.name}: {cause} can run a converted folder. Name the original model.")
        if precision not in ("auto", held := card.manifest["precision"]):
            raise ConfigError(f"`model.precision`: {card.name} holds {held} weights only. Use `auto`.")
        return [(PORTABLE, held)], []
    if precision == "float16" and card.family in {"pegasus", "pegasus_x"}:
        raise ConfigError("`model.precision`: PEGASUS overflows in float16. Use bfloat16.")
    kind = device.partition(":")[0]
    if named and kind not in named.precisions:
        raise ConfigError(f"`model.engine`: {named.title} does not run on {kind}. Use `auto`.")
    rows = [row for row in ([named] if named else in_order(kind)) if precision in ("auto", *row.precisions[kind])]
    obstacles = [obstacle for row in rows if (obstacle := row.obstacle(card.family, needs))]
    unfit = gpu_lacks(device) | ({"float16"} if card.family in _OVERFLOW_IN_FLOAT16 else set())
    if choices := [
        (row, next(one for one in row.precisions[kind] if one not in unfit) if precision == "auto" else precision)
        for row in rows
        if not row.obstacle(card.family, needs)
    ]:
        is_slow = choices[0][0] is LAST_RESORT and rows[0] is not LAST_RESORT
        return choices, [f"{obstacles[-1]}, so the slower {LAST_RESORT.name} engine is used."] if is_slow else []
    if named and obstacles:
        raise ConfigError(f"`model.engine`: {obstacles[0]}. Use `auto`.")
    cause = f"{obstacles[-1]}, and no other engine has" if obstacles else f"{named.title if named else 'no engine'} has"
    raise ConfigError(f"`model.precision`: {cause} {'no ' * bool(named)}{precision} on {kind}. Use `auto`.")
