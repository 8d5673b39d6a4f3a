"""What a profile measures."""

from dataclasses import dataclass, fields, replace
from itertools import product
from typing import Annotated

from pydantic import BeforeValidator, Field, PositiveInt

from peeksum.errors import ConfigError
from peeksum.models.card import ModelCard
from peeksum.summarize.schema import Section

_Commas = BeforeValidator(lambda value: [*map(str.strip, value.split(","))] if isinstance(value, str) else value)
_Counts = Annotated[tuple[PositiveInt, ...], _Commas, Field(min_length=1)]
_LONGEST_BY_DEFAULT = 1024
_SHORTEST_INPUT = 8  # leaves room for text between the special tokens


class ProfileSettings(Section):
    """The first value of each list is the starting point, from which the others are varied."""

    model: str | None = None
    random_weights: bool = False
    engines: Annotated[tuple[str, ...], _Commas] = ()
    beams: _Counts = (1, 2, 4)
    input_tokens: _Counts | None = None
    output_tokens: _Counts | None = None
    batch: _Counts = (1, 4)
    callers: _Counts = (1, 4)
    repeats: PositiveInt = 3
    full: bool = False
    device: str = "auto"
    threads: PositiveInt | None = None


@dataclass(frozen=True)
class Workload:
    """`callers` threads at once, each handing the engine `batch` passages."""

    beams: int
    input_tokens: int
    output_tokens: int
    batch: int
    callers: int


FACTORS = tuple(field.name for field in fields(Workload))


def plan_workloads(settings: ProfileSettings, card: ModelCard) -> list[Workload]:
    """The starting point first. Unless `full`: beams by input length, and each other factor by itself."""
    longest = min(card.window, _LONGEST_BY_DEFAULT)
    room = card.output_window - 1 - len(card.forced_start)
    inputs = settings.input_tokens or [max(longest // part, _SHORTEST_INPUT) for part in (2, 8, 1)]
    outputs = settings.output_tokens or [min(tokens, room) for tokens in (32, 16, 64)]
    for flag, values, low, high in [("input", inputs, _SHORTEST_INPUT, card.window), ("output", outputs, 2, room)]:
        if min(values) < low or max(values) > high:
            raise ConfigError(f"--{flag}-tokens: {card.name} can be timed on {low} to {high}. Stay within that.")
    grid = [Workload(*point) for point in product(settings.beams, inputs, outputs, settings.batch, settings.callers)]
    start = grid[0]
    return [
        workload
        for workload in dict.fromkeys(grid)
        if settings.full
        or replace(workload, beams=start.beams, input_tokens=start.input_tokens) == start
        or sum(getattr(workload, name) != getattr(start, name) for name in FACTORS) == 1
    ]
