"""The report of an evaluation."""

from collections import Counter
from typing import Any

from peeksum.evaluate.findings import Evaluation
from peeksum.evaluate.recommendation import METRIC_NAMES
from peeksum.evaluate.report.charts import rouge_against_latency, time_by_stage
from peeksum.evaluate.report.page import render
from peeksum.evaluate.statistics import FEWEST_FOR_PERCENTILE, FEWEST_TO_TELL_APART, RESAMPLES, SIGNIFICANCE

_MOST_NOTICES = 20


def render_report(evaluation: Evaluation, run: dict[str, Any], files: dict[str, tuple[str, str]]) -> bytes:
    """`files` has the name and content of each recommended pipeline file."""
    settings = evaluation.experiment.settings
    samples = {dataset.label: (dataset, sample) for dataset, sample in evaluation.samples}
    sections = [
        {
            "comparison": comparison,
            "choice": evaluation.recommendations[label],
            "file": files.get(label),
            "source": samples.get(label),
            "scores_chart": rouge_against_latency(comparison, settings),
            "stages_chart": time_by_stage(comparison),
        }
        for label, comparison in {each.dataset: each for each in [evaluation.overall, *evaluation.comparisons]}.items()
    ]
    notices = Counter(
        (record["strategy"], warning) for record in evaluation.predictions for warning in record.get("warnings", ())
    )
    return render(
        "comparison.html.jinja",
        title=settings.title,
        evaluation=evaluation,
        settings=settings,
        run=run,
        sections=sections,
        notices=notices.most_common(_MOST_NOTICES),
        more_notices=max(0, len(notices) - _MOST_NOTICES),
        names=METRIC_NAMES,
        fewest=FEWEST_FOR_PERCENTILE,
        testable=FEWEST_TO_TELL_APART,
        resamples=RESAMPLES,
        significance=SIGNIFICANCE,
    )
