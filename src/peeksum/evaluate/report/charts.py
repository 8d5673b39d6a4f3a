"""The charts of an evaluation."""

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from peeksum.evaluate.experiment import Settings
from peeksum.evaluate.metrics import ROUGE
from peeksum.evaluate.recommendation import METRIC_NAMES, duration
from peeksum.evaluate.report.drawing import COLOURS, MARKERS, as_svg, stacked_bars
from peeksum.evaluate.results import Comparison, stages

_SHORTEST = 1e-5  # the resolution of the recorded times; a log axis has no zero


@as_svg
def rouge_against_latency(comparison: Comparison, settings: Settings) -> Figure:
    """Each strategy's score with its interval, at its median time, with a line out to its p95."""
    metric, rows = comparison.metric, comparison.rows
    figure = Figure(figsize=(6.6, 4))
    axes = figure.subplots()
    keys: list[tuple[Line2D, str]] = []
    for index, row in enumerate(rows):
        if row["failed"] == row["documents"]:  # a point at zero would only flatten the others
            keys.append((Line2D([], [], linestyle=""), f"{row['strategy']} (all failed)"))
            continue
        colour, marker = COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]
        median, tail = max(row["p50_seconds"], _SHORTEST), max(row["p95_seconds"], _SHORTEST)
        axes.plot([median] * 2, [row[f"{metric}_low"], row[f"{metric}_high"]], color=colour, marker="_", linewidth=1.2)
        axes.plot([median, tail], [row[metric]] * 2, color=colour, marker="|", linewidth=1.2)
        [point] = axes.plot(median, row[metric], marker, color=colour, markersize=8, markeredgecolor="white", zorder=4)
        keys.append((point, row["strategy"] + (f" ({row['failed']} failed)" if row["failed"] else "")))
    if front := sorted((max(row["p50_seconds"], _SHORTEST), row[metric]) for row in rows if row["pareto"]):
        seconds, scores = zip(*front, strict=True)
        [line] = axes.plot(seconds, scores, "o--", color="#888888", linewidth=1, ms=14, mfc="none")
        keys.append((line, "Pareto front"))
    if budget := settings.latency_budget:
        keys.append((axes.axvline(budget, color="#b00020", linestyle=":"), f"budget, {budget:g} s"))
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.set_xlim(low / 1.5, high * 1.5)
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high / low > 100 else (1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g} s" if x >= 1 else f"{1000 * x:g} ms"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlabel("Time per document: median, and out to p95 (log scale)")
    axes.set_ylabel(f"{METRIC_NAMES[metric]}{' F1' * (metric in ROUGE)}, with its 95% interval")
    sources = dict.fromkeys(record["dataset"] for record in comparison.records[rows[0]["strategy"]])
    axes.set_title(f"{rows[0]['documents']} documents of {', '.join(sources)}", loc="left", fontsize=10)
    axes.grid()
    axes.legend(*zip(*keys, strict=True), loc="upper left", bbox_to_anchor=(1.01, 1), labelspacing=0.8)
    return figure


def time_by_stage(comparison: Comparison) -> str:
    """Shares rather than seconds, since strategies differ a thousandfold. Empty if nothing finished."""
    rows, names = [row for row in comparison.rows if row["failed"] < row["documents"]], stages(comparison.rows)
    if not rows:
        return ""
    totals = [sum(row.get(f"seconds_{name}", 0) for name in names) or _SHORTEST for row in rows]
    shares = {
        name: [100 * row.get(f"seconds_{name}", 0) / total for row, total in zip(rows, totals, strict=True)]
        for name in names
    }
    notes = [duration(row["mean_seconds"]) for row in rows]
    return stacked_bars([row["strategy"] for row in rows], shares, notes, "Share of the mean time per document (%)")
