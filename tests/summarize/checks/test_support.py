import pytest

from peeksum.language import ENGLISH
from peeksum.summarize.checks.words import SourceWords

TEXT = (
    "Ms Okafor said on March 5 that 1,200 homes and two schools in Leeds had flooded. The government expects repairs "
    "to cost $3.5 million, and rents to rise by 4 to 7%. Sediment may block the NGO's pumps until 12 April."
)
COMMON = {"official", "floods", "damage", "john", "rents", "worry"}
SOURCE = SourceWords(TEXT, ENGLISH, COMMON.__contains__)


@pytest.mark.parametrize(
    "sentence",
    [
        "Some 1200 homes flooded in Leeds on 5 March.",
        "Repairs will cost $3.50m, and rents may rise 4 percent.",
        "Officials worried about two schools, Okafor's office and the NGOs.",
    ],
)
def test_other_spellings_of_the_same_facts_pass(sentence):
    assert SOURCE.unsupported(sentence) == SOURCE.misspelt(sentence) == []


@pytest.mark.parametrize(
    ("sentence", "invented"),
    [
        ("Repairs will cost $35 million.", "35 million"),
        ("Repairs will cost $3.5 billion.", "3.5 billion"),
        ("Some 200 homes flooded.", "200"),
        ("Rents will rise by 12%.", "12%"),
        ("Nine schools flooded.", "Nine"),
        ("It flooded on March 12.", "March 12"),
        ("It flooded on May 5.", "May 5"),
        ("Homes flooded on Tuesday.", "Tuesday"),
        ("Homes flooded, said Minister Okafor.", "Minister"),
        ("John Okafor spoke.", "John"),
        ("Bradford flooded.", "Bradford"),
        ("The BBC saw it.", "BBC"),
    ],
)
def test_an_invented_number_date_or_name_is_found(sentence, invented):
    assert invented in SOURCE.unsupported(sentence)


@pytest.mark.parametrize("word", ["goverment", "sedimnt", "schoolpumps", "iment"])
def test_a_mangled_or_fused_word_is_found(word):
    assert SOURCE.misspelt(f"The {word} had flooded.") == [word]


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("The marsh covers 98,765 hectares.", "not in the source (98,765)"),
        ("She drew her sword and slew the dragon at dawn.", "too little of it"),
        ("For more information, follow us on the site.", "tag line"),
        ("The marsh the marsh the marsh was restored.", "loop"),
    ],
)
def test_a_failing_sentence_is_replaced_counted_and_warned_of(scripted, report, written, reason):
    summary = scripted(lambda *_: written, "truncate")[0](report)
    assert {sentence.origin for sentence in summary.sentences} == {"extracted"}
    assert summary.checks["rejected"] == 1
    assert reason in summary.passages[0].rejected[0]
    assert "replaced" in summary.warnings[-1]


def test_the_check_can_be_switched_off(scripted, report):
    pipeline, _ = scripted(
        lambda *_: "The marsh covers 98,765 hectares.", "truncate", **{"constraints.supported": False}
    )
    assert pipeline(report).text == "The marsh covers 98,765 hectares."


def test_a_hyphenated_word_may_be_closed_up():
    source = SourceWords("Over-expression of the gene was seen.", ENGLISH, COMMON.__contains__)
    assert source.misspelt("The overexpression of the gene was seen.") == []


def test_a_contraction_is_no_mangled_word():
    source = SourceWords("The gene should not be seen.", ENGLISH, COMMON.__contains__)
    assert source.misspelt("The gene shouldn't be seen.") == []


def test_a_spoken_number_may_be_written_in_digits():
    source = SourceWords(
        "For eighteen to thirty five year olds, at twelve point five euros or forty per cent.", ENGLISH
    )
    assert source.unsupported("For those aged 18-35, at 12.5 euros or 40%.") == []
    assert SourceWords("It rose by one and a half percent.", ENGLISH).unsupported("It rose by 1.5%.") == []
    assert source.unsupported("For those aged 30, at 12 euros or 35%.") == ["30", "12", "35%"]


def test_spoken_hundreds_are_one_number():
    source = SourceWords("It is seven hundred eighty, or between two hundred and three hundred and six.", ENGLISH)
    assert source.unsupported("It is 780, or between 200 and 306.") == []
    assert source.unsupported("It is 700, 80 or 203.") == ["700", "80", "203"]
