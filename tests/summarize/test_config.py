import pytest

from peeksum.errors import ConfigError
from peeksum.summarize.config import PRESETS, load_config, parse_assignments
from peeksum.summarize.schema import PipelineConfig


def written(tmp_path, text, name="pipeline.yaml", encoding="utf-8"):
    path = tmp_path / name
    path.write_text(text, encoding=encoding)
    return path


def test_the_released_presets_load_with_the_fallback():
    released = {"select", "split", "recursive", "truncate", "whole", "extract", "lead"}
    assert set(PRESETS) == released | {"compose", "minutes", "earnings"}
    for name in released:
        model = load_config(name).model
        assert (model.name, model.fallback) == ("google/pegasus-xsum", "facebook/bart-large-cnn")


def test_extends_chains_and_paths_follow_their_own_file(tmp_path):
    (tmp_path / "team").mkdir()
    written(tmp_path, "extends: split\nselect: {salience: ours.json}\ngenerate: {beams: 2}", "team/base.yaml")
    config = load_config(written(tmp_path, "extends: team/base.yaml\nwords: 90"), {"generate.max_new_tokens": 30})
    assert (config.words, config.passages.method) == (90, "split")
    assert (config.generate.beams, config.generate.max_new_tokens) == (2, 30)
    assert config.select.salience == tmp_path / "team" / "ours.json"


def test_naming_a_model_clears_the_fallback_unless_both_are_named():
    assert load_config("select", {"model.name": "google/pegasus-xsum"}).model.fallback is None
    assert load_config({"model": {"name": "a/b", "fallback": "c/d"}}).model.fallback == "c/d"


def test_words_replace_an_inherited_number_of_sentences():
    assert load_config({"sentences": 3}, {"words": "5 %"}).model_dump(include={"words", "sentences"}) == {
        "words": "5%",
        "sentences": None,
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_bans_stay_as_typed(tmp_path, encoding):
    path = written(tmp_path, "constraints:\n  ban: [no, on, 2024, 1.10, null, 007, café]\n", encoding=encoding)
    assert load_config(path).constraints.ban == ("no", "on", "2024", "1.10", "null", "007", "café")


def test_set_reads_yaml_values_but_keeps_a_prompt_whole():
    pairs = ["generate.beams=4", "cache=false", "generate.prompt=summarize: ", "constraints.bias.U.S.=-2"]
    config = load_config("select", parse_assignments([*pairs, "constraints.ban=[no, a b]", "deadline=null"]))
    assert (config.generate.beams, config.cache, config.generate.prompt) == (4, False, "summarize: ")
    assert (config.constraints.bias, config.constraints.ban) == ({"U.S.": -2}, ("no", "a b"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("generate: {beems: 2}", "`generate.beems`. Did you mean `generate.beams`"),
        ("beams: 2", "Did you mean `generate.beams`"),
        ("wrods: 2", "Did you mean `words`"),
        ("extend: split", "Did you mean `extends`"),
        ("extends: slect", "Did you mean `select`"),
        ("extends: pipeline.yaml", "leads back"),
        ("words: 0", "`words`.*not a length"),
        ("words: 150%", "not a length"),
        ("model: {engine: onnxx}", "`model.engine`.*ctranslate2"),
        ("model: bart", "`model` holds keys"),
        ("generate: {min_new_tokens: 9, max_new_tokens: 3}", "above max_new_tokens"),
        ("words: 1\nwords: 2", "line 2: `words` is given twice"),
        ("words: [1", "not valid YAML"),
        ("- a", "key: value"),
        ("format: 2", "newer"),
        ("a: &a [*a]", "contains itself"),
        ("a: " + "[" * 500 + "]" * 500, "nested too deeply"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)), "too many values"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_gets_one_line_with_the_cause(tmp_path, text, message):
    with pytest.raises(ConfigError, match=message) as caught:
        load_config(written(tmp_path, text))
    assert str(tmp_path) in str(caught.value)
    assert "\n" not in str(caught.value)


def test_there_is_a_json_schema_for_editors():
    assert PipelineConfig.model_json_schema()["$defs"]["GenerateSettings"]["properties"]["beams"]["description"]
