"""An experiment from start to end."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from peeksum.evaluate.data import Sample, load_sample, reading_warnings
from peeksum.evaluate.dataset import Dataset
from peeksum.evaluate.environment import describe_machine
from peeksum.evaluate.experiment import POOLED, load_experiment
from peeksum.evaluate.findings import Evaluation
from peeksum.evaluate.folds import Folds
from peeksum.evaluate.journal import Journal, Record, claimed
from peeksum.evaluate.outputs import write_outputs
from peeksum.evaluate.recommendation import recommend
from peeksum.evaluate.results import compare
from peeksum.evaluate.runner import Progress, cold_starts, run_trials
from peeksum.evaluate.trials import plan_trials
from peeksum.summarize.config import ConfigSource


def evaluate(
    experiment: ConfigSource,
    output: str | Path,
    *,
    latency_budget: float | None = None,
    restart: bool = False,
    progress: Progress = lambda line: None,
    encoding: str | None = None,
) -> Evaluation:
    """Run an experiment, given as a YAML file or a dict, and write its results into the folder `output`.

    Work that the folder already holds for the same documents, settings and machine is kept, unless `restart`.
    """
    plan = load_experiment(experiment, None if latency_budget is None else {"latency_budget": latency_budget})
    settings, folder = plan.settings, Path(output)
    at_least = settings.fitting_limit if settings.folds else 0
    samples = [(dataset, load_sample(dataset, settings.seed, at_least, encoding)) for dataset in plan.datasets]
    folds = Folds(samples, settings.folds, settings.seed, folder / "folds", progress) if settings.folds else None
    machine = describe_machine()
    with claimed(folder):
        trials = plan_trials(samples, plan.strategies, folds, (machine, settings.entailment))
        journal = Journal(folder / "journal.jsonl", restart=restart)
        records, resumed = run_trials(trials, journal, progress, settings.entailment)
        cold = cold_starts(trials, journal, progress) if settings.cold_start else {}

        groups = {dataset.label: [r for r in records if r["dataset"] == dataset.label] for dataset in plan.datasets}
        comparisons = [compare(label, own, plan, cold) for label, own in groups.items()]
        overall = compare(POOLED, records, plan, cold) if len(comparisons) > 1 else comparisons[0]
        recommendations = {each.dataset: recommend(each, settings) for each in [*comparisons, overall]}
        warnings = _warnings(samples, records, cold)
        evaluation = Evaluation(plan, samples, machine, comparisons, overall, recommendations, warnings, resumed)
        write_outputs(evaluation, folds, folder)
    return evaluation


def _warnings(
    samples: Sequence[tuple[Dataset, Sample]], records: Sequence[Record], cold: dict[str, Record]
) -> list[str]:
    warnings = []
    for dataset, sample in samples:
        name, count = dataset.label, len(sample.tested)
        own = [record for record in records if record["dataset"] == name]
        warnings += [f"{name}: {each}" for each in reading_warnings(item.document for item in sample.tested)]
        if not sample.tested[0].references:
            warnings.append(
                f"{name}: has no reference summaries, so strategies are compared on support, copying, length and time. "
                "Those do not show whether a summary holds what matters: read some."
            )
        if sample.skipped:
            warnings.append(f"{name}: {len(sample.skipped)} unusable rows were skipped. The first: {sample.skipped[0]}")
        for strategy, failed in Counter(record["strategy"] for record in own if "error" in record).items():
            warnings.append(f"{name}: {strategy} failed on {failed} of {count} documents, which score 0 in its means.")
        if seen := [record for record in own if record["seen_in_fitting"]]:
            affected = ", ".join(sorted({record["strategy"] for record in seen}))
            warnings.append(
                f"{name}: the salience model was fitted on {len({record['id'] for record in seen})} of the {count} "
                f"documents under test, which flatters {affected}. Add `folds: 5`, and name no salience file."
            )
        if foreign := {record["id"] for record in own if record["tokenizer"] == "unicode"}:
            warnings.append(
                f"{name}: {len(foreign)} of {count} documents were scored with a Unicode tokenizer, because "
                "rouge-score's own would drop their letters. Those scores do not compare with published ones."
            )
    for strategy, record in cold.items():
        if "error" in record:
            warnings.append(f"{strategy}: no cold start or peak memory was measured. {record['error']}")
    return warnings
