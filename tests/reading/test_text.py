import json
import random
import textwrap
from itertools import pairwise

import pytest

from peeksum.errors import InputError
from peeksum.reading import from_text, read

FIRST = (
    "The harbour board met on Tuesday to decide the future of the café’s naïve lease, which had run for years without "
    "review. Members heard that the long-term cost of dredging had doubled, and that the “temporary” pier was unsafe."
)
SECOND = (
    "Repairs will take two summers and close the northern berth. The board asked its engineer for a second estimate "
    "before it commits any of the £3 million reserve, and will meet again in the spring to hear it."
)
REPORT = ["Harbour Review", FIRST, "Costs and Timing", SECOND]


@pytest.mark.parametrize("between", ["\n", "\n\n", "\r\n", "\r\n\r\n"])
@pytest.mark.parametrize("width", [40, 60, 72, 100, 10_000])
def test_paragraphs_and_headings_are_found_however_the_text_is_laid_out(texts, load, between, width):
    newline = "\r\n" if "\r" in between else "\n"
    text = between.join(newline.join(textwrap.wrap(part, width, break_on_hyphens=False)) for part in REPORT)
    assert from_text(text).text == text
    for document in (from_text(text), load("a.txt", text)):
        assert texts(document) == [FIRST, SECOND]
        assert texts(document, "heading") == ["Harbour Review", "Costs and Timing"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_file_gives_the_same_text_in_any_encoding_wrapped_or_not(load, encoding):
    wrapped = "\n\n".join(textwrap.fill(part, 72) for part in REPORT).replace("\n", "\r\n")
    assert load("a.TXT", wrapped.encode(encoding)).text == "\n\n".join(REPORT)


def test_an_accent_far_into_a_file_is_decoded(load):
    text = "Plain words fill this line.\n" * 12_000 + FIRST
    assert load("a.txt", text.encode("cp1252")).text == text


def test_broken_words_are_rejoined_and_compounds_keep_their_hyphen(load):
    text = "It began a rather lengthy consul-\ntation about the scheme and its long-\nterm costs, both short-\nand far."
    assert "consultation about the scheme and its long-term costs, both short- and far." in load("a.txt", text).text


def test_marks_of_lists_and_headings_lie_outside_the_blocks(texts):
    document = from_text(f"## Plan\n{FIRST}\n- dredge the channel\n• mend the pier\n1. Ask.\n2) Pay.")
    assert texts(document, "heading") == ["Plan"]
    assert texts(document)[1:] == ["dredge the channel", "mend the pier", "Ask.", "Pay."]


def test_turns_carry_their_speaker(texts):
    document = from_text("Ann Lee: We open.\nThe Chair (Hon. B. Ray): Agreed\n[00:01:02] Ann Lee: Note: it is late.")
    assert [block.speaker for block in document.blocks] == ["Ann Lee", "The Chair", "Ann Lee"]
    assert texts(document) == ["We open.", "Agreed", "Note: it is late."]


def test_labels_in_a_report_are_not_speakers():
    text = f"{FIRST}\nNote: rents differ.\nWarning: wet.\nNote: so do fees.\nWarning: cold.\nFrance: no data."
    assert {block.speaker for block in from_text(text).blocks} == {None}


@pytest.mark.parametrize(
    "aside",
    [
        "References\nLee, A. (2019). Piers. Harbour Press.\nRay, B. (2020). On the cost of a port. Ports 3(2).",
        "Contents\nHarbour Review ........ 1\nCosts ........ 2",
        "Acknowledgements\nWe thank the many people who read drafts of this report.",
        "| Berth | Cost |\n| North | 12 |",
        "Berth\tCost\tYear\nNorth\t12\t2020",
        "```\nThis looks like a sentence.\n```",
        "Copyright © 2020 Harbour Press. All rights reserved.",
        "Figure 2: The pier at low tide.",
        "*** END OF THE PROJECT GUTENBERG EBOOK PIERS ***\nYou may copy it, give it away or re-use it.",
    ],
)
def test_apparatus_stays_out_of_the_prose(texts, aside):
    assert texts(from_text(f"{FIRST}\n{SECOND}\n{aside}")) == [FIRST, SECOND]


@pytest.mark.parametrize("title", ["References", "Funding", "Notes", "Index", "Contents", "Sources"])
def test_a_heading_alone_does_not_hide_real_prose(texts, title):
    assert texts(from_text(f"{FIRST}\n{title}\n{SECOND}")) == [FIRST, SECOND]


@pytest.mark.parametrize(
    "text",
    [
        "so we went down to the pier and " * 500,
        "港务局周二开会讨论码头的未来。维修需要两个夏天。",
        "Hello",
        "Table 2 shows what the repairs cost.",
        "the purchase of a first home (subject to a limit);",
        "Copyright law lets the board reuse the plans.",
    ],
)
def test_unusual_text_is_still_prose(texts, text):
    document = from_text(text)
    assert (texts(document), document.warnings) == ([text.strip()], ())


def test_a_document_of_rows_gives_its_opening_rows_and_says_so(texts):
    document = from_text("".join(f"| berth {number} | open |\n" for number in range(1000)))
    assert texts(document)[0] == "| berth 0 | open |"
    assert texts(document, "aside")[-1] == "| berth 999 | open |"
    assert "no running prose" in document.warnings[0]


def test_blocks_of_any_text_are_ordered_and_never_empty():
    pieces = [
        "\n",
        "\n\n",
        "\r",
        "\f",
        " ",
        "\t",
        "# ",
        "- ",
        "1. ",
        "Ann: ",
        "Bo:",
        "```",
        "---",
        "|",
        "é",
        "a-",
        FIRST,
    ]
    choose = random.Random(0).choices
    for _ in range(2000):
        text = "".join(choose(pieces, k=20))
        blocks = from_text(text).blocks
        assert all(text[block.start : block.end].strip() for block in blocks)
        assert all(before.end <= after.start for before, after in pairwise(blocks))


def test_every_book_in_a_joined_file_is_kept(texts):
    book = "Read this licence first.\n*** START OF THE PROJECT GUTENBERG EBOOK ***\n{}\n"
    book += "*** END OF THE PROJECT GUTENBERG EBOOK ***\nPlease give generously.\n"
    assert texts(from_text(book.format(FIRST) + book.format(SECOND))) == [FIRST, SECOND]


def test_terminal_colours_are_dropped(load):
    assert load("a.txt", f"\x1b[32m{SECOND}\x1b[0m").text == SECOND


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \n\n", "empty"),
        ("a.txt", random.Random(0).randbytes(4000), "binary"),
        ("a.tex", b"\\section{One}", "not supported"),
        ("a.csv", b"document\nHello.", "collection"),
        ("a.docx", b"PK\x03\x04 cut short", "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        ("a.epub", b"words", "damaged"),
        ("a.srt", b"Just words.", "no subtitle cues"),
        ("a.html", b"<script>start()</script>", "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(load, name, content, cause):
    with pytest.raises(InputError, match=rf"^\S*{name}: [^\n]*{cause}[^\n]*; [^\n]+$"):
        load(name, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.pdf: no such file"):
        read(tmp_path / "gone.pdf")


@pytest.mark.parametrize("name", ["crs", "plos", "squality", "qmsum"])
def test_real_collections_lose_next_to_nothing_to_asides(shared, name):
    for line in (shared / "data" / f"{name}.jsonl").read_text("utf-8").split("\n")[:-1]:
        document = from_text(json.loads(line)["document"])
        assert sum(b.end - b.start for b in document.blocks if b.kind == "aside") < 0.02 * len(document.text)
        assert {bool(block.speaker) for block in document.blocks} == {name == "qmsum"}
