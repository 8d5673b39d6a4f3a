"""The clock is simulated: nothing here depends on the machine's speed."""

import re
import time

import pytest

from peeksum import Pipeline


class SlowEngine:
    """Copies its passage, at 2 ms an encoded token and 50 ms a step."""

    name, precision, device = "slow", "float32", "cpu"

    def __init__(self):
        self.now, self.slowdown = 0.0, 1

    def generate(self, sources, decoding, stop=None):
        self.now += 0.002 * sum(map(len, sources))
        for step in range(1, decoding.max_new_tokens + 1):
            self.now += 0.05 * self.slowdown
            if stop and decoding.beams == 1 and (step == 60 or all(stop(list(row[1 : step + 1])) for row in sources)):
                break
        return [tuple(source[1 : step + 1]) for source in sources]


@pytest.fixture
def timed(tiny_bart, monkeypatch):
    engine = SlowEngine()
    monkeypatch.setattr(time, "perf_counter", lambda: engine.now)
    monkeypatch.setattr("peeksum.summarize.writers.seq2seq.load_engine", lambda *_, **__: (engine, []))

    def make(deadline, preset="select", **settings):
        settings = {"model.name": str(tiny_bart), "deadline": deadline, "words": 400, "cache": False} | settings
        pipeline = Pipeline.from_config(preset, settings)
        pipeline.load()
        return pipeline, engine

    return make


@pytest.mark.parametrize("settings", [{}, {"generate.beams": 4, "generate.max_new_tokens": 60}])
def test_the_model_does_what_fits_and_the_source_fills_the_rest(timed, report, settings):
    summary = timed(5, **settings, **{"constraints.ban": ["marsh"]})[0](report)
    assert 3 < summary.seconds["total"] <= 5.05
    assert 320 <= len(summary.text.split()) <= 440
    assert {sentence.origin for sentence in summary.sentences} == {"generated", "extracted"}
    assert "deadline" in summary.warnings[-1]
    assert not re.search(r"\bmarsh\b", summary.text, re.IGNORECASE)
    assert "marsh" in timed(5, **settings)[0](report).text


def test_generation_stops_when_the_machine_slows_down_and_nothing_cut_is_cached(timed, report, tmp_path, monkeypatch):
    monkeypatch.setenv("PEEKSUM_CACHE_DIR", str(tmp_path))
    pipeline, engine = timed(5, cache=True)
    engine.slowdown = 4
    assert pipeline(report).seconds["total"] <= 5.2
    engine.slowdown = 1
    assert timed(5, cache=True)[0](report).seconds["generate"] > 3


@pytest.mark.parametrize("preset", ["select", "truncate"])
def test_a_deadline_too_short_for_the_model_gives_the_extractive_summary(timed, report, preset):
    summary = timed(0.3, preset, **{"merge.method": "coverage"})[0](report)
    assert summary.text == Pipeline.from_config("extract")(report, words=400).text
    assert summary.tokens["generated"] == 0
    assert "deadline" in summary.warnings[-1]
