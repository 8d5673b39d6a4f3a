"""From an experiment file to its data sets and its strategies, with every grid spelled out."""

import difflib
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from peeksum.errors import ConfigError
from peeksum.evaluate.dataset import FORMAT, Dataset, Format, Name, OneOrMore
from peeksum.summarize.config import ConfigSource, load_config
from peeksum.summarize.schema import OptionalModel, PipelineConfig, Section, validate
from peeksum.summarize.yamlfile import load_yaml

POOLED = "all"  # what the results call every data set together

_AnySpelling = BeforeValidator(lambda value: str(value).strip().lower().replace("-", "").replace("rougel", "rougeL"))
_Values = Annotated[tuple[Any, ...], OneOrMore, Field(min_length=1)]
_EmptyIfNone = BeforeValidator(lambda value: {} if value is None else value)
_Grid = Annotated[dict[str, _Values], _EmptyIfNone]
_OF_THE_MODEL = ("model.", "generate.")


class Settings(Section):
    """An experiment file."""

    format: Format = FORMAT
    title: Name = "Summarization strategies compared"
    datasets: _Values
    strategies: _Values
    set: Annotated[dict[str, Any], _EmptyIfNone] = Field(default_factory=dict)
    """Pipeline settings for every strategy."""
    grid: _Grid = Field(default_factory=dict)
    """Pipeline settings, each with the values that every strategy tries."""
    baseline: str | None = None
    """By default `truncate`, or else the first strategy."""
    metric: Annotated[Literal["rouge1", "rouge2", "rougeL", "rougeLsum"], _AnySpelling] = "rouge1"
    """What the tests, the front and the recommendation go by."""
    entailment: OptionalModel = "auto"
    """The model that judges whether generated sentences are supported: `auto`, `none` or a name."""
    latency_budget: float | None = Field(None, gt=0)
    """Seconds within which 95% of the documents must be done."""
    folds: int | None = Field(None, ge=2)
    """Fit the salience model on the data, each document being tested on a model that never saw it."""
    fitting_limit: int = Field(500, ge=1)
    """With `folds`, rows outside `limit` are used for fitting, up to this many rows of each data set in all."""
    seed: int = Field(0, ge=0)
    cold_start: bool = True
    """Run each strategy once in a new process, for its cold start and its peak memory."""
    examples: int = Field(5, ge=0)
    """Documents of each data set that the report shows."""

    @field_validator("datasets", "strategies")
    @classmethod
    def _entries(cls, entries: tuple[Any, ...]) -> tuple[Any, ...]:
        for number, entry in enumerate(entries, 1):
            if not isinstance(entry, str | Path | Mapping):
                raise ValueError(f"entry {number} is {entry!r:.60}. Give a name, a path or `key: value` pairs")
        return entries


class _Variation(Section):
    """The keys of a strategy that are not pipeline settings."""

    name: Name | None = None
    extends: str | Path = "select"
    grid: _Grid = Field(default_factory=dict)


@dataclass(frozen=True)
class Strategy:
    """One point of a grid."""

    name: str
    config: PipelineConfig
    sets_length: bool  # then a data set's `words` does not apply

    def words_for(self, dataset: Dataset) -> int | str | None:
        """The length to ask for, if it is not the config's."""
        return None if self.sets_length else dataset.words

    @property
    def uses_model(self) -> bool:
        return self.config.passages.method != "none"

    @property
    def uses_salience(self) -> bool:
        """Whether the salience model has a say in the summary. Under `truncate` and `whole` it has none."""
        passages, merge = self.config.passages, self.config.merge
        chooses = passages.method not in ("first", "whole") or merge.method != "concatenate" or merge.fill
        return chooses and self.config.select.method == "salience"


@dataclass(frozen=True)
class Experiment:
    """An experiment file, resolved."""

    settings: Settings
    datasets: list[Dataset]
    strategies: list[Strategy]
    baseline: str


def load_experiment(source: ConfigSource, overrides: Mapping[str, Any] | None = None) -> Experiment:
    """Paths in a file are relative to it; those in a dict, to the working folder."""
    if isinstance(source, Mapping):
        values, base, where = dict(source), Path(), "experiment"
    else:
        values, base, where = load_yaml(Path(source)), Path(source).parent, str(source)
    settings = validate(Settings, values | dict(overrides or {}), where)
    datasets = [
        _dataset(entry, base, f"{where}, data set {number}") for number, entry in enumerate(settings.datasets, 1)
    ]
    strategies = [
        strategy
        for number, entry in enumerate(settings.strategies, 1)
        for strategy in _strategies(entry, settings, base, f"{where}, strategy {number}")
    ]
    names = [strategy.name for strategy in strategies]
    labels = [dataset.label for dataset in datasets] + [POOLED] * (len(datasets) > 1)
    for kind, used in [("data sets", labels), ("strategies", names)]:
        name, count = Counter(used).most_common(1)[0]
        if count > 1:
            raise ConfigError(f"{where}: two {kind} would be called {name!r}. Give one a `name` of its own.")
    baseline = settings.baseline or next((name for name in names if name.partition("(")[0] == "truncate"), names[0])
    if baseline not in names:
        raise ConfigError(f"{where}: `baseline`: no strategy is called {baseline!r}. Use one of {', '.join(names)}.")
    return Experiment(settings, datasets, strategies, baseline)


def plain(settings: Section) -> dict[str, Any]:
    """Settings as JSON values. A function, which only Python can pass, is given by name."""

    def spell(value: Any) -> str:
        return f"{value.__module__}.{getattr(value, '__qualname__', value)}" if callable(value) else str(value)

    return dict(json.loads(json.dumps(settings.model_dump(), default=spell)))


def _dataset(entry: str | Path | Mapping[str, Any], base: Path, where: str) -> Dataset:
    values = dict(entry) if isinstance(entry, Mapping) else {"path": entry}
    path = values.get("path")
    if isinstance(path, str | Path) and Path(path).suffix.lower() in (".yaml", ".yml"):
        manifest = base / Path(values.pop("path")).expanduser()
        described = validate(Dataset, load_yaml(manifest), str(manifest))
        values, base = {"name": manifest.stem} | described.model_dump(exclude_unset=True) | values, manifest.parent
    dataset = validate(Dataset, values, where)
    return dataset.model_copy(update={"path": base / dataset.path.expanduser()}) if dataset.path else dataset


def _strategies(
    entry: str | Path | Mapping[str, Any], settings: Settings, base: Path, where: str
) -> Iterator[Strategy]:
    own = dict(entry) if isinstance(entry, Mapping) else {"extends": entry}
    for key in own.keys() - _Variation.model_fields.keys():
        if nearest := difflib.get_close_matches(str(key).lower(), _Variation.model_fields, n=1, cutoff=0.7):
            raise ConfigError(f"{where}: unknown key `{key}`. Did you mean `{nearest[0]}`?")
    variation = validate(_Variation, {key: own.pop(key) for key in _Variation.model_fields if key in own}, where)
    name = variation.name or Path(variation.extends).stem

    def apply(source: ConfigSource, layer: Mapping[str, Any], place: str) -> PipelineConfig:
        try:
            return load_config(source, layer, base=base)
        except ConfigError as error:
            raise ConfigError(f"{place}: {str(error).removeprefix('override: ')}") from None

    config = apply(variation.extends, {}, where)
    config = apply(config.model_dump(), settings.set, f"{where} with `set`")
    config = apply(config.model_dump(), own, where)
    shared = settings.grid
    if config.passages.method == "none":  # it would be the same strategy under several names
        shared = {key: values for key, values in shared.items() if not key.startswith(_OF_THE_MODEL)}
    grid = shared | variation.grid
    for values in product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        varied = ", ".join(f"{key}={value}" for key, value in point.items())
        # A cache would hide the latency, and a fallback would put one model's scores under another's name.
        final = apply(config.model_dump(), point | {"cache": False, "model.fallback": None}, f"{where}, `grid`")
        sets_length = bool({"words", "sentences"} & {*own, *point})
        yield Strategy(f"{name}({' '.join(varied.split())})" if varied else name, final, sets_length)
