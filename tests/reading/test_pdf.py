import random
import textwrap

import pytest

from peeksum.errors import InputError

SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def pdf(*pages, trailer=""):
    """A PDF from lists of drawing commands."""
    fonts = "".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>" for name in ("Helvetica", "Times-Bold")
    )
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for page in pages:
        stream = "\n".join(page)
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << {fonts} >> >>"
            f" /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    return (
        f"{body}xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF"
    )


def line(text, x, y, size=10, font="Helvetica", mark=""):
    raised = f"/{font} 6 Tf 4 Ts ({mark}) Tj 0 Ts" if mark else ""
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj {raised} ET"


def column(lines, x=72, y=700):
    return [line(text, x, y - 12 * index) for index, text in enumerate(lines)]


def sentence(seed, words=60):
    vocabulary = [
        "the",
        "board",
        "will",
        "mend",
        "every",
        "pier",
        "before",
        "winter",
        "storms",
        "reach",
        "our",
        "coast",
    ]
    return " ".join(random.Random(seed).choices(vocabulary, k=words)).capitalize() + "."


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("order", ["by column", "by row", "backwards"])
def test_columns_come_in_reading_order_however_they_were_drawn(load, texts, count, order):
    text = sentence(1, 150)
    lines = textwrap.wrap(text, 96 // count)
    each = -(-len(lines) // count)
    columns = [column(lines[n * each : (n + 1) * each], 50 + n * 520 // count) for n in range(count)]
    drawn = [command for commands in columns for command in commands]
    if order == "by row":
        drawn.sort(key=lambda command: -int(command.split()[5]))
    elif order == "backwards":
        drawn.reverse()
    document = load("a.pdf", pdf([line("A Title That Runs Across Every Column of the Page", 72, 740, 18), *drawn]))
    assert texts(document) == [text]
    assert texts(document, "heading") == ["A Title That Runs Across Every Column of the Page"]


def test_a_paragraph_runs_on_past_footnotes_and_running_heads(load, texts):
    lines = textwrap.wrap(sentence(2, 120), 80)
    margins = [[line("Harbour Review 2024", 72, 760), line(f"Page {n} of 2", 280, 30)] for n in (1, 2)]
    first = [line("Costs", 72, 720, font="Times-Bold"), *column(lines[:4]), line("1 See the minutes.", 72, 80, 8)]
    document = load("a.pdf", pdf(first + margins[0], column(lines[4:]) + margins[1]))
    assert texts(document) == [" ".join(lines)]
    assert texts(document, "aside") == ["1 See the minutes."]
    assert "Harbour" not in document.text and "Page" not in document.text
    turn = document.text.index(lines[4])
    assert (document.page_at(turn - 2), document.page_at(turn), document.heading_at(turn)) == (1, 2, "Costs")


def test_footnote_marks_go_and_exponents_stay(load, texts):
    page = [line("It closed in 2020.", 72, 700, mark="12"), line("The deck covers 90 m", 72, 600, mark="2")]
    assert load("a.pdf", pdf(page)).text == "It closed in 2020.\n\nThe deck covers 90 m^2"


def test_hyphenated_lines_are_rejoined(load, texts):
    lines = [
        "The board has asked for an inter-",
        "national study of the large-",
        "scale work under law 114-",
        r"255\) this year.",
    ]
    expected = "The board has asked for an international study of the large-scale work under law 114-255) this year."
    assert texts(load("a.pdf", pdf(column(lines)))) == [expected]


def test_pages_that_differ_only_in_figures_are_not_running_heads(load, texts):
    sentences = [f"Berth {n} will close for {n + 2} weeks." for n in range(4)]
    assert texts(load("a.pdf", pdf(*([line(text, 72, 740)] for text in sentences)))) == sentences


def test_sideways_pages_are_read_and_watermarks_are_not(load, texts):
    body = column(textwrap.wrap(sentence(3), 60), y=500)
    stamp = "BT /Helvetica 60 Tf .7 .7 -.7 .7 100 380 Tm (DRAFT) Tj ET"
    document = load("a.pdf", pdf([*body, stamp], ["0 1 -1 0 612 0 cm", *column(textwrap.wrap(sentence(4), 60), y=500)]))
    assert document.text == f"{sentence(3)}\n\n{sentence(4)}"


def test_scanned_pages_are_named_and_blank_ones_are_not(load):
    stamped = [SCAN, line("ACME-0004", 72, 20)]
    document = load("a.pdf", pdf([], [SCAN], [SCAN], stamped, column([sentence(5, 10)]), [SCAN]))
    assert document.warnings[0].startswith("pages 2-4, 6 have no readable text")
    assert document.page_at(0) == 5


LOCK = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(pdf([SCAN]), "needs OCR"), (pdf([SCAN], trailer=LOCK), "encrypted"), (pdf([SCAN])[:60], "damaged")],
    ids=["scan", "encrypted", "damaged"],
)
def test_an_unreadable_pdf_says_why(load, content, cause):
    with pytest.raises(InputError, match=rf"a\.pdf: .*{cause}"):
        load("a.pdf", content)
