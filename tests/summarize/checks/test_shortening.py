import pytest

from peeksum.summarize.checks.shortening import distortion, with_opening, without_invented_speaker


@pytest.mark.parametrize(
    ("written", "source", "restored"),
    [
        ("Marsh was restored in May.", "The marsh was restored in May.", "The marsh was restored in May."),
        (
            "Agency must close its offices.",
            "If funding lapses, the agency must close its offices, and staff go home.",
            "If funding lapses, the agency must close its offices.",
        ),
        (
            "Congress ended the practice.",
            "In 1976, Congress ended the practice.",
            "In 1976, Congress ended the practice.",
        ),
        ("Congress ended the practice.", "Fortunately, Congress ended the practice.", "Congress ended the practice."),
        ("Congress ended the practice in 1976.", "In 1976, Congress ended the practice.", None),
        ("Rents rose sharply.", "The harbour silted up.", None),
    ],
)
def test_an_opening_that_mattered_is_put_back(written, source, restored):
    assert with_opening(written, source) == (restored or written)


def test_a_speaker_is_kept_only_where_someone_speaks():
    written = "Apprenticeships will double, says the U.S. Education Department."
    assert without_invented_speaker(written, "Apprenticeships will double.") == "Apprenticeships will double."
    assert without_invented_speaker(written, "The department said that they will double.") == written


@pytest.mark.parametrize(
    ("written", "source", "fault"),
    [
        ("The drug did reduce deaths.", "The drug did not reduce deaths.", "leaves out a negation"),
        ("The board can raise rents.", "The board can't raise rents.", "leaves out a negation"),
        ("Homes are at risk.", "Homes are no longer at risk.", "leaves out a negation"),
        ("Tariffs apply to the U.S.", "Tariffs apply to the U.S. Virgin Islands.", "cut off at an abbreviation"),
        ("We counted snails, worms, etc.", "We counted snails, worms, etc. in May.", "cut off at an abbreviation"),
        ("The drug reduced deaths.", "The drug reduced deaths, but not costs.", None),
        ("The drug didn't reduce deaths.", "The drug did not reduce deaths.", None),
        ("The drug reduced deaths.", "The drug not only reduced deaths but was cheap.", None),
        ("Continue on present course.", '"Continue on present course. Land at noon."', None),
    ],
)
def test_a_cut_that_changes_the_meaning_is_named(written, source, fault):
    assert distortion(written, source) == fault


def test_a_dropped_negation_gives_way_to_the_source_sentence(scripted):
    source = "The new embankment did not protect the harbour from the winter floods."
    document = f"{source} " + " ".join(f"Farm {n} kept its sheep on the higher fields all year." for n in range(30))
    summary = scripted(lambda *_: source.replace("not ", ""), "truncate")[0](document, 40)
    assert [(sentence.text, sentence.origin) for sentence in summary.sentences] == [(source, "extracted")]
    assert "negation" in summary.passages[0].rejected[0]
