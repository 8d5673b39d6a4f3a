import csv
import json
from statistics import fmean

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer
from threadpoolctl import threadpool_limits

from peeksum import Pipeline
from peeksum.errors import ConfigError
from peeksum.evaluate import evaluate
from peeksum.evaluate.journal import claimed
from peeksum.selection.salience.model import SalienceModel


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_predictions(folder):
    return [json.loads(line) for line in (folder / "predictions.jsonl").read_text().splitlines()]


@pytest.fixture
def calls(monkeypatch):
    """Each (config, document) that a pipeline is called with. A warm-up passes a string."""
    made, original = [], Pipeline.__call__

    def watched(self, document, **options):
        made.append((self.config, document))
        return original(self, document, **options)

    monkeypatch.setattr(Pipeline, "__call__", watched)
    return made


def timed(calls):
    return [(config.select.method, document.id) for config, document in calls if not isinstance(document, str)]


def test_the_example_runs_and_rouge_score_reproduces_its_results(cli, root, tmp_path, sample_rows):
    done = cli("evaluate", root / "configs/experiments/example.yaml", "-o", tmp_path, env={"HF_HUB_OFFLINE": "1"})
    assert done.returncode == 0, done.stderr
    assert "0:00:00 left" in done.stderr
    rows, predictions = read_csv(tmp_path / "results.csv"), read_predictions(tmp_path)
    assert (len(rows), len(predictions)) == (4, 24)
    references = {row["id"]: row["summary"].split() for row in sample_rows}
    assert all(line["references"][0].split() == references[line["id"]] for line in predictions)
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL", "rougeLsum"], use_stemmer=True)
    for row in rows:
        own = [line for line in predictions if line["strategy"] == row["strategy"]]
        scores = [
            scorer.score_multi(line["references"], "\n".join(sentence["text"] for sentence in line["sentences"]))
            for line in own
        ]
        for kind in scorer.rouge_types:
            assert float(row[kind]) == pytest.approx(100 * fmean(score[kind].fmeasure for score in scores), abs=1e-5)
        p95 = np.percentile([line["seconds"]["total"] for line in own], 95)
        assert float(row["p95_seconds"]) == pytest.approx(p95, abs=1e-5)
        assert 0 < float(row["load_seconds"]) < float(row["cold_seconds"])
        assert float(row["peak_memory_mb"]) > 10
        assert row["strategy"] in done.stdout


def test_the_recommended_file_gives_the_summaries_that_were_scored(experiment, tmp_path, sample_rows):
    found = evaluate(experiment(strategies=[{"extends": "extract", "constraints.ban": ["no", "gates"]}]), tmp_path)
    pipeline = Pipeline.from_config(tmp_path / "recommended.yaml")
    assert [pipeline(row["document"]).text for row in sample_rows] == [line["summary"] for line in found.predictions]


def test_strategies_are_warmed_up_and_then_take_turns_to_go_first(experiment, tmp_path, sample_rows, calls):
    evaluate(experiment(sample_rows[:2]), tmp_path)
    assert [isinstance(document, str) for _, document in calls] == [True] * 2 + [False] * 4
    first, second = (row["id"] for row in sample_rows[:2])
    assert timed(calls) == [("lead", first), ("salience", first), ("salience", second), ("lead", second)]


def test_a_killed_run_resumes_without_redoing_anything(experiment, tmp_path, calls):
    def die(line):
        if line.startswith("[5/"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate(experiment(), tmp_path, progress=die)
    with (tmp_path / "journal.jsonl").open("a") as journal:
        journal.write('{"format": 1, "key": "half a li')
    assert evaluate(experiment(), tmp_path).resumed == 5
    assert len(timed(calls)) == len(set(timed(calls))) == len(read_predictions(tmp_path)) == 12
    assert evaluate(experiment(), tmp_path).resumed == 12
    assert evaluate(experiment(), tmp_path, restart=True).resumed == 0


def test_work_done_on_other_settings_or_text_is_not_mixed_in(experiment, tmp_path, sample_rows, calls):
    rows = sample_rows[:2]
    evaluate(experiment(rows), tmp_path)
    calls.clear()
    rows[0]["document"] += " That is all."
    evaluate(experiment(rows, strategies=["lead", {"extends": "extract", "merge.method": "mmr"}]), tmp_path)
    assert {*timed(calls)} == {("lead", rows[0]["id"]), ("salience", rows[0]["id"]), ("salience", rows[1]["id"])}
    assert len(read_predictions(tmp_path)) == 4


def test_two_runs_cannot_share_a_folder(experiment, tmp_path):
    with claimed(tmp_path), pytest.raises(ConfigError, match="another run is writing here"):
        evaluate(experiment(), tmp_path)


def test_bad_data_is_found_before_any_model_is_looked_for(experiment, tmp_path, sample_rows):
    sample_rows[-1]["summary"] = ""
    with pytest.raises(ConfigError, match=r"data\.jsonl:6: column 'summary' is empty"):
        evaluate(experiment(strategies=["select"], set={"model.name": str(tmp_path / "absent")}), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_failed_document_is_counted_and_shown(experiment, tmp_path):
    def picky(sentences, query):
        if "bakery" in str(sentences).lower():
            raise RuntimeError("no bakeries")
        return [1.0] * len(sentences)

    plan = experiment(strategies=["lead", {"extends": "extract", "name": "picky", "select.method": picky}])
    found = evaluate(plan, tmp_path)
    [failure] = [line for line in read_predictions(tmp_path) if "error" in line]
    assert (failure["id"], failure["strategy"], failure["scores"]["rouge1"]) == ("bakery-year", "picky", 0)
    assert [(row["documents"], row["failed"]) for row in read_csv(tmp_path / "results.csv")] == [("6", "0"), ("6", "1")]
    assert "picky failed on 1 of 6" in found.warnings[0]
    assert "no bakeries" in (tmp_path / "report.html").read_text()
    assert evaluate(plan, tmp_path).resumed == 6  # a function may have changed


def test_folds_test_no_document_on_a_model_that_saw_it_in_any_data_set(jsonl, tmp_path, sample_rows, calls):
    again = [row | {"id": f"again-{row['id']}", "query": "What will it cost?"} for row in sample_rows]
    datasets = [{"path": jsonl(sample_rows), "limit": 3}, {"path": jsonl(again, "again.jsonl"), "limit": 3}]
    plan = {"datasets": datasets, "strategies": ["extract"], "cold_start": False, "folds": 2}
    with threadpool_limits(1):  # on a busy machine, scikit-learn's threads spin for a minute
        found = evaluate(plan, tmp_path)
    tested = [(SalienceModel.load(config.select.salience), document) for config, document in calls[-6:]]
    for model, document in tested:
        assert not model.was_fitted_on(document.text)
        assert sum(model.was_fitted_on(row["document"]) for row in sample_rows) == 3
    assert found.warnings == []
    assert [row["documents"] for row in read_csv(tmp_path / "overall.csv")] == ["6"]

    fitted = Pipeline.from_config(tmp_path / "recommended.yaml").config.select.salience
    [warning] = evaluate(plan | {"datasets": datasets[0], "set": {"select.salience": fitted}}, tmp_path / "b").warnings
    assert "fitted on 3 of the 3 documents under test" in warning


def test_the_unicode_tokenizer_is_recorded(experiment, tmp_path):
    rows = [{"document": "Мост закрыли на ремонт в понедельник. Объезд идёт через центр.", "summary": "Мост закрыли."}]
    found = evaluate(experiment(rows, strategies=["lead"]), tmp_path)
    assert found.results[0]["rouge1"] > 0
    assert "|tok:unicode|" in read_csv(tmp_path / "results.csv")[0]["signature"]
    assert "Unicode tokenizer" in found.warnings[0]


def test_models_are_compared_and_what_one_refuses_is_a_failure(experiment, tmp_path, sample_rows, tiny_bart, tiny_t5):
    models = [str(tiny_bart), str(tiny_t5)]
    strategies = [
        {"extends": "truncate", "grid": {"model.name": models}},
        {"extends": "whole", "model.name": models[0]},
    ]
    plan = experiment(sample_rows[:2], strategies=strategies, set={"generate.max_new_tokens": 8})
    found = evaluate(plan, tmp_path)
    *truncated, whole = found.results
    assert [row["model"] for row in truncated] == models
    assert all(row["tokens_encoded"] > 100 and row["seconds_generate"] > 0 for row in truncated)
    assert (whole["failed"], whole["rouge1"], whole["pareto"]) == (2, 0, False)
    assert found.recommendation.strategy.startswith("truncate")
    assert evaluate(plan, tmp_path).resumed == 4  # failures are tried again


def test_documents_without_references_are_compared_on_support(experiment, sample_rows, tmp_path):
    bare = [{"id": row["id"], "document": row["document"]} for row in sample_rows]
    found = evaluate(experiment(bare), tmp_path / "out")
    assert "no reference summaries" in " ".join(found.warnings)
    for row in found.results:
        assert "rouge1" not in row and row["supported"] == 100 and row["copied_share"] > 0.8 and row["words"] > 30
    assert "Supported (%)" in (tmp_path / "out" / "report.html").read_text()


def test_figures_kept_are_those_of_the_reference(experiment, tmp_path):
    row = {"document": "Sales were $1,200 in May. Costs fell by 7%.", "summary": "Sales: 1200, against 900."}
    assert evaluate(experiment([row]), tmp_path / "out").results[0]["figures_kept"] == 0.5
