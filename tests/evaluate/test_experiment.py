import pytest

from peeksum.errors import ConfigError
from peeksum.evaluate.experiment import load_experiment


def load(**keys):
    return load_experiment({"datasets": ["data.jsonl"], "strategies": ["lead"]} | keys)


def test_a_file_spells_out_its_grids_and_anchors_its_paths(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: split\nwords: 90\n")
    (tmp_path / "experiment.yaml").write_text(
        "datasets: [{path: ../data/plos.jsonl, limit: 20, words: 230}]\n"
        "strategies: [lead, truncate, mine.yaml, {extends: select, name: beams, grid: {generate.beams: [1, 4]}}]\n"
        "set: {model.name: facebook/bart-large-cnn}\n"
    )
    experiment = load_experiment(tmp_path / "experiment.yaml")
    configs = {strategy.name: strategy.config for strategy in experiment.strategies}
    assert list(configs) == ["lead", "truncate", "mine", "beams(generate.beams=1)", "beams(generate.beams=4)"]
    assert (configs["beams(generate.beams=4)"].generate.beams, configs["mine"].words) == (4, 90)
    assert {config.model.name for config in configs.values()} == {"facebook/bart-large-cnn"}
    [dataset] = experiment.datasets
    assert (dataset.label, dataset.path, dataset.limit) == ("plos", tmp_path / "../data/plos.jsonl", 20)
    assert experiment.baseline == "truncate"


def test_no_strategy_keeps_a_cache_or_a_fallback():
    [strategy] = load(strategies=[{"cache": True, "model.fallback": "other/model"}]).strategies
    assert (strategy.config.cache, strategy.config.model.fallback) == (False, None)


def test_a_strategy_overrides_set_key_by_key():
    [strategy] = load(set={"model": {"name": "a/b", "threads": 3}}, strategies=[{"model": {"name": "c/d"}}]).strategies
    assert (strategy.config.model.name, strategy.config.model.threads) == ("c/d", 3)


def test_a_grid_of_models_does_not_multiply_a_strategy_without_one():
    strategies = load(strategies=["lead", "select"], grid={"model.name": ["a/b", "c/d"]}).strategies
    assert [strategy.name for strategy in strategies] == ["lead", "select(model.name=a/b)", "select(model.name=c/d)"]


def test_a_data_sets_length_yields_only_to_a_strategys_own():
    datasets, strategies = [{"path": "d.csv", "words": "5%"}], ["lead", {"extends": "extract", "grid": {"words": [30]}}]
    experiment = load(datasets=datasets, strategies=strategies, set={"words": 99})
    assert [strategy.words_for(experiment.datasets[0]) for strategy in experiment.strategies] == ["5%", None]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"fold": 5}, "unknown key `fold`. Did you mean `folds`"),
        ({"format": 2}, "newer than this release"),
        ({"datasets": []}, "`datasets`"),
        ({"datasets": [{"path": "a.csv", "limt": 3}]}, "data set 1: unknown key `limt`. Did you mean `limit`"),
        ({"datasets": [{"limit": 3}]}, "either `path` or `hub`"),
        ({"datasets": [{"path": "a.csv", "split": "train"}]}, "`split` applies only"),
        ({"datasets": ["a/x.csv", "b/x.jsonl"]}, "two data sets would be called 'x'"),
        ({"strategies": ["lead", "lead"]}, "two strategies would be called 'lead'"),
        ({"strategies": ["lead", None]}, "entry 2 is None"),
        ({"strategies": ["lead", "selct"]}, "strategy 2: .*Did you mean `select`"),
        ({"strategies": [{"grids": {}}]}, "Did you mean `grid`"),
        ({"strategies": [{"grid": {"generate.beam": [1]}}]}, "`grid`: .*Did you mean `generate.beams`"),
        ({"strategies": [{"grid": {"generate.beams": []}}]}, "generate.beams"),
        ({"set": {"wrds": 3}}, "`set`: unknown key `wrds`"),
        ({"baseline": "truncate"}, "no strategy is called 'truncate'"),
    ],
)
def test_a_mistake_is_named_in_one_line(keys, message):
    with pytest.raises(ConfigError, match=message) as raised:
        load(**keys)
    assert "\n" not in str(raised.value)


def test_the_shipped_manifests_load_and_can_be_overridden(root):
    manifests = sorted((root / "datasets").glob("*.yaml"))
    datasets = load(datasets=[{"path": path, "words": 7} for path in manifests]).datasets
    labels = ["arxiv", "billsum", "govreport", "pubmed", "qmsum", "sample", "xsum"]
    assert [dataset.label for dataset in datasets] == labels
    for dataset in datasets:
        assert dataset.words == 7
        assert dataset.licence
        assert dataset.checked if dataset.hub else dataset.path.is_file()


def test_the_bart_experiment_finds_its_data(root, shared):
    experiment = load_experiment(root / "configs/experiments/bart.yaml")
    assert {dataset.path.resolve() for dataset in experiment.datasets} <= {*shared.resolve().glob("data/*.jsonl")}
