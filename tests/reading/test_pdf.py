import hashlib
import logging
import random
import socket
import sys
import textwrap

import pypdfium2 as pdfium
import pytest

from peeksum.errors import InputError
from peeksum.reading.files import parse
from peeksum.reading.options import ReadOptions

SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def pdf(*pages, trailer="", box="612 792"):
    """A PDF from lists of drawing commands."""
    fonts = "".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>" for name in ("Helvetica", "Times-Bold")
    )
    fonts += "/Hebrew << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences"
    fonts += " [97 /uni05D0 /uni05D1 /uni05D2] >> >>"
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for page in pages:
        stream = "\n".join(page)
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {box}] /Resources << /Font << {fonts} >> >>"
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


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)


def test_scanned_pages_are_named_and_blank_ones_are_not(load, no_ocr):
    stamped = [SCAN, line("ACME-0004", 72, 20)]
    document = load("a.pdf", pdf([], [SCAN], [SCAN], stamped, column([sentence(5, 10)]), [SCAN]))
    assert document.warnings[0].startswith("pages 2-4, 6 have no readable text")
    assert "pip install '.[ocr]'" in document.warnings[0]
    assert document.page_at(0) == 5


LOCK = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(pdf([SCAN]), r"needs OCR.*\.\[ocr\]"), (pdf([SCAN], trailer=LOCK), "encrypted"), (pdf([SCAN])[:60], "damaged")],
    ids=["scan", "encrypted", "damaged"],
)
def test_an_unreadable_pdf_says_why(load, no_ocr, content, cause):
    with pytest.raises(InputError, match=rf"a\.pdf: .*{cause}"):
        load("a.pdf", content)


def locked(text, password):
    """A page under the PDF standard's first kind of encryption."""

    def rc4(key, data):
        box, j = list(range(256)), 0
        for i in range(256):
            j = (j + box[i] + key[i % len(key)]) % 256
            box[i], box[j] = box[j], box[i]
        out, j = bytearray(), 0
        for count, byte in enumerate(data, 1):
            i = count % 256
            j = (j + box[i]) % 256
            box[i], box[j] = box[j], box[i]
            out.append(byte ^ box[(box[i] + box[j]) % 256])
        return bytes(out)

    pad = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")
    key = hashlib.md5((password.encode("latin-1") + pad)[:32] + b"\xab" * 32 + b"\xfc\xff\xff\xff\0").digest()[:5]
    stream = rc4(hashlib.md5(key + b"\4\0\0\0\0").digest()[:10], line(text, 72, 700).encode())
    return pdf([stream.decode("latin-1")], trailer=LOCK.replace("cd" * 32, rc4(key, pad).hex())).encode("latin-1")


def test_a_password_opens_the_file_and_a_wrong_or_missing_one_is_named():
    data = locked("The pier is closed.", "sésame")
    assert parse(data, ReadOptions("a.pdf", password="sésame")).text == "The pier is closed."
    with pytest.raises(InputError, match="password is wrong"):
        parse(data, ReadOptions("a.pdf", password="sesame"))
    with pytest.raises(InputError, match="needs a password"):
        parse(data, ReadOptions("a.pdf"))


def test_a_password_does_not_shut_out_a_file_that_needs_none():
    assert parse(locked("The pier is open.", ""), ReadOptions("a.pdf", password="other")).text == "The pier is open."


def numbers(count, x, first=1, every=1, size=8, pitch=12):
    return [line(first + n, x, 700 - pitch * n, size) for n in range(count) if (first + n) % every == 0]


@pytest.mark.parametrize("every", [1, 5])
@pytest.mark.parametrize("x", [30, 54, 500], ids=["left", "close", "right"])
@pytest.mark.parametrize("order", ["by row", "numbers last"])
def test_line_numbers_are_dropped(load, x, every, order):
    text = sentence(6, 190)
    lines = textwrap.wrap(text, 80)
    drawn = [*column(lines), *numbers(len(lines), x, 95, every)]
    if order == "by row":
        drawn.sort(key=lambda command: (-int(command.split()[5]), int(command.split()[4])))
    assert load("a.pdf", pdf(drawn)).text == text


def test_line_numbers_of_two_columns_are_dropped(load):
    text = sentence(7, 160)
    lines = textwrap.wrap(text, 44)
    left, right = column(lines[:12]), column(lines[12:], 330)
    assert load("a.pdf", pdf([*left, *right, *numbers(12, 50), *numbers(len(right), 308, 13)])).text == text


def test_a_pleadings_numbers_go_though_its_text_ignores_them(load):
    caption = [line("SUPERIOR COURT OF THE STATE", 200, 610), line("The motion is denied.", 72, 500)]
    document = load("a.pdf", pdf([*numbers(28, 40, size=10, pitch=24), *caption]))
    assert " ".join(document.text.split()) == "SUPERIOR COURT OF THE STATE The motion is denied."


def test_verse_loses_the_number_of_every_fifth_line(load):
    verse = [sentence(seed, 6) for seed in range(12)]
    assert load("a.pdf", pdf([*column(verse), *numbers(12, 400, every=5)])).text.split() == " ".join(verse).split()


def test_a_short_page_is_numbered_like_the_others(load):
    lines = textwrap.wrap(sentence(8, 100), 80)
    pages = [[*column(["Harbour Works"]), *numbers(1, 40)], [*column(lines), *numbers(len(lines), 40, 2)]]
    assert load("a.pdf", pdf(*pages)).text == f"Harbour Works\n\n{' '.join(lines)}"


@pytest.mark.parametrize(
    "rows",
    [
        [[sentence(seed, 12)] for seed in range(25)],
        [[sentence(seed, 12).lower()[:-1] + ";"] for seed in range(25)],
        [[sentence(seed, 9).lower()[:-1], f"{seed * 7 % 5}.5 kg"] for seed in range(25)],
    ],
    ids=["list", "clauses", "table"],
)
def test_the_numbers_of_lists_and_tables_stay(load, rows):
    cells = [line(cell, 72 + 400 * at, 700 - 12 * n) for n, row in enumerate(rows) for at, cell in enumerate(row)]
    expected = " ".join(f"{n} {' '.join(row)}" for n, row in enumerate(rows, 1))
    assert load("a.pdf", pdf([*cells, *numbers(25, 40, size=10)])).text.split() == expected.split()


def test_numbered_paragraphs_keep_their_numbers(load):
    paragraphs = [textwrap.wrap(sentence(seed, 40), 80) for seed in range(5)]
    drawn = [command for n, lines in enumerate(paragraphs) for command in column(lines, y=700 - 60 * n)]
    text = load("a.pdf", pdf([*drawn, *numbers(5, 40, size=10, pitch=60)])).text
    assert [word for word in text.split() if word.isdigit()] == list("12345")


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        (r"[(caf) -111 (\302) 444 (e au lait)] TJ", "café au lait"),
        (r"[(cre) 444 (\301) -111 (me br) -111 (\303) 444 (ul) -111 (\302) 444 (ee)] TJ", "crème brûlée"),
        (r"[(na) 28 (\310) 305 (\365ve art)] TJ", "naïve art"),
        (r"[(gar) -83 (\313) 416 (con)] TJ", "garçon"),
        (r"(an ) Tj 2.5 Ts [-167 (\302) 500] TJ 0 Ts (Ecole) Tj", "an École"),
        (r"(ete) Tj ET BT 73.1 700 Td [(\302) -501 (\302)] TJ", "été"),
        (r"(type \301ls\301 or 2^n in ~me)  Tj", "type `ls` or 2^n in ~me"),
    ],
    ids=["before", "after", "dotless", "cedilla", "capital", "later", "not accents"],
)
def test_an_accent_joins_the_letter_that_it_stands_on(load, drawn, expected):
    assert load("a.pdf", pdf([f"BT /Helvetica 10 Tf 72 700 Td {drawn} ET"])).text == expected


def small(text, rise):
    return f"/Helvetica 7 Tf {rise} Ts ({text}) Tj 0 Ts /Helvetica 10 Tf"


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        (rf"(to ) Tj {small(3, 4)} (\244) Tj {small(16, 0)}", "to 3⁄16"),
        (f"(to ) Tj {small(1, 4)} (/) Tj {small(4, -2)}", "to 1/4"),
        (rf"(to 2) Tj {small(1, 4)} (\244) Tj {small(2, 0)}", "to 2 1⁄2"),
        (f"(to 2) Tj {small(1, 4)} [389] TJ {small(2, -3.4)}", "to 2 1/2"),
        (f"(to 10) Tj {small(2, 4)} (/4) Tj", "to 10^2/4"),
        (f"(to 5 m) Tj {small(3, 4)} (/s) Tj", "to 5 m^3/s"),
    ],
    ids=["fraction slash", "slash", "mixed", "stacked", "exponent", "unit"],
)
def test_a_numerator_is_not_a_footnote_mark(load, drawn, expected):
    page = [f"BT /Helvetica 10 Tf 72 700 Td (It grew ) Tj {drawn} ( in all.) Tj ET"]
    assert load("a.pdf", pdf(page)).text == f"It grew {expected} in all."


def test_a_compound_keeps_its_hyphen_at_the_end_of_a_line(load):
    lines = ["The board has asked for a cost-", "effective study of the main-", "tenance of every pier, by x-", "ray."]
    expected = "The board has asked for a cost-effective study of the maintenance of every pier, by x-ray."
    assert load("a.pdf", pdf(column(lines))).text == expected


def test_english_words_do_not_decide_a_french_hyphen(load):
    lines = ["Le conseil municipal souhaite main-", "tenant remplacer cette vieille passerelle."]
    assert "maintenant" in load("a.pdf", pdf(column(lines))).text


def test_right_to_left_text_gets_a_warning(load):
    document = load("a.pdf", pdf(column([sentence(9, 10)]), [line("abc cab", 72, 700, font="Hebrew")]))
    assert document.warnings[0].startswith("page 2 has right-to-left text")


@pytest.fixture
def ocr(monkeypatch):
    pytest.importorskip("rapidocr")
    monkeypatch.setattr("peeksum.reading.formats.pdf.ocr._PIXELS", 800)  # for speed
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("OCR went to the network"))


def scanned(page, degrees=0):
    """The commands that draw a picture of `page`."""
    picture = pdfium.PdfDocument(pdf(page).encode())[0].render(scale=1.5).to_pil().convert("L")
    picture = picture.rotate(degrees, resample=3, fillcolor=255)
    size = f"/W {picture.width} /H {picture.height}"
    return [f"q 612 0 0 792 0 0 cm BI {size} /BPC 8 /CS /G /F /AHx ID {picture.tobytes().hex()}> EI Q"]


@pytest.mark.parametrize("degrees", [1.5, 180], ids=["slanted", "upside down"])
def test_a_scanned_page_is_read_in_its_place_and_named(load, ocr, caplog, monkeypatch, degrees):
    monkeypatch.setattr(logging.getLogger("peeksum"), "propagate", True)
    text = sentence(10, 64)
    lines = textwrap.wrap(text, 44)
    scan = [line(words, 72 + 250 * (n // 3), 700 - 14 * (n % 3), 11) for n, words in enumerate(lines[2:8])]
    with caplog.at_level(logging.INFO, "peeksum"):
        document = load("a.pdf", pdf(column(lines[:2]), scanned(scan, degrees), column(lines[8:]), [SCAN]))
    assert document.text == text
    assert document.page_at(text.index(lines[5])) == 2
    assert [warning[:24] for warning in document.warnings] == ["page 2 was read by OCR, ", "page 4 has no readable t"]
    assert "page 4 by OCR (2 of 2)" in caplog.text


@pytest.mark.parametrize("box", ["200000 200000", "200000 20"])
def test_a_huge_page_is_drawn_small(load, ocr, box):
    from peeksum.reading.formats.pdf.ocr import render

    assert max(render(pdfium.PdfDocument(pdf([SCAN], box=box).encode()), 0).shape) <= 801
    with pytest.raises(InputError, match="OCR found none"):
        load("a.pdf", pdf([SCAN], box=box))
