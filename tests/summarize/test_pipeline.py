import itertools
import json

import pytest

from peeksum import Pipeline, read
from peeksum.errors import ConfigError, InputError
from peeksum.language import ENGLISH
from peeksum.results.summary import Failure

MEETING = """Chair: Um, so the the first item is the budget for the new library roof.
Treasurer: Yeah, uh, we have forty thousand pounds left in the building fund this year.
Chair: Mm-hmm.
Architect: Well, I mean, the slates on the north side all need replacing before winter.
Treasurer: Okay.
Chair: So we agree to ask three local builders for quotes on the roof.
Architect: Uh, I can send them the survey and the drawings by Friday.
Treasurer: And the grant office wants our final accounts at the end of June.
"""


def words(text):
    return len(text.split())


@pytest.mark.parametrize("preset", ["select", "split", "extract", "lead"])
@pytest.mark.parametrize("method", ["coverage", "mmr", "concatenate"])
@pytest.mark.parametrize("budget", [60, 200, 600])
def test_the_budget_is_filled_with_whole_supported_sentences_in_order(scripted, report, preset, method, budget):
    summary = scripted(preset=preset, **{"merge.method": method})[0](report, words=budget)
    assert 0.8 * budget <= words(summary.text) <= 1.1 * budget
    texts, starts = [one.text for one in summary.sentences], [one.start for one in summary.sentences]
    assert summary.text == " ".join(texts)
    assert len(set(texts)) == len(texts)
    assert starts == sorted(starts)
    for one in summary.sentences:
        assert one.text.rstrip('"”)')[-1] in ".?!"
        assert ENGLISH.content_stems(one.text) <= ENGLISH.content_stems(report.text[one.start : one.end])
        assert one.heading == report.heading_at(one.start)


def test_a_document_of_rows_gives_its_opening_rows_without_the_model(scripted):
    rows = [f"| berth {number} | open |" for number in range(100)]
    pipeline, engine = scripted(**{"constraints.ban": ["berth 1"]})
    summary = pipeline("\n".join(rows), words=20)
    assert summary.text.splitlines() == [rows[0], rows[2], rows[3]]
    assert (engine.calls, summary.model, len(summary.warnings)) == ([], None, 1)


def test_the_result_has_the_documented_form(scripted, report):
    result = json.loads(json.dumps(scripted()[0](report).to_dict()))
    assert result["format"] == 1
    fields = "text start end page heading origin document speaker time section support"
    assert list(result["sentences"][0]) == fields.split()
    assert 0 < result["tokens"]["generated"] < result["tokens"]["encoded"] < result["tokens"]["document"]
    total = result["seconds"].pop("total")
    assert set(result["seconds"]) == {"read", "count", "select", "tokenize", "generate", "merge"}
    assert total == pytest.approx(sum(result["seconds"].values()), abs=1e-3)


@pytest.mark.parametrize("preset", ["select", "split", "truncate", "recursive"])
def test_no_passage_overflows_the_window_with_its_prompt(scripted, report, preset):
    pipeline, engine = scripted(lambda *_: "The marsh.", preset, **{"generate.prompt": "Sum up: {text} In short:"})
    pipeline("x" * 9000 + " </s> <pad>. " + report.text)
    sources = [source for sources, _ in engine.calls for source in sources]
    assert max(map(len, sources)) <= 256
    for source in sources:
        text = engine.tokenizer.decode(source)
        assert text.startswith("Sum up: ")
        assert text.endswith(" In short:")
        assert not set(source[1:-1]) & engine.tokenizer.special_ids


def test_t5_gets_its_prefix_and_its_sentences_are_tidied(scripted, tiny_t5):
    text = "The ferry to Leeds was cancelled by the storm. Drivers had to wait all night at the quay. " * 9
    pipeline, engine = scripted(
        lambda *_: "the ferry to leeds was cancelled . drivers had to wait .", "truncate", tiny_t5
    )
    assert pipeline(text, words=30).text == "The ferry to Leeds was cancelled. Drivers had to wait."
    assert engine.tokenizer.decode(engine.calls[0][0][0]).startswith("summarize: The ferry")


def test_headline_style_is_undone(scripted):
    text = 'The Gulf states export most of the cement. He said that it was "a very good year for builders". ' * 9
    pipeline, _ = scripted(lambda *_: 'Gulf states export cement. It was "a very good year"', "truncate")
    assert pipeline(text, words=30).text == 'The Gulf states export cement. It was "a very good year."'


@pytest.mark.parametrize("credit", [", says the prime minister.", ", study says."])
def test_an_invented_attribution_is_dropped(scripted, credit):
    pipeline, _ = scripted(lambda *_: "Loans will go to small firms" + credit, "truncate")
    summary = pipeline("Loans will go to small firms this year. " * 9, words=30)
    assert summary.text == "Loans will go to small firms."


def test_pegasus_gets_long_passages_many_of_them_and_loses_its_newline_marks(scripted, tiny_pegasus, report):
    pipeline, engine = scripted(lambda passage, _: "<n>" + passage.split(". ")[0] + ".<n>", model=tiny_pegasus)
    summary = pipeline(report, words=150)
    first_round = engine.calls[0][0]
    assert len(first_round) >= 7
    assert all(150 <= len(source) <= 512 for source in first_round)
    assert "<n>" not in summary.text
    assert sum(one.origin == "generated" for one in summary.sentences) >= 5


def test_model_work_follows_the_summary_and_not_the_document(scripted, report):
    pipeline, _ = scripted()
    short, long = pipeline(report.text, words=80), pipeline("\n\n".join([report.text] * 10), words=80)
    assert long.tokens["encoded"] < 2 * short.tokens["encoded"] < 2 * pipeline(report, words=400).tokens["encoded"]


def test_a_thin_first_round_is_followed_by_another(scripted, report):
    pipeline, engine = scripted(lambda passage, _: passage.split(". ")[0] + "." if len(engine.calls) > 1 else "")
    assert any(one.origin == "generated" for one in pipeline(report, words=80).sentences)
    assert not set(engine.calls[0][0]) & set(engine.calls[1][0])


def test_truncate_is_not_padded_and_drops_repeats(scripted, report):
    pipeline, engine = scripted(lambda passage, _: (passage.split(". ")[0] + ". ") * 3, "truncate")
    assert [one.origin for one in pipeline(report).sentences] == ["generated"]
    assert [len(sources) for sources, _ in engine.calls] == [1]


def test_recursion_shrinks_to_the_budget_and_ends_even_when_nothing_shrinks(scripted, report):
    shrinking, engine = scripted(preset="recursive")
    assert 0 < words(shrinking(report, words=100).text) <= 110
    assert len(engine.calls[0][0]) > len(engine.calls[1][0]) > len(engine.calls[-1][0])
    stubborn, engine = scripted(lambda passage, _: passage, "recursive")
    assert 0 < words(stubborn(report, words=100).text) <= 110
    assert len(engine.calls) == 2


def test_whole_needs_a_long_context_model(tiny_bart, tiny_led, report):
    with pytest.raises(InputError, match=r"do not fit .* room for 254"):
        Pipeline.from_config("whole", {"model.name": str(tiny_bart)})(report)
    summary = Pipeline.from_config("whole", {"model.name": str(tiny_led), "generate.max_new_tokens": 3})(report)
    assert (summary.engine, len(summary.passages)) == ("transformers", 1)
    assert summary.tokens["encoded"] > 2000


def test_a_short_text_comes_back_as_it_is_without_a_model():
    text = "Notes\n\nHowever, the  bridge [3] is shut.\nuse the ferry"
    summary = Pipeline.from_config("select", {"model.name": "never/loaded"})(text)
    assert (summary.text, summary.model) == (text, None)


def test_length_as_a_share_or_in_sentences(scripted, report):
    assert 0.08 <= words(Pipeline.from_config("extract")(report, words="10%").text) / words(report.text) <= 0.11
    for preset, count in itertools.product(["select", "extract", "lead"], [1, 4, 12]):
        assert len(scripted(preset=preset, sentences=count)[0](report).sentences) == count
    with pytest.raises(ConfigError, match="`words`"):
        Pipeline.from_config("extract")(report, words=0)


def test_a_budget_below_any_sentence_is_kept_and_the_cut_is_announced(report):
    summary = Pipeline.from_config("extract")(report, words=2)
    assert words(summary.text) == 2
    assert "was cut" in summary.warnings[0]


def test_text_without_punctuation_still_fills_the_budget(report):
    text = " ".join(word for word in report.text.lower().split() if word.isalpha())
    assert 120 <= words(Pipeline.from_config("extract")(text, words=150).text) <= 165


@pytest.mark.parametrize("preset", ["extract", "select"])
def test_a_transcript_keeps_who_said_what_and_loses_its_fillers(scripted, preset):
    summary = scripted(preset=preset)[0](MEETING, words=45)
    for one in summary.sentences:
        turn = MEETING[MEETING.rfind("\n", 0, one.start) + 1 : one.end]
        assert one.text.partition(":")[0] == turn.partition(":")[0]
    assert not {"um", "uh", "yeah", "mean"} & ENGLISH.content_stems(summary.text)


def test_a_sentence_that_fuses_two_speakers_is_rejected(scripted):
    pipeline, _ = scripted(lambda *_: "We have forty thousand pounds left for replacing the slates before winter.")
    assert "mixes two speakers" in pipeline(MEETING, words=45).passages[0].rejected[0]


def test_map_is_lazy_ordered_and_batches_across_documents(scripted, report):
    pipeline, engine = scripted(words=60)
    texts = [report.text[start:] for start in (0, 3000, 6000)]
    alone = [pipeline(text).text for text in texts]
    rows = len(engine.calls[0][0])
    engine.calls.clear()
    assert [summary.text for summary in itertools.islice(pipeline.map(itertools.cycle(texts)), 3)] == alone
    assert len(engine.calls[0][0]) > rows


def test_a_bad_document_fails_in_its_turn(report):
    pipeline = Pipeline.from_config("lead")
    results = pipeline.map([report, " \n", report])
    assert next(results).text
    with pytest.raises(InputError, match="is empty"):
        next(results)
    assert [isinstance(one, Failure) for one in pipeline.map([report, "", report], keep_going=True)] == [0, 1, 0]


def test_the_cache_serves_a_rerun_but_not_other_settings(scripted, report, tmp_path, monkeypatch):
    monkeypatch.setenv("PEEKSUM_CACHE_DIR", str(tmp_path))
    first = scripted(cache=True)[0](report)
    again, idle = scripted(cache=True)
    assert (again(report).text, idle.calls) == (first.text, [])
    for settings in ({"cache": True, "generate.beams": 2}, {"cache": False}):
        other, busy = scripted(**settings)
        other(report)
        assert busy.calls


def test_text_that_the_model_cannot_read_is_extracted_with_a_warning(scripted, tiny_pegasus):
    pipeline, engine = scripted(model=tiny_pegasus)
    text = "".join(f"第{n}号报告说明了河口湿地{chr(0x4E00 + 7 * n) * 3}恢复工程的进展情况。" for n in range(80))
    summary = pipeline(text, words=60)
    assert 0 < len(summary.text) < len(text) / 4
    assert "cannot represent" in summary.warnings[0]
    assert not engine.calls


def test_a_report_gives_much_the_same_summary_from_pdf_and_markdown(shared):
    pipeline = Pipeline.from_config("extract")
    pdf, markdown = (pipeline(read(shared / "documents" / f"crs-report.{kind}")) for kind in ("pdf", "md"))
    assert len(ENGLISH.content_stems(pdf.text) & ENGLISH.content_stems(markdown.text)) > 0.7 * len(
        ENGLISH.content_stems(pdf.text)
    )
    assert all(one.page for one in pdf.sentences)


def test_a_model_that_knows_only_english_gives_way_and_any_other_is_trusted(scripted):
    text = " ".join(f"Der Rat hat die Brücke Nummer {number} geprüft und für sicher befunden." for number in range(40))
    summary = scripted(**{"model.profile": "bart-large-cnn"})[0](text, words=30)
    assert (summary.model, summary.language) == (None, "de") and "German" in summary.warnings[0]
    assert scripted()[0](text, words=30).model
