import pytest

from peeksum.evaluate.experiment import load_experiment
from peeksum.evaluate.recommendation import recommend
from peeksum.evaluate.results import compare

SCORES = [20.0, 50, 30, 45, 25, 40, 35, 55]  # documents differ far more than strategies do


def shifted(*gains):
    return [score + gains[index % len(gains)] for index, score in enumerate(SCORES)]


def outcome(budget=None, supported=None, **strategies):
    """From each strategy's seconds and scores. None is a failed document."""
    entries = [{"extends": "lead", "name": name} for name in strategies]
    experiment = load_experiment({"datasets": ["x.jsonl"], "strategies": entries, "latency_budget": budget})
    wording = (
        "words generated_share copied_share novel_unigrams novel_bigrams repeated_trigrams unsupported ban_violations"
    )
    records = [
        {
            "dataset": "x",
            "strategy": name,
            "scores": dict.fromkeys(["rouge1", "rouge2", "rougeL", "rougeLsum", *wording.split()], score or 0.0)
            | {"supported": (supported or {}).get(name, 100.0)},
            "seconds": {"total": seconds if score else 0.001},
            **{"tokens": {}, "model": None, "engine": None, "document_words": 100},
            **{"tokenizer": "default", "seen_in_fitting": False},
            **({} if score else {"error": "too long"}),
        }
        for name, (seconds, scores) in strategies.items()
        for score in scores
    ]
    comparison = compare("x", records, experiment, {})
    return recommend(comparison, experiment.settings), {row["strategy"]: row for row in comparison.rows}


def test_a_small_but_steady_gain_is_found_by_pairing():
    choice, rows = outcome(fast=(1, SCORES), slow=(9, shifted(1, 2)))
    assert rows["slow"]["rouge1_low"] < rows["fast"]["rouge1"]
    assert 0 < rows["slow"]["difference_low"] < rows["slow"]["difference"] == 1.5
    assert choice.strategy == "slow"


def test_of_two_that_cannot_be_told_apart_the_faster_is_recommended():
    choice, _ = outcome(slow=(9, shifted(3, -2)), fast=(1, SCORES), poor=(0.1, shifted(-9)))
    assert choice.strategy == "fast"
    assert "cannot be told apart" in choice.reason


def test_losing_on_each_of_a_few_documents_is_not_a_tie():
    choice, _ = outcome(fast=(1, SCORES[:4]), slow=(9, shifted(12)[:4]))
    assert choice.strategy == "slow"
    assert "provisional" in choice.reason


@pytest.mark.parametrize(
    ("budget", "strategy", "within"), [(10, "slow", True), (5, "fast", True), (0.5, "fast", False)]
)
def test_the_budget_decides_what_is_considered(budget, strategy, within):
    choice, _ = outcome(budget, fast=(1, SCORES), slow=(9, shifted(5)))
    assert (choice.strategy, choice.within_budget) == (strategy, within)


def test_a_failure_scores_zero_and_does_not_make_a_strategy_look_fast_or_equal():
    choice, rows = outcome(sound=(9, SCORES), flaky=(1, [None, *SCORES[1:]]))
    assert (rows["flaky"]["failed"], rows["flaky"]["rouge1"], rows["flaky"]["mean_seconds"]) == (1, 35, 1)
    assert choice.strategy == "sound"
    assert "flaky" in choice.reason


def test_a_strategy_that_never_finished_has_percentiles_but_no_place_on_the_front():
    choice, rows = outcome(broken=(1, [None] * 8))
    assert (choice.strategy, rows["broken"]["pareto"], rows["broken"]["p95_seconds"]) == (None, False, 0.001)


@pytest.mark.parametrize(("documents", "thin"), [(4, "p50 p95 p99"), (19, "p95 p99"), (20, "p99"), (100, "")])
def test_percentiles_on_too_few_documents_are_flagged(documents, thin):
    assert outcome(only=(2, [30.0] * documents))[1]["only"]["thin_percentiles"] == thin


def test_a_gain_within_the_noise_does_not_buy_unsupported_sentences():
    strategies = {"bold": (1, shifted(3, -2)), "careful": (9, SCORES)}
    assert outcome(**strategies)[0].strategy == "bold"
    choice, _ = outcome(supported={"bold": 80.0}, **strategies)
    assert choice.strategy == "careful" and "bold (80%)" in choice.reason
