"""A new engine, writer, check or reader is one module and one row of a table."""

import sys
from dataclasses import replace
from types import SimpleNamespace

from peeksum import Pipeline, read
from peeksum.models.engines import table as engines
from peeksum.reading import formats, from_text
from peeksum.summarize.checks.protocol import Verdict
from peeksum.summarize.checks.table import CHECKS, CheckRow
from peeksum.summarize.writers.protocol import Written
from peeksum.summarize.writers.seq2seq import Seq2SeqWriter
from peeksum.summarize.writers.table import WRITERS


def test_an_engine(monkeypatch, tiny_bart, report):
    class Echo:
        name, precision, device = "echo", "float32", "cpu"

        def generate(self, sources, decoding, stop=None):
            return [tuple(source[1:]) for source in sources]

    monkeypatch.setitem(sys.modules, "echo", SimpleNamespace(load=lambda *_: Echo()))
    monkeypatch.setitem(
        engines.ENGINES, "echo", replace(engines.LAST_RESORT, name="echo", module="echo", auto={"cpu": 0})
    )
    summary = Pipeline.from_config("select", {"model.name": str(tiny_bart), "model.device": "cpu"})(report)
    assert summary.engine == "echo"
    assert any(sentence.origin == "generated" for sentence in summary.sentences)


def test_a_writer_is_given_text_and_the_task(monkeypatch, tiny_bart, report):
    tasks = set()

    class Copier(Seq2SeqWriter):
        def write(self, requests):
            tasks.update((request.task.query, request.task.words, request.task.language.code) for request in requests)
            return [Written(request.passage, "finished") for request in requests]

    monkeypatch.setitem(WRITERS, "seq2seq", Copier)
    summary = Pipeline.from_config("select", {"model.name": str(tiny_bart)})(report, words=70, query="the harbour")
    assert tasks == {("the harbour", 70, "en")}
    assert any(sentence.origin == "generated" for sentence in summary.sentences)


def test_a_check_sees_the_sentences_of_all_passages_at_once(monkeypatch, scripted, report):
    batches = []

    def no_figures(claims, context):
        batches.append({claim.evidence.text for claim in claims})
        return [Verdict("a figure" if any(map(str.isdigit, claim.text)) else None) for claim in claims]

    monkeypatch.setitem(CHECKS, "figures", CheckRow(no_figures))
    summary = scripted()[0](report)
    assert len(batches[0]) > 1
    assert any(line.startswith("a figure: ") for passage in summary.passages for line in passage.rejected)
    assert not [one for one in summary.sentences if one.origin == "generated" and any(map(str.isdigit, one.text))]


def test_a_reader(monkeypatch, tmp_path):
    reader = SimpleNamespace(read=lambda data, options: from_text(data.decode()[::-1], options.name))
    monkeypatch.setitem(sys.modules, f"{formats.__name__}.mirror", reader)
    monkeypatch.setitem(formats.MODULES, ".mirror", "mirror")
    (tmp_path / "note.mirror").write_text(".deniar tI")
    assert read(tmp_path / "note.mirror").text == "It rained."


def test_a_prompt_can_hold_the_query_and_the_budget(scripted, report):
    pipeline, engine = scripted(**{"generate.prompt": "In {words} {language} words, {query} {text} {other}"})
    pipeline(report, words=60, query="what of the {text} harbour?")
    prompt = engine.tokenizer.decode(engine.calls[0][0][0])
    assert prompt.startswith("In 60 English words, what of the {text} harbour? ")
    assert prompt.endswith(". {other}")


def test_a_profile_can_be_named(scripted, report):
    longest = {}
    for profile in ("copies", "rewrites"):
        pipeline, engine = scripted(**{"model.profile": profile})
        pipeline(report)
        longest[profile] = sum(map(len, engine.calls[0][0])) / len(engine.calls[0][0])
    assert longest["copies"] < longest["rewrites"] / 2
