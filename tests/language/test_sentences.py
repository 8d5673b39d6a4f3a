import pytest

from peeksum.language.sentences import sentence_spans


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text)]


@pytest.mark.parametrize(
    "marked",
    [
        "The U.S. Army left. |He lives in the U.S. |The rest do not.",
        "Smith et al. found it. |Lee et al. (2003) agree. |So do Fan et al. [7] and others.",
        "See Fig. 2 and Figs. S3 to S5. |It follows from Eq. (12). |Sec. 4 of P.L. 115-97 says so.",
        "Dr. Who met J. R. R. Tolkien. |They grew E. coli and Oscheius sp. strains.",
        "It was 3.14. |Then p < .05. |Cells grew for 3 h. |mRNA rose (S4 Fig). |p53 fell.",
        "Pierce v. City was cited, e.g. Table 2. |No. 5 is here. |No. |It was me. |OK. |Go on.",
        '"Go away. Now!" he said. |"Why?" she asked. |"Because." |Then he left.',
        'He said "never. |Then more. |And more. |"Another" thing.',
        "The 5' end is cut. |The 3' end isn't. |The boys' toy broke.",
        "There was a loud pop! like a flashbulb. |Wait... what? |Nothing.",
        "It depends on: (1) cost; (2) time; and 3) luck. |1. First item. |2. Second item.",
        "It works [1]. |It does.[2] |So it does. [3], [4] |The law passed.12 |Next came v1.2 Beta.",
        "Visit www.x.org/a?b=c or call foo.Bar() now. |(A whole one. And two.) |**Bold.** |Done",
        "今天很好。|你呢？|“我很好。”|他说。|好！|Yes。",
        "Café 😀 is\nopen. \n|It shuts\r\nlate.",
        "the cat sat. |it was tired.",
        "See Tern v. Gull, 12 F. Supp. 3d 45 (D. Mass. 2014). |Fed. R. Evid. 702 and Tex. Fam. Code § 6 apply.",
        "Rates were set by the Fed. |Markets rose. |It was sold to Gull Ltd. |The price was low.",
        "Pt. was given 1 g i.m. Cefazolin t.i.d. |Fever fell. |She had hepatitis C. |Tests followed.",
        "It was rebuilt.[a][note 2] |It fell.[citation needed] |It stood.[3]:12 |It shut.¹ |Done.",
        "它很长。[1]|你好?|我很好。",
    ],
)
def test_sentences_end_where_marked(marked):
    assert sentences(marked.replace("|", "")) == [sentence.strip() for sentence in marked.split("|")]


def test_offsets_refer_to_the_whole_text():
    text = "Skipped é. \n One 😀.  Two. \nAlso skipped."
    assert [text[start:end] for start, end in sentence_spans(text, 10, text.index("Also"))] == ["One 😀.", "Two."]


def test_a_long_paragraph_loses_no_boundary_between_windows():
    expected = [f"Dr. Müller saw {'many ' * (number % 7)}cells." for number in range(1000)]
    assert sentences(" ".join(expected)) == expected


def test_sentences_are_trimmed_and_lose_only_white_space(awkward):
    for text in ["", " \n", "A\ud800. B.", "S\u2003. L", *awkward(2000, seed=6)]:
        found = sentences(text)
        assert all(sentence and sentence == sentence.strip() for sentence in found)
        assert "".join("".join(found).split()) == "".join(text.split())
