"""The report of a profile."""

from typing import Any

from matplotlib.figure import Figure

from peeksum.evaluate.profiling.advice import STAGES, Row, differences
from peeksum.evaluate.recommendation import duration
from peeksum.evaluate.report.drawing import COLOURS, MARKERS, as_svg, stacked_bars
from peeksum.evaluate.report.page import render


def render_profile(result: dict[str, Any]) -> bytes:
    rows, start = result["rows"], result["rows"][0]
    near = [row for row in rows if len(differences(row, start)) <= 1]
    labels = [", ".join(f"{name} {row[name]}" for name in differences(row, start)) or "starting point" for row in near]
    parts = {name: [row[stage] for row in near] for stage, name in STAGES.items()}
    notes = [duration(row["latency_seconds"]) for row in near]
    return render(
        "profile.html.jinja",
        title=f"Where the time goes: {result['model']}",
        run=result,
        stages_chart=stacked_bars(labels, parts, notes, "Seconds for one call"),
        curves_chart=_curves(rows),
    )


@as_svg
def _curves(rows: list[Row]) -> Figure:
    """Latency against input length for each beam, and what batching and callers trade for throughput."""
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    lengths, load = figure.subplots(1, 2)
    grid = [row for row in rows if set(differences(row, rows[0])) <= {"beams", "input_tokens"}]
    for index, beams in enumerate(sorted({row["beams"] for row in grid})):
        points = sorted((row["input_tokens"], row["latency_seconds"]) for row in grid if row["beams"] == beams)
        lengths.plot(*zip(*points, strict=True), label=f"beams {beams}", **_look(index))
    lengths.set(xlabel="Input tokens", ylabel="Seconds for one call")
    loaded = [row for row in rows if set(differences(row, rows[0])) <= {"batch", "callers"}]
    for index, row in enumerate(loaded):
        label = f"batch {row['batch']}, callers {row['callers']}"
        load.plot(row["latency_seconds"], row["passages_per_second"], linestyle="", label=label, **_look(index))
    load.set(xlabel="Seconds for one call", ylabel="Passages a second")
    for axes in (lengths, load):
        axes.set(xlim=(0, 1.05 * axes.get_xlim()[1]), ylim=(0, 1.05 * axes.get_ylim()[1]))
        axes.grid()
        axes.legend()
    return figure


def _look(index: int) -> dict[str, str]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}
