"""Which strategy to use, and why."""

from dataclasses import dataclass

from peeksum.evaluate.experiment import Settings
from peeksum.evaluate.results import Comparison, Row
from peeksum.evaluate.statistics import FEWEST_TO_TELL_APART, SIGNIFICANCE, paired_p_value

METRIC_NAMES = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeL": "ROUGE-L", "rougeLsum": "ROUGE-Lsum"}
METRIC_NAMES |= {"supported": "per cent of sentences supported"}
_AS_FAITHFUL = 2  # points of `supported`


@dataclass(frozen=True)
class Recommendation:
    """The choice for one data set, or for all together. `strategy` is None if none summarized anything."""

    dataset: str
    strategy: str | None
    within_budget: bool
    reason: str


def recommend(comparison: Comparison, settings: Settings) -> Recommendation:
    """Of those within the budget, the fastest of the most faithful that cannot be told apart from the best."""
    budget, metric = settings.latency_budget, comparison.metric
    working = [row for row in comparison.rows if row["failed"] < row["documents"]]
    if not working:
        return Recommendation(comparison.dataset, None, False, "Every strategy failed on every document.")
    fitting = [row for row in working if budget is None or row["p95_seconds"] <= budget]
    if not fitting:
        nearest = min(working, key=lambda row: row["p95_seconds"])
        reason = (
            f"No strategy meets the budget of {budget:g} s. "
            f"{nearest['strategy']} comes nearest, with a p95 of {duration(nearest['p95_seconds'])}."
        )
        return Recommendation(comparison.dataset, nearest["strategy"], False, reason + _caveats(nearest, settings))

    # Failures widen a strategy's interval, which must not help it to pass for the equal of the best.
    fewest = min(row["failed"] for row in fitting)
    candidates = [row for row in fitting if row["failed"] == fewest]
    best = max(candidates, key=lambda row: (row[metric], -row["p50_seconds"]))
    gaps = {row["strategy"]: comparison.differences(row["strategy"], best["strategy"], metric) for row in candidates}
    p_values = {name: paired_p_value(gap, settings.seed) for name, gap in gaps.items()}
    # On a handful of documents the test passes anything, even a strategy that lost on every one.
    equals = [
        row for row in candidates if p_values[row["strategy"]] >= SIGNIFICANCE and max(gaps[row["strategy"]]) >= 0
    ]
    most_faithful = max(row["supported"] for row in equals)
    less_faithful = [row for row in equals if row["supported"] < most_faithful - _AS_FAITHFUL]
    equals = [row for row in equals if row not in less_faithful]
    choice = min(equals, key=lambda row: row["p50_seconds"])

    scope = f" within the budget of {budget:g} s" if budget else ""
    reason = f"{best['strategy']} has the highest {METRIC_NAMES[metric]}{scope}, {best[metric]:.1f}."
    if best in less_faithful:
        reason += (
            f" {choice['strategy']}, at {choice[metric]:.1f}, cannot be told apart from it on {best['documents']}"
            f" documents (p = {p_values[choice['strategy']]:.2f})."
        )
    elif choice is not best:
        reason += (
            f" {choice['strategy']}, at {choice[metric]:.1f}, cannot be told apart from it on {best['documents']}"
            f" documents (p = {p_values[choice['strategy']]:.2f}) and is faster:"
            f" a median of {duration(choice['p50_seconds'])} against {duration(best['p50_seconds'])}."
        )
    elif others := [row["strategy"] for row in equals if row is not best]:
        reason += f" It cannot be told apart from {', '.join(others)}, and is the fastest of them."
    elif len(candidates) > 1 and not less_faithful and best["documents"] >= FEWEST_TO_TELL_APART:
        reason += f" It beats each of the other candidates (p < {SIGNIFICANCE})."
    if less_faithful:
        shares = ", ".join(f"{row['strategy']} ({row['supported']:.0f}%)" for row in less_faithful)
        reason += (
            f" Left out for fewer supported sentences than {choice['strategy']}'s {choice['supported']:.0f}%: {shares}."
        )
    if slow := [row["strategy"] for row in working if row not in fitting]:
        reason += f" Over the budget: {', '.join(slow)}."
    if passed_over := [row["strategy"] for row in fitting if row["failed"] > fewest]:
        reason += f" Left out for failing on more documents: {', '.join(passed_over)}."
    if len(candidates) > 1 and best["documents"] < FEWEST_TO_TELL_APART:
        reason += f" This is provisional: no difference is significant on fewer than {FEWEST_TO_TELL_APART} documents."
    return Recommendation(comparison.dataset, choice["strategy"], True, reason + _caveats(choice, settings))


def duration(seconds: float) -> str:
    """A time to about three digits."""
    if seconds < 0.9995:
        return f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"
    return f"{seconds:.{2 if seconds < 10 else 1 if seconds < 100 else 0}f} s"


def _caveats(row: Row, settings: Settings) -> str:
    caveats = ""
    if row["failed"]:
        caveats += f" {row['strategy']} failed on {row['failed']} of {row['documents']} documents."
    if row["seen_in_fitting"]:
        caveats += " Its score is flattered: its salience model was fitted on documents under test."
    if settings.latency_budget and "p95" in row["thin_percentiles"]:
        caveats += f" Its p95 rests on only {row['documents'] - row['failed']} documents."
    return caveats
