import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

from peeksum import ConfigError, Failure, Pipeline


def test_arguments_hold_for_one_call_and_reload_nothing(scripted, report):
    pipeline, engine = scripted(**{"constraints.ban": ["marsh"]})
    usual = pipeline(report).text
    changed = pipeline(report, sentences=3, ban="Ellerwick")
    assert len(changed.sentences) == 3 and "Ellerwick" not in changed.text and "marsh" not in changed.text
    assert "deadline" in " ".join(pipeline(report, deadline=0.001).warnings)
    assert pipeline(report).text == usual and "Ellerwick" in usual and engine.calls


@pytest.mark.parametrize("arguments", [{"sentences": 0}, {"deadline": -1}, {"words": 9, "sentences": 2}, {"ban": "*"}])
def test_a_wrong_argument_is_named(report, arguments):
    with pytest.raises(ConfigError, match=next(iter(arguments))):
        Pipeline.from_config("extract")(report, **arguments)


def test_pairs_name_texts_a_none_fails_alone_and_progress_hears_of_all(report, caplog):
    heard = []
    with caplog.at_level(logging.DEBUG, "peeksum"):
        documents = [("first", report.text), None, (7, float("nan"))]
        results = list(Pipeline.from_config("extract").map(documents, keep_going=True, progress=heard.append))
    assert [(one.id, isinstance(one, Failure)) for one in results] == [("first", False), ("text", True), ("7", True)]
    assert heard == results and "first: summarized" in caplog.text


def test_a_path_given_as_text_gets_a_warning():
    pipeline = Pipeline.from_config("extract")
    assert "read(path)" in pipeline("reports/annual report.pdf").warnings[0]
    assert not pipeline("It rained all day.").warnings


def test_threads_share_a_pipeline_and_keep_their_own_arguments(tiny_bart, report):
    pipeline = Pipeline.from_config("select", {"model.name": str(tiny_bart), "cache": False})
    calls = [{"words": 40 + 10 * at, "ban": ban} for at, ban in enumerate(["marsh", "harbour", "scheme", None] * 2)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda call: pipeline(report, **call).text, calls))
    assert together == [pipeline(report, **call).text for call in calls]
