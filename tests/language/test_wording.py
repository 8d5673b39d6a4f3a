import pytest

from peeksum.language import ENGLISH
from peeksum.reading import from_text
from peeksum.selection.prose import read_sentences


@pytest.mark.parametrize(
    ("spoken", "minuted"),
    [
        ("Um, so the the case is, uh, 5 mm thick.", "The case is 5 mm thick."),
        ("Yeah, I mean, we we could, you know, use a a wheel.", "We could use a wheel."),
        ("The case is yeah made of rubber.", "The case is made of rubber."),
        ("Do you know, or is it well made?", "Do you know, or is it well made?"),
        ("So far it costs 12 12 pounds.", "So far it costs 12 12 pounds."),
    ],
)
def test_fillers_go_and_meaning_stays(spoken, minuted):
    assert ENGLISH.without_fillers(spoken) == minuted


@pytest.mark.parametrize("mark", ["[3]", "[1]–[4]", "[2,5], [7]", "(Figure 2A)", "(see Table 1)", "(Lee et al., 2003)"])
def test_citation_marks_go(mark):
    assert ENGLISH.without_citations(f"Cells divide {mark}.") == "Cells divide."


@pytest.mark.parametrize(
    "text", ["It reads x[3] first.", "It passed (March, 2020).", "The fund (HTF) grew (p < 0.05)."]
)
def test_other_brackets_stay(text):
    assert ENGLISH.without_citations(text) == text


@pytest.mark.parametrize(
    ("text", "leans"),
    [
        ("This means trouble.", True),
        ("However, they left.", True),
        ("Spain is a top supplier of these products.", True),
        ("All their boats were lost.", True),
        ("One cause of this is the tide.", True),
        ("This report describes the port.", False),
        ("It is likely that prices rise.", False),
        ("However, prices rose.", False),
    ],
)
def test_what_leans_on_the_sentence_before(text, leans):
    assert ENGLISH.needs_previous_sentence(text) is leans


@pytest.mark.parametrize(
    "text",
    [
        "Results and Discussion",
        "and then it rose.",
        "It rose because...",
        "12.1 3.4 5.6 7.8 9.",
        "Table 2 shows the rates.",
        "The rates are in S1 Table.",
        "The Port of Ellerwick and the Sea.",
    ],
)
def test_debris_is_no_statement(text):
    assert not ENGLISH.is_statement(text)
    assert ENGLISH.is_statement("mRNA levels rose by 12% in May.")


@pytest.mark.parametrize(
    "speech",
    [
        "We found that We want a smaller case for it.",
        "The buyers think they're they never need the manual.",
        "We could make the case from rubber or whatever.",
    ],
)
def test_speech_that_starts_again_or_trails_off_is_not_fluent(speech):
    assert not ENGLISH.is_fluent(speech)
    assert ENGLISH.is_fluent("We could make the case from rubber, as they asked.")


def test_a_sentence_cut_from_a_quotation_keeps_both_marks():
    bodies = [sentence.body for sentence in read_sentences(from_text("“The tide is turning. We must go now."), ENGLISH)]
    assert bodies
    assert all(body.startswith("“") and body.endswith("”") for body in bodies)
