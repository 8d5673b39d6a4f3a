import io
import socket
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from peeksum.errors import InputError

ONE = "The harbour board met on Tuesday to decide the future of the pier, which engineers have declared unsafe."
TWO = "Repairs will take two summers and close the northern berth, so the ferry will move to the old quay."
THREE = "Members asked for a second estimate before they commit any of the reserve to the work on the channel."


def test_markdown_loses_its_markup_and_keeps_its_words(load, texts):
    document = load(
        "a.md",
        "---\ntitle: Hidden\n---\n[Home](/) | [About](/about)\n\nPlan\n====\n\n"
        "A *bold* [link](http://x.test) to `snake_case`,[^1] List<String>\n"
        "and ~~not~~ </s> &amp; more.![a pier](p.png)\n\n"
        "- first item\n  - nested item\n\n```\nrun it.\n```\n\n| a | b |\n|---|---|\n| 1 | x |\n\n[^1]: A long note.\n",
    )
    assert texts(document) == ["A bold link to snake_case, List<String> and </s> & more.", "first item", "nested item"]
    assert texts(document, "heading") == ["Plan"]
    assert texts(document, "aside") == ["run it.", "a | b", "1 | x", "A long note."]
    assert "Hidden" not in document.text and "Home" not in document.text


def test_a_transcript_in_markdown_has_speakers(load):
    document = load("a.md", "**Ann:** We open.\n**Bo:** Agreed.\n**Ann:** Good.\n")
    assert [block.speaker for block in document.blocks] == ["Ann", "Bo", "Ann"]


def test_a_web_page_gives_its_article_without_the_network(load, texts, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was opened"))
    document = load(
        "a.html",
        f"""<html><head><link rel="stylesheet" href="http://x.test/a.css"></head><body class="sidebar">
        <nav><p>Skip to the main part of this page.</p></nav><article><h1>The Pier</h1>
        <p>{ONE}<sup><a href="#n1">1</a></sup></p><p hidden>Nobody sees this.</p><pre>run it.</pre>
        <h2>Repairs</h2><p>{TWO}<br><br>{THREE}</p><p>It covers 10<sup>4</sup> m<sup>2</sup>.</p></article>
        <div class="comments"><p>I think that the board has got all of this quite wrong again.</p></div>
        <footer>Write to us if you would like to hear more.</footer></body></html>""",
    )
    assert texts(document) == [ONE, TWO, THREE, "It covers 10^4 m^2."]
    assert document.heading_at(document.text.index(TWO)) == "Repairs"


@pytest.mark.parametrize(
    "page",
    [
        f"<article><p>{ONE * 3}</p></article><article><p>{TWO * 3}</p></article>",
        f"<table><tr><td><a href='/'>Home</a></td><td><p>{ONE * 3}</p><p>{TWO * 3}</p></td></tr></table>",
        f"<p>{ONE * 3}</p>{'<div>' * 400}<p>{TWO * 3}</p>",
        f"<html><body><p>{ONE * 3}</p></body></html><p>{TWO * 3}</p>",
        f"<pre>{ONE * 3}\n\n{TWO * 3}</pre>",
    ],
    ids=["several articles", "layout table", "unclosed tags", "after the end", "preformatted"],
)
def test_odd_pages_lose_no_prose(load, texts, page):
    assert texts(load("a.htm", page))[-2:] == [ONE * 3, TWO * 3]


@pytest.mark.parametrize(
    ("inside", "shown"),
    [
        ("<s>30</s><strike>21</strike><del>7</del><ins>14</ins>", "14"),
        ('<span style="text-decoration: underline line-through">30</span><span class="c2">21</span>14', "14"),
        ('<font face="Symbol, serif">m</font>g', "μg"),
        ("<math><mfrac><mn>1</mn><mn>4</mn></mfrac></math>", "1/4"),
    ],
)
def test_a_web_page_reads_as_it_is_drawn(load, inside, shown):
    page = f"<style>.c1{{color:red}}.c2{{text-decoration:line-through}}</style><p>The sign says {inside} today.</p>"
    assert load("a.html", page).text == f"The sign says {shown} today."


def test_preformatted_prose_is_prose_and_preformatted_code_is_not(load, texts):
    code = "for berth in pier:\n    total_cost = mend(berth)"
    wrapped = TWO.replace("northern ", "northern\n")
    document = load("a.html", f"<h1>Act</h1><p>{ONE}</p><pre>{wrapped}\n\n{THREE}</pre><pre>{code}</pre>")
    assert texts(document) == [ONE, TWO, THREE]
    assert code in document.text


def test_a_list_laid_out_as_tables_is_prose_and_numbered_data_is_not(load, texts):
    rows = [("&#8226;", ONE), ("<font face=Wingdings>§</font>", TWO), ("(a)", THREE), ("1.", "Both ends of the pier.")]
    page = "".join(f"<table><tr><td>&nbsp;</td><td>{mark}</td><td>{text}</td></tr></table>" for mark, text in rows)
    document = load("a.html", page)
    assert (texts(document), texts(document, "aside")) == ([ONE, TWO, THREE], ["1. | Both ends of the pier."])
    assert f"(a) {THREE}" in document.text


def epub(**members):
    members = {
        "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
        "book/a.opf": '<package><manifest><item id="b" href="b.xhtml"/><item id="z" href="z%201.xhtml"/></manifest>'
        '<spine><itemref idref="z"/><itemref idref="b"/></spine></package>',
        "book/z 1.xhtml": f'<?xml version="1.0"?><html><head><title/></head><body><p>{ONE[:12]}'
        f'<span epub:type="pagebreak">7</span>{ONE[12:]}</p>'
        f'<div epub:type="colophon"><p>{THREE}</p></div></body></html>',
        **members,
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_a_book_is_read_in_the_order_of_its_spine(load, texts):
    assert texts(load("a.epub", epub(**{"book/b.xhtml": f"<p>{TWO}</p>"}))) == [ONE, TWO]


def test_a_missing_chapter_is_reported(load):
    assert "book/b.xhtml is missing" in load("a.epub", epub()).warnings[0]


def test_a_spine_entry_that_names_no_file_is_reported(load, texts):
    package = '<package><manifest><item id="z" href="z%201.xhtml"/></manifest>'
    package += '<spine><itemref idref="lost"/><itemref idref="z"/></spine></package>'
    document = load("a.epub", epub(**{"book/a.opf": package}))
    assert texts(document) == [ONE]
    assert "lost is missing" in document.warnings[0]


def test_cdata_in_a_book_is_text(load, texts):
    chapter = "<p>It holds <![CDATA[if a<b & c>d]]> on every day.</p>"
    assert texts(load("a.epub", epub(**{"book/b.xhtml": chapter})))[1] == "It holds if a<b & c>d on every day."


def test_only_a_chapter_s_own_style_sheets_strike_its_text_out(load, texts):
    members = {f"book/{name}.css": f".{name} {{ text-decoration: line-through }}" for name in ("own", "other")}
    chapter = f'<link rel="stylesheet" href="own.css"/><p class="own">{THREE}</p><p class="other">{TWO}</p>'
    assert texts(load("a.epub", epub(**members, **{"book/b.xhtml": chapter}))) == [ONE, TWO]


def test_a_book_with_drm_says_so(load):
    with pytest.raises(InputError, match="encrypted"):
        load("a.epub", epub(**{"META-INF/encryption.xml": '<e><CipherReference URI="book/b.xhtml"/></e>'}))


def test_a_word_file_reads_with_changes_accepted(load, texts):
    source = docx.Document()
    source.sections[0].header.paragraphs[0].text = "Running head"
    source.add_heading("The Pier.", 1)
    source.add_paragraph(ONE).add_run("12").font.superscript = True
    source.add_paragraph("mend it", "List Bullet")
    source.add_paragraph("The pier at low tide.", "Caption")
    left, right = source.add_table(1, 2).rows[0].cells
    left.text, right.text = "North", "12"
    source.element.body.insert(
        2,
        parse_xml(
            f"<w:sdt {nsdecls('w')}><w:sdtContent><w:p><w:del><w:r><w:delText>Old.</w:delText></w:r></w:del>"
            f"<w:ins><w:r><w:t>{TWO}</w:t></w:r></w:ins><w:r><w:instrText>XE pier</w:instrText></w:r>"
            "<w:r><w:rPr><w:vanish/></w:rPr><w:t>Secret.</w:t></w:r></w:p></w:sdtContent></w:sdt>"
        ),
    )
    source.save(data := io.BytesIO())
    document = load("a.docx", data.getvalue())
    assert texts(document) == [ONE, TWO, "mend it"]
    assert texts(document, "heading") == ["The Pier."]
    assert texts(document, "aside") == ["The pier at low tide.", "North | 12"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
def test_cues_are_joined_without_numbers_times_or_sounds(load, newline):
    cues = (
        "1\n00:00:01,000 --> 00:00:02,000\n(door slams)\n\n2\n00:00:02,000 --> 00:00:03,000\n<i>It was built in</i>\n"
    )
    cues += "1900\n\n3\n00:00:03,000 --> 00:00:04,000\n[music] by the board.\n"
    assert load("a.srt", cues.replace("\n", newline)).text == "It was built in 1900 by the board."


def test_voices_become_speakers(load):
    document = load(
        "a.vtt",
        "WEBVTT\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ann Lee>We open\n\nNOTE not spoken\n\n"
        "00:02.000 --> 00:03.000\nat nine &amp; close.\n\n00:03.000 --> 00:04.000\n<v.loud Bo>Agreed.</v>\n",
    )
    assert document.text == "Ann Lee: We open at nine & close.\n\nBo: Agreed."
    assert [(block.speaker, block.start) for block in document.blocks] == [("Ann Lee", 9), ("Bo", 39)]


def test_a_name_on_every_cue_is_given_once_per_turn(load):
    lines = ["Ann: We open", "Ann: at nine.", "Bo Ray: Agreed.", "Ann: Good."]
    cues = "".join(f"{n}\n00:00:0{n}.000 --> 00:00:0{n}.900\n{line}\n\n" for n, line in enumerate(lines))
    assert load("a.vtt", f"WEBVTT\n\n{cues}").text == "Ann: We open at nine.\n\nBo Ray: Agreed.\n\nAnn: Good."


def test_rolling_captions_say_each_line_once(load):
    cues = "WEBVTT\n\n00:01.000 --> 00:02.000\n \nwe<00:00:01.500><c> open the pier</c>\n\n"
    cues += "00:02.000 --> 00:03.000\nwe open the pier\nat nine\n"
    assert load("a.vtt", cues).text == "we open the pier at nine"
