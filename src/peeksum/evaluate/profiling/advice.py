"""What to change first, from the measurements that differ from the starting point in one thing."""

from collections.abc import Sequence
from typing import Any

from peeksum.evaluate.recommendation import duration

Row = dict[str, Any]

STAGES = {"tokenize_seconds": "tokenizing", "encode_seconds": "encoding", "decode_seconds": "decoding"}
CHANGES = {
    "engine": "the engine {engine} (`model.engine`, `model.precision`)",
    "beams": "a beam of {beams} (`generate.beams`)",
    "input_tokens": "passages of {input_tokens} tokens (`passages.tokens`)",
    "output_tokens": "outputs of {output_tokens} tokens (`generate.max_new_tokens`)",
    "batch": "{batch} passages to a call (`generate.batch_size`, `Pipeline.map`)",
    "callers": "{callers} calling at once",
}
_NOISE = 1.05


def differences(row: Row, start: Row) -> list[str]:
    """The factors in which `row` differs from the starting point."""
    return [factor for factor in CHANGES if row[factor] != start[factor]]


def advise(rows: Sequence[Row]) -> list[str]:
    """Sentences, the largest gain first. `rows[0]` is the starting point."""
    start = rows[0]
    total = sum(start[stage] for stage in STAGES)
    shares = ", ".join(f"{name} {start[stage] / total:.0%}" for stage, name in STAGES.items())
    lines = [f"At the starting point a call takes {duration(start['latency_seconds'])}: {shares}."]
    gains, losses = [], []
    for row in sorted(rows, key=lambda row: -row["passages_per_second"]):
        if len(changed := differences(row, start)) != 1:
            continue
        ratio = row["passages_per_second"] / start["passages_per_second"]
        effect = (
            f"{CHANGES[changed[0]].format(**row)}: {ratio:.2f} times the passages a second, "
            f"at {duration(row['latency_seconds'])} a call."
        )
        if row["passages_per_second_min"] > _NOISE * start["passages_per_second_max"]:
            gains.append(effect)
        elif _NOISE * row["passages_per_second_max"] < start["passages_per_second_min"]:
            losses.append(f"Slower with {effect}")
    lines += [f"{'Then' if index else 'First'} try {gain}" for index, gain in enumerate(gains)]
    if not gains:
        lines.append("No single change that was tried is faster by more than the spread between repeats.")
    return [*lines, *reversed(losses)]
