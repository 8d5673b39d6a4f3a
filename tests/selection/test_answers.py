import json

import pytest

from peeksum import Pipeline, read
from peeksum.language import ENGLISH
from peeksum.language.cues import ENGLISH_CUES
from peeksum.reading import from_text
from peeksum.selection.prose import read_sentences
from peeksum.selection.selectors import by_scorer
from peeksum.selection.stretches import Stretches, as_lines
from peeksum.selection.terms import Terms

ABSENT = "Which composer wrote the opera about the harbour of Naples?"


@pytest.fixture(scope="module")
def extract():
    return Pipeline.from_config("extract")


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("Is Iran charging tolls in the Strait of Hormuz?", "is charging tolls"),
        ("When does the Jones Act waiver expire?", "May 17"),
        (None, "only a handful of ships"),
    ],
)
def test_a_real_report_gives_its_answers_and_its_finding(extract, shared, query, answer):
    summary = extract(read(shared / "documents" / "crs-report.pdf"), words=60 if query else 200, query=query)
    assert summary.found and answer in summary.text


@pytest.mark.parametrize("language", ["en", "de", "es", "ru", "zh"])
def test_most_questions_are_answered_and_most_absent_ones_refused(extract, shared, language):
    rows = [json.loads(line) for line in (shared / "data" / "answers.jsonl").read_text().splitlines()]
    rows = [row for row in rows if row["language"] == language]
    document = from_text("\n\n".join(row["document"] for row in rows[:6]))
    present, absent = ([row["questions"][at] for row in part for at in (0, 5)] for part in (rows[:6], rows[6:12]))
    assert sum(one["answer"] in extract(document, 60, one["query"]).text for one in present) >= 8
    assert sum(not extract(document, 60, one["query"]).found for one in absent) >= 9


def test_one_shared_word_is_no_answer(extract, report):
    summary = extract(report, query=ABSENT)
    assert not summary.found and "No answer" in summary.warnings[0]
    assert summary.text == extract(report).text


@pytest.mark.parametrize("query", ["the harbour", "Summarize the discussion of costs", "Summarize this"])
def test_a_broad_query_is_found(extract, report, query):
    assert extract(report, query=query).found


def test_an_unanswered_query_can_be_empty_and_then_no_model_runs(scripted, report):
    pipeline, engine = scripted(**{"select.unanswered": "empty", "select.reranker": "none"})
    for document in (report, "The harbour is small. It has silted up."):
        summary = pipeline(document, query=ABSENT)
        assert (summary.found, summary.text, summary.sentences, summary.model) == (False, "", [], None)
    assert not engine.calls


def test_a_speaker_named_in_the_query_is_no_answer(extract, examples):
    meeting = read(examples / "planning-meeting.vtt")
    assert not extract(meeting, 30, "What did the Harbour Master say about volcanoes?").found
    assert "ten per cent" in extract(meeting, 30, "What did the Harbour Master say about fees?").text


def test_the_reranker_tells_an_answer_from_the_same_words(hub_model):
    name = "cross-encoder/ms-marco-MiniLM-L6-v2"
    hub_model(name)
    text = (
        "A tall story is told about the lighthouse. "
        "The weather was poor all through the summer. The lighthouse rises 41 metres above the rocks. "
        "A ferry calls at the island twice a week."
    )
    plain, summary = (
        Pipeline.from_config("extract", {"select.reranker": one})(text, 10, "How tall is the lighthouse?")
        for one in ("none", name)
    )
    assert "41 metres" in summary.text and not summary.warnings and "41 metres" not in plain.text


def test_a_reranker_that_cannot_be_had_leaves_a_warning(report, tmp_path):
    summary = Pipeline.from_config("extract", {"select.reranker": str(tmp_path)})(report, query="the harbour")
    assert "harbour" in summary.text and "reranker model cannot be used" in summary.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "Turning to the segment's profitability.",
        "Good morning, and welcome to the call.",
        "With that, I'll hand the call to our finance chief.",
        "Let me start with the results for the quarter.",
        "We refer to the appendix for details of the method.",
    ],
)
def test_a_signpost_is_no_statement(text):
    assert not ENGLISH.is_statement(text)


@pytest.mark.parametrize(
    "text",
    [
        "Turning to the outlook, we expect sales of $4 billion.",
        "Thanks to the new wall, no home has flooded.",
        "We will move the office to the harbour.",
    ],
)
def test_a_finding_that_begins_like_a_signpost_is_one(text):
    assert ENGLISH.is_statement(text)


def test_such_and_the_segment_need_what_they_refer_to():
    assert ENGLISH.needs_previous_sentence("Few workers claim such benefits.")
    assert ENGLISH.needs_previous_sentence("Sales in the segment rose 4%.")
    assert not ENGLISH.needs_previous_sentence("Metals such as copper rose.")


def test_tokenized_text_is_read_as_prose(extract):
    paragraph = "we found that mice ( n = 12 ) lived 20 % longer , as smith et al . predicted . " * 5
    text = f"results\n{paragraph}\nfig . 2 shows the survival of the mice in each group .\n{paragraph}"
    sentences = read_sentences(from_text(text), ENGLISH)
    assert sentences[0].body == "We found that mice (n = 12) lived 20% longer, as smith et al. predicted."
    assert sentences[0].heading == "results"
    assert [one.readable for one in sentences if "survival" in one.body] == [False]


def test_stretches_are_unbroken_spread_out_and_named(report):
    sentences = read_sentences(report, ENGLISH)
    relevance = by_scorer(sentences, Terms([one.text for one in sentences], ENGLISH), None, "centroid")
    stretches = Stretches(sentences, relevance, range(len(sentences)), 0.5).take(5, 80)
    assert all(stretch == list(range(stretch[0], stretch[-1] + 1)) for stretch in stretches)
    assert len({sentences[stretch[0]].section for stretch in stretches}) >= 4
    assert as_lines(sentences, stretches[0])[0] == sentences[stretches[0][0]].heading + ":"


@pytest.mark.parametrize(
    ("text", "is_decision"),
    [
        ("We have ruled that out.", True),
        ("So we'll go with the rubber case.", True),
        ("The committee agreed to publish the letter.", True),
        ("Have we agreed on the colour?", False),
        ("If we decided on rubber, it would cost more.", False),
        ("We'll move on to the next item.", False),
        ("We need to make a decision about the battery.", False),
        ("We haven't decided yet.", False),
        ("The survey was carried out in May.", False),
    ],
)
def test_talk_of_deciding_is_no_decision(text, is_decision):
    [cue] = [cue for cue in ENGLISH_CUES if cue.asked.search("decided")]
    assert cue.is_shown_by(text) == is_decision


def test_an_answer_too_long_for_the_budget_is_reported(extract):
    answer = "The lighthouse was built in 1871 by " + ", ".join(f"the mason called number {n}" for n in range(12)) + "."
    text = f"The island lies far from the coast. {answer} A ferry calls twice a week. Seals rest on the rocks."
    assert "Ask for more" in extract(text, 15, "When was the lighthouse built?").warnings[0]
    assert not extract(text, 80, "When was the lighthouse built?").warnings
