"""A profile from start to end."""

import gc
import json
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.errors import ConfigError
from peeksum.evaluate.environment import describe_machine
from peeksum.evaluate.experiment import plain
from peeksum.evaluate.journal import claimed
from peeksum.evaluate.profiling.advice import advise
from peeksum.evaluate.profiling.timing import Bench
from peeksum.evaluate.profiling.weights import with_random_weights
from peeksum.evaluate.profiling.workloads import ProfileSettings, Workload, plan_workloads
from peeksum.evaluate.report.profile import render_profile
from peeksum.evaluate.report.spreadsheet import write_csv
from peeksum.hub import checkpoint_files
from peeksum.models.card import ModelCard
from peeksum.models.engines.table import BEAMS
from peeksum.models.fallback import choose_card
from peeksum.models.loading import load_engine
from peeksum.storage import write_atomically
from peeksum.summarize.config import load_config
from peeksum.summarize.schema import ModelSettings, validate

FORMAT = 1
_ENGINES = ("auto", "transformers")
_FULL_ENGINES = (*_ENGINES, "ctranslate2:float32")


def profile(values: Mapping[str, Any], folder: Path, progress: Callable[[str], None]) -> dict[str, Any]:
    """Time a model under `values`, which are `ProfileSettings`. Returns what it writes to profile.json."""
    settings = validate(ProfileSettings, values, "profile")
    names = settings.engines or (_FULL_ENGINES if settings.full else _ENGINES)
    engines = {name: _engine(name, settings) for name in names}
    card, warnings = _card(settings)
    workloads = plan_workloads(settings, card)
    weightless = not card.manifest and not checkpoint_files(card.folder)
    random = settings.random_weights or weightless
    with claimed(folder):
        if random:
            warnings.append(f"{card.name} was timed on random weights: the times are real, but it wrote no real text.")
            progress(f"Building random weights for {card.name}")
            card = with_random_weights(card)
        rows: list[dict[str, Any]] = []
        cold: dict[str, dict[str, float]] = {}
        for name, model in engines.items():
            own = workloads if settings.full or not rows else workloads[:1]
            try:
                timer = _EngineTimer(card, model, own, verify=not random, progress=progress)
            except ConfigError as error:
                if settings.engines or not rows:
                    raise
                warnings.append(f"The engine {name} was left out: {error}")
                continue
            warnings += [warning for warning in timer.warnings if warning not in warnings]
            if timer.label not in cold:
                cold[timer.label] = timer.cold_start()
                rows += timer.warm(settings.repeats)
            del timer  # one model in memory at a time
        label = {"model": card.name, "weights": "random" if random else "trained"}
        result = {"format": FORMAT, "finished": datetime.now(UTC).isoformat(timespec="seconds"), **label}
        result |= {"settings": plain(settings), **describe_machine()}
        result |= {"advice": advise(rows), "warnings": warnings, "cold": cold, "rows": rows}
        write_csv(folder / "profile.csv", [label | row | {"format": FORMAT} for row in rows])
        write_atomically(folder / "profile.json", json.dumps(result, indent=2) + "\n")
        write_atomically(folder / "profile.html", render_profile(result))
    return result


def _engine(name: str, settings: ProfileSettings) -> ModelSettings:
    engine, _, precision = name.partition(":")
    values = {"engine": engine, "precision": precision or "auto", "device": settings.device}
    return validate(ModelSettings, values | {"threads": settings.threads}, "profile")


def _card(settings: ProfileSettings) -> tuple[ModelCard, list[str]]:
    model = load_config(overrides={"model.name": settings.model} if settings.model is not None else None).model
    return choose_card(model, weights=not settings.random_weights)


class _EngineTimer:
    """One engine, from its first load to its warm rows."""

    def __init__(
        self,
        card: ModelCard,
        model: ModelSettings,
        workloads: list[Workload],
        verify: bool,
        progress: Callable[[str], None],
    ) -> None:
        self._workloads, self._progress = workloads, progress
        rows = max(workload.batch * workload.beams for workload in workloads)
        needs = [BEAMS] if any(workload.beams > 1 for workload in workloads) else []
        progress(f"Loading {card.name} on the engine {model.engine}")
        # The first load also imports the engine and may convert the model, neither of which a later load repeats.
        started = time.perf_counter()
        load_engine(card, model, rows, needs=needs, verify=verify)
        self._loads = {"first_load_seconds": time.perf_counter() - started}
        gc.collect()  # an engine that is still alive would be shared, not loaded
        started = time.perf_counter()
        engine, self.warnings = load_engine(card, model, rows, needs=needs, verify=verify)
        self._loads["load_seconds"] = time.perf_counter() - started
        self.label, self._device = f"{engine.name}:{engine.precision}", engine.device
        self._bench = Bench(engine, ModelTokenizer.load(card.folder))

    def cold_start(self) -> dict[str, float]:
        """The loads, and the first call, which is also the warm-up."""
        start = self._workloads[0]
        return self._loads | {"first_call_seconds": self._bench.run(start, start.output_tokens)[0]}

    def warm(self, repeats: int) -> list[dict[str, Any]]:
        started, steps, total = time.perf_counter(), count(1), repeats * len(self._workloads)

        def step() -> None:
            done = next(steps)
            left = timedelta(seconds=round((time.perf_counter() - started) * (total - done) / done))
            self._progress(f"[{done}/{total}, about {left} left] {self.label}")

        rows = self._bench.measure(self._workloads, repeats, step)
        return [{"engine": self.label, "device": self._device} | row for row in rows]
