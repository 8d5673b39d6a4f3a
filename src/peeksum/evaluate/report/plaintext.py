"""Tables for a terminal. They are as wide as their content: a figure is never cut to fit."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from peeksum.evaluate.findings import Evaluation
from peeksum.evaluate.profiling.advice import STAGES
from peeksum.evaluate.profiling.workloads import FACTORS
from peeksum.evaluate.recommendation import METRIC_NAMES, duration
from peeksum.evaluate.results import Row


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column is text, and the others are figures."""
    columns = [Column(heading, justify="right" if index else "left") for index, heading in enumerate(headings)]
    drawn = Table(*columns, box=box.MARKDOWN, show_edge=False, pad_edge=False)
    for row in rows:
        drawn.add_row(*row)
    content = io.StringIO()
    Console(file=content, width=10_000, markup=False, emoji=False, color_system=None).print(drawn)
    return content.getvalue()


def comparison_table(evaluation: Evaluation) -> str:
    """Each data set's figures and recommendation, and last those of all together."""
    metric = METRIC_NAMES[evaluation.overall.metric]
    headings = [
        "strategy",
        "R-1",
        "R-2",
        "R-Lsum",
        "figures",
        "supported",
        "copied",
        "words",
        "vs baseline",
        "p50",
        "p95",
        "failed",
    ]
    parts = []
    for label, comparison in {each.dataset: each for each in [*evaluation.comparisons, evaluation.overall]}.items():
        choice = evaluation.recommendations[label]
        verdict = f"Recommended: {choice.strategy}. " if choice.within_budget else ""
        title = f"{label}: {comparison.rows[0]['documents']} documents"
        parts.append(f"{title}\n{table(headings, map(_cells, comparison.rows))}{verdict}{choice.reason}\n")
    note = f"The baseline is {evaluation.experiment.baseline}, compared by {metric}. * rests on too few documents."
    return "\n".join([*parts, note])


def _cells(row: Row) -> list[str]:
    gain = "" if row["strategy"] == row["baseline"] else f"{row['difference']:+.1f} p={row['p_value']:.3f}"
    times = [duration(row[f"{rank}_seconds"]) + "*" * (rank in row["thin_percentiles"]) for rank in ("p50", "p95")]
    forms = dict.fromkeys(["rouge1", "rouge2", "rougeLsum"], "{:.1f}")
    forms |= {"figures_kept": "{:.0%}", "supported": "{:.0f}%", "copied_share": "{:.0%}", "words": "{:.0f}"}
    scores = [form.format(row[column]) if column in row else "–" for column, form in forms.items()]
    return [row["strategy"], *scores, gain, *times, str(row["failed"])]


def profile_table(result: dict[str, Any]) -> str:
    """Every measurement of a profile, and its advice."""
    headings = [
        "engine",
        "beams",
        "in",
        "out",
        "batch",
        "callers",
        "tokenize",
        "encode",
        "decode",
        "call",
        "per second",
    ]
    rows = [
        [
            *(str(row[name]) for name in ("engine", *FACTORS)),
            *(duration(row[name]) for name in (*STAGES, "latency_seconds")),
            f"{row['passages_per_second']:.2f}",
        ]
        for row in result["rows"]
    ]
    return "\n".join([result["model"], table(headings, rows), *result["advice"]])
