import pytest

from peeksum import ConfigError, Pipeline, read

SECTIONS = [
    {"title": "Overview"},
    {"title": "Money", "query": "What did the scheme cost?", "style": "bullets"},
    {"title": "Harbour", "query": "harbour, silt"},
    {"title": "Music", "query": "Which composer wrote the opera?"},
]


@pytest.mark.parametrize("preset", ["extract", "lead", "select", "split"])
def test_sections_share_the_budget_and_say_nothing_twice(scripted, report, preset):
    summary = scripted(preset=preset, sections=SECTIONS, **{"select.reranker": "none"})[0](report, words=150)
    texts = [one.text for one in summary.sentences]
    assert 110 <= len(" ".join(texts).split()) <= 165 and len(set(texts)) == len(texts)
    assert list(dict.fromkeys(one.section for one in summary.sentences)) == ["Overview", "Money", "Harbour"]
    assert summary.text.startswith("Overview\n") and "\n\nMoney\n- " in summary.text
    assert summary.text.endswith("Music\nNothing was found.") and summary.found


def test_a_budget_in_sentences_is_shared_too(report):
    assert len(Pipeline.from_config("extract", {"sections": SECTIONS})(report, sentences=5).sentences) == 5


def test_earnings_sorts_a_call_without_a_model(examples):
    summary = Pipeline.from_config("earnings")(read(examples / "earnings-call.txt"))
    said = {title: " ".join(one.text for one in summary.sentences if one.section == title) for title in
            ("Results", "Outlook", "Capital returns")}  # fmt: skip
    assert "$412 million" in said["Results"] and "$1.38" in said["Results"]
    assert "$1.62 billion" in said["Outlook"] and "$5.30" in said["Outlook"]
    assert "$0.33" in said["Capital returns"] and "$35 million" in said["Capital returns"]
    assert summary.model is None and "Turning to" not in summary.text


def test_a_document_with_none_of_it_is_not_found():
    summary = Pipeline.from_config("earnings")("The marsh has grown since spring. Birds have come back to it.")
    assert not summary.found and not summary.sentences and summary.text.count("Nothing was found.") == 3


def test_a_banned_title_is_masked(report):
    summary = Pipeline.from_config("extract", {"sections": SECTIONS})(report, ban="money")
    assert "money" not in summary.text.lower() + summary.render("markdown").lower()


@pytest.mark.parametrize(
    ("sections", "cause"),
    [(["Costs"], "is a list"), ([{"title": "A"}, {"title": "A"}], "two sections"), ([{"titel": "A"}], "title")],
)
def test_a_wrong_section_is_explained(sections, cause):
    with pytest.raises(ConfigError, match=cause):
        Pipeline.from_config("extract", {"sections": sections})
