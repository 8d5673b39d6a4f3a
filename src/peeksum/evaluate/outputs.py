"""The files that an evaluation leaves."""

import json
import re
import textwrap
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from peeksum.evaluate.experiment import plain
from peeksum.evaluate.findings import Evaluation
from peeksum.evaluate.folds import Folds
from peeksum.evaluate.recommendation import Recommendation
from peeksum.evaluate.report.charts import rouge_against_latency
from peeksum.evaluate.report.comparison import render_report
from peeksum.evaluate.report.spreadsheet import write_csv
from peeksum.evaluate.results import FORMAT
from peeksum.evaluate.trials import is_cross_validated, with_salience
from peeksum.storage import write_atomically

_FITTED = Path("salience.json")
_HEADER = "# Recommended by `peeksum evaluate`"


def write_outputs(evaluation: Evaluation, folds: Folds | None, folder: Path) -> None:
    """Replace the results in `folder`."""
    predictions, settings = evaluation.predictions, evaluation.experiment.settings
    write_atomically(folder / "predictions.jsonl", "".join(json.dumps(record) + "\n" for record in predictions))
    write_csv(folder / "results.csv", evaluation.results)
    write_csv(folder / "overall.csv", evaluation.overall.rows)
    write_csv(folder / "documents.csv", [_document_row(record) for record in predictions])
    run = _run(evaluation)
    write_atomically(folder / "run.json", json.dumps(run, indent=2) + "\n")
    write_atomically(folder / "rouge-latency.svg", rouge_against_latency(evaluation.overall, settings))
    files = _write_recommended(evaluation, folds, folder)
    write_atomically(folder / "report.html", render_report(evaluation, run, files))


def _document_row(record: dict[str, Any]) -> dict[str, Any]:
    row = {key: record[key] for key in ("dataset", "strategy", "id", "document_words")} | record["scores"]
    return row | {"seconds": record["seconds"]["total"], "error": record.get("error"), "format": FORMAT}


def _run(evaluation: Evaluation) -> dict[str, Any]:
    experiment = evaluation.experiment
    settings = plain(experiment.settings) | {"baseline": experiment.baseline}
    return {
        "format": FORMAT,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "settings": {key: value for key, value in settings.items() if key not in ("datasets", "strategies")},
        "datasets": {
            dataset.label: plain(dataset)
            | {"available": sample.available, "tested": len(sample.tested), "skipped": sample.skipped}
            for dataset, sample in evaluation.samples
        },
        "strategies": {strategy.name: plain(strategy.config) for strategy in experiment.strategies},
        **evaluation.machine,
        "recommendations": [asdict(choice) for choice in evaluation.recommendations.values()],
        "warnings": evaluation.warnings,
        "resumed": evaluation.resumed,
    }


def _write_recommended(evaluation: Evaluation, folds: Folds | None, folder: Path) -> dict[str, tuple[str, str]]:
    """A pipeline file for each recommendation. Returns their names and contents, by data set."""
    files: dict[str, tuple[str, str]] = {}
    for number, (label, choice) in enumerate(evaluation.recommendations.items(), 1):
        # The number keeps apart names that differ only in what a file name cannot hold.
        suffix = "" if label == evaluation.overall.dataset else f"-{number}-" + re.sub(r"[^\w-]+", "-", label)[:40]
        if choice.strategy:
            files[label] = f"recommended{suffix}.yaml", _pipeline_file(choice, evaluation, folds, folder)
    for stale in folder.glob("recommended*.yaml"):
        if stale.read_bytes().startswith(_HEADER.encode()):
            stale.unlink()
    for name, content in files.values():
        write_atomically(folder / name, content)
    return files


def _pipeline_file(choice: Recommendation, evaluation: Evaluation, folds: Folds | None, folder: Path) -> str:
    experiment = evaluation.experiment
    strategy = next(strategy for strategy in experiment.strategies if strategy.name == choice.strategy)
    config = strategy.config.model_copy(update={"cache": True})
    if folds and is_cross_validated(strategy, folds):
        write_atomically(folder / _FITTED, folds.model_of_all().read_bytes())
        config = with_salience(config, _FITTED)
    covered = [dataset for dataset in experiment.datasets if dataset.label == choice.dataset] or experiment.datasets
    lengths = {strategy.words_for(dataset) for dataset in covered}
    notes = f"{choice.dataset}: {choice.reason}"
    if len(lengths) > 1:
        notes += " The data sets differ in `words`: set the length that you want."
    elif words := lengths.pop():
        config = config.model_copy(update={"words": words, "sentences": None})
    if callable(config.select.method):
        notes += " `select.method` is a function: pass it as an override in Python."
    comment = textwrap.fill(notes, 110, initial_indent="# ", subsequent_indent="# ")
    values = plain(config)
    if not strategy.uses_model:
        del values["model"], values["generate"]
    return f"{_HEADER}: {strategy.name}\n{comment}\n{yaml.safe_dump(values, sort_keys=False, allow_unicode=True)}"
