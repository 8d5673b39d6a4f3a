"""From the records of single summaries to a row of figures for each strategy."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from peeksum.evaluate.experiment import Experiment
from peeksum.evaluate.journal import Record
from peeksum.evaluate.metrics import ROUGE, signature
from peeksum.evaluate.statistics import FEWEST_FOR_PERCENTILE, interval, paired_p_value, pareto_front

FORMAT = 1
Row = dict[str, Any]

_AVERAGED = ("words", "generated_share", "copied_share", "novel_unigrams", "novel_bigrams", "repeated_trigrams")
_COUNTED = ("unsupported", "ban_violations")
_COLD = ("load_seconds", "cold_seconds", "peak_memory_mb", "peak_gpu_mb")


@dataclass(frozen=True)
class Comparison:
    """All strategies on one set of documents."""

    dataset: str
    rows: list[Row]
    records: dict[str, list[Record]]  # by strategy, the documents in the same order for each
    metric: str  # the experiment's or, where references are lacking, `supported`

    def differences(self, strategy: str, other: str, metric: str) -> list[float]:
        """For each document, by how much `strategy` outscored `other`."""
        pairs = zip(self.records[strategy], self.records[other], strict=True)
        return [ours["scores"][metric] - theirs["scores"][metric] for ours, theirs in pairs]


def compare(dataset: str, records: Sequence[Record], experiment: Experiment, cold: Mapping[str, Record]) -> Comparison:
    """The figures of `records`, which hold every strategy's outcome for each of their documents."""
    metric, seed, baseline = str(experiment.settings.metric), experiment.settings.seed, experiment.baseline
    names = [strategy.name for strategy in experiment.strategies]
    grouped = {name: [record for record in records if record["strategy"] == name] for name in names}
    kinds = [*ROUGE] if all(metric in record["scores"] for record in records) else []
    metric = metric if kinds else "supported"
    comparison = Comparison(dataset, [], grouped, metric)
    for name, own in grouped.items():
        finished = [record for record in own if "error" not in record]
        differences = comparison.differences(name, baseline, metric)
        comparison.rows.append(
            {"dataset": dataset, "strategy": name, "documents": len(own), "failed": len(own) - len(finished)}
            | _quality(own, [*kinds, "supported"], seed)
            | {"baseline": baseline, "metric": metric}
            | _estimate("difference", differences, own, seed)
            | {"p_value": paired_p_value(differences, seed), "pareto": False}
            | _latency(finished or own)  # when nothing finished, the time that it took to fail
            | {column: cold.get(name, {}).get(column) for column in _COLD}
            | _work(finished)
            | {"seen_in_fitting": sum(record["seen_in_fitting"] for record in own)}
            | {"signature": signature(record["tokenizer"] for record in own), "format": FORMAT}
        )
    working = [row for row in comparison.rows if row["failed"] < row["documents"]]
    for row, on_front in zip(
        working, pareto_front([(row["p50_seconds"], row[metric]) for row in working]), strict=True
    ):
        row["pareto"] = on_front
    return comparison


def stages(rows: Sequence[Row]) -> list[str]:
    """The pipeline's stages, each of which has a column `seconds_STAGE`."""
    return [*dict.fromkeys(key.removeprefix("seconds_") for row in rows for key in row if key.startswith("seconds_"))]


def _estimate(name: str, values: Sequence[float], records: Sequence[Record], seed: int) -> Row:
    by_dataset = defaultdict(list)
    for value, record in zip(values, records, strict=True):
        by_dataset[record["dataset"]].append(value)
    low, high = interval(list(by_dataset.values()), seed)
    return {name: fmean(values), f"{name}_low": low, f"{name}_high": high}


def _quality(records: Sequence[Record], kinds: Sequence[str], seed: int) -> Row:
    row: Row = {}
    for kind in kinds:
        row |= _estimate(kind, [record["scores"][kind] for record in records], records, seed)
    return row


def _latency(records: Sequence[Record]) -> Row:
    seconds = [record["seconds"]["total"] for record in records]
    row: Row = {f"p{rank}_seconds": float(np.percentile(seconds, rank)) for rank in FEWEST_FOR_PERCENTILE}
    thin = [f"p{rank}" for rank, fewest in FEWEST_FOR_PERCENTILE.items() if len(seconds) < fewest]
    return row | {"mean_seconds": fmean(seconds), "thin_percentiles": " ".join(thin)}


def _work(finished: Sequence[Record]) -> Row:
    """What only a finished summary has."""
    if not finished:
        return {}
    seconds = sum(record["seconds"]["total"] for record in finished)
    row: Row = {
        "documents_per_minute": 60 * len(finished) / seconds,
        "words_per_second": sum(record["document_words"] for record in finished) / seconds,
    }
    for group in ("seconds", "tokens"):
        for name in dict.fromkeys(name for record in finished for name in record[group] if name != "total"):
            row[f"{group}_{name}"] = fmean(record[group].get(name, 0) for record in finished)
    row |= {name: fmean(record["scores"][name] for record in finished) for name in _AVERAGED}
    if kept := [record["scores"]["figures_kept"] for record in finished if "figures_kept" in record["scores"]]:
        row["figures_kept"] = fmean(kept)
    row |= {name: sum(record["scores"][name] for record in finished) for name in _COUNTED}
    return row | {name: " ".join(sorted({r[name] for r in finished if r[name]})) for name in ("model", "engine")}
