"""Word, PowerPoint, OpenDocument and RTF files say what their pages say."""

import io
import socket
import zipfile

import docx
import pptx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from msoffcrypto.format.ooxml import OOXMLFile

from peeksum.errors import InputError
from peeksum.reading.files import parse
from peeksum.reading.options import ReadOptions

ONE = "The harbour board met on Tuesday to decide the future of the pier."
TWO = "Repairs will take two summers and close the northern berth."
NAMESPACES = nsdecls("w", "m", "r") + ' xmlns:o="urn:schemas-microsoft-com:office:office"'


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was opened"))


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{run(text)}</w:p>"


def field(instruction, result=""):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{x}"/></w:r>' for x in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{result and separate + run(result)}{end}"


def word(body, styles="", numbering="", embedded=None):
    source = docx.Document()
    if embedded:
        part = Part(PackURI("/word/inner.bin"), *embedded, source.part.package)
        body = body.replace("INNER", source.part.relate_to(part, RELATIONSHIP_TYPE.A_F_CHUNK))
    roots = (source.element.body, source.styles.element, source.part.numbering_part.element)
    for root, added in zip(roots, (body, styles, numbering), strict=True):
        root.extend(parse_xml(f"<w:body {NAMESPACES}>{added}</w:body>"))
    source.save(data := io.BytesIO())
    return data.getvalue()


def math(**terms):
    return "".join(f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in terms.items())


@pytest.mark.parametrize(
    ("inside", "shown"),
    [
        ('<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', "μ"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>', "✓"),
        (run("\uf0b3m", '<w:rFonts w:ascii="Symbol"/>'), "≥μ"),
        (field(r'SYMBOL 177 \f "Symbol" \s 10'), "±"),
        (r'<w:fldSimple w:instr="SYMBOL 0x6D \f Symbol"/>', "μ"),
        (field("REF clause", "2.1"), "2.1"),
        (run("30", "<w:strike/>") + run("21", "<w:dstrike/>") + run("14"), "14"),
        (run("30", '<w:rStyle w:val="Old"/>') + run("14", '<w:rStyle w:val="Old"/><w:strike w:val="0"/>'), "14"),
        (f"<m:oMath><m:r><m:t>2</m:t></m:r><m:f>{math(num='1', den='4')}</m:f></m:oMath>", "2 1/4"),
        (f"<m:oMath><m:f>{math(num='a+b', den='c')}</m:f></m:oMath>", "(a+b)/c"),
        (f"<m:oMath><m:sSup>{math(e='10', sup='5')}</m:sSup></m:oMath>", "10^5"),
        (f"<m:oMath><m:rad>{math(e='2')}</m:rad></m:oMath>", "√2"),
        (f"<w:r><w:ruby><w:rt>{run('はし')}</w:rt><w:rubyBase>{run('橋')}</w:rubyBase></w:ruby></w:r>", "橋"),
        (field(r'EQ \* jc2 \* "Font:MS Mincho" \o\ad(\s\up 9(はし),橋)'), "橋"),
    ],
)
def test_a_word_paragraph_reads_as_it_is_drawn(load, inside, shown):
    old = '<w:style w:type="character" w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
    document = load("a.docx", word(f"<w:p>{run('The sign says ')}{inside}{run(' today.')}</w:p>", old))
    assert document.text == f"The sign says {shown} today."


def test_a_deleted_paragraph_mark_joins_two_paragraphs(load, texts):
    body = paragraph(ONE[:20], "<w:rPr><w:del/></w:rPr>") + paragraph(ONE[20:]) + paragraph(TWO)
    assert texts(load("a.docx", word(body))) == [ONE, TWO]


def test_automatic_numbers_are_counted_and_stand_outside_the_prose(load, texts):
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{shown}"/></w:lvl>'
        for at, (kind, shown) in enumerate([("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")])
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{id}"><w:abstractNumId w:val="90"/>{more}</w:num>' for id, more in [(90, ""), (91, restart)]
    )
    places = [(90, 0), (90, 1), (90, 2), (90, 2), (90, 0), (90, 1), (91, 0), (91, 0)]
    body = "".join(
        paragraph(ONE, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{id}"/></w:numPr>') for id, level in places
    )
    document = load("a.docx", word(body, numbering=numbering))
    assert document.text.replace(ONE, "").split() == ["1.", "1.1", "(i)", "(ii)", "2.", "2.1", "7.", "8."]
    assert texts(document) == [ONE] * 8


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("text/html", f"<p>{TWO}</p>".encode()),
        ("text/plain", TWO.encode()),
        ("application/rtf", rf"{{\rtf1 {TWO}}}".encode()),
        ("message/rfc822", f"MIME-Version: 1.0\nContent-Type: text/html\n\n<p>{TWO}</p>".encode()),
        ("application/zip", None),
    ],
)
def test_an_embedded_document_is_read_in_its_place(load, texts, kind, content):
    body = f'{paragraph(ONE)}<w:altChunk r:id="INNER"/>{paragraph(ONE)}'
    assert texts(load("a.docx", word(body, embedded=(kind, content or word(paragraph(TWO)))))) == [ONE, TWO, ONE]


def test_an_inserted_object_is_read_or_reported(load, texts):
    body = "".join(
        f'<w:p><w:r><w:object><o:OLEObject ProgID="{program}" r:id="INNER"/></w:object></w:r></w:p>'
        for program in ("Word.Document.12", "Equation.3")
    )
    document = load("a.docx", word(body, embedded=("application/zip", word(paragraph(TWO)))))
    assert texts(document) == [TWO]
    assert "(Equation.3) was not read" in document.warnings[0]


def test_embedded_documents_count_towards_the_unpacked_limit(load, monkeypatch):
    monkeypatch.setenv("PEEKSUM_MAX_UNPACKED_MB", "3")
    with pytest.raises(InputError, match="PEEKSUM_MAX_UNPACKED_MB"):
        load("a.docx", word('<w:altChunk r:id="INNER"/>' * 5, embedded=("application/zip", word(paragraph(TWO)))))


def deck(text=ONE):
    source = pptx.Presentation()
    first, hidden, last = (source.slides.add_slide(source.slide_layouts[1]) for _ in range(3))
    first.shapes.title.text, first.placeholders[1].text = "The Pier", text
    struck = first.placeholders[1].text_frame.paragraphs[0].add_run()
    struck.text = "Withdrawn."
    struck.font._element.set("strike", "sngStrike")
    first.notes_slide.notes_text_frame.text = "Say this slowly."
    hidden.shapes.title.text = "Draft"
    hidden.element.set("show", "0")
    last.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = TWO
    table = last.shapes.add_table(1, 2, 0, 0, 9, 9).table
    table.cell(0, 0).text, table.cell(0, 1).text = "North", "12"
    source.save(data := io.BytesIO())
    return data.getvalue()


def test_slides_are_pages_with_their_notes_groups_and_tables(load, texts):
    document = load("a.pptx", deck())
    assert texts(document) == [ONE, "Say this slowly.", TWO]
    assert (texts(document, "heading"), texts(document, "aside")) == (["The Pier"], ["North | 12"])
    assert [document.page_at(document.text.index(text)) for text in (ONE, TWO)] == [1, 3]
    assert document.warnings == ("hidden slides were not read: 2",)


def open_document(body, styles="", **members):
    names = {"office": "office", "text": "text", "style": "style", "table": "table", "draw": "drawing"}
    declared = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{it}:1.0"' for key, it in names.items())
    declared += ' xmlns:xlink="http://www.w3.org/1999/xlink"'
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    content += f"<office:body><office:text>{body}</office:text></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:document-content {declared}>{content}</office:document-content>",
            "styles.xml": f"<office:document-styles {declared}/>",
            **members,
        }
    )


def test_an_open_document_reads_as_it_is_drawn(load, texts):
    styles = """<style:style style:name="Old" style:family="text">
        <style:text-properties style:text-line-through-style="solid"/></style:style><text:list-style style:name="L">
        <text:list-level-style-number text:level="1" style:num-format="1" text:start-value="4" style:num-suffix="."/>
        <text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/></text:list-style>"""
    body = f"""<text:tracked-changes><text:changed-region text:id="c"><text:deletion><text:p>Gone.</text:p>
        </text:deletion></text:changed-region></text:tracked-changes><text:h text:outline-level="1">The Pier</text:h>
        <text:p>Pay<text:s/><draw:frame><draw:object xlink:href="./F"/></draw:frame> within
        <text:span text:style-name="Old">30</text:span>14 days.<text:note><text:p>A note.</text:p></text:note></text:p>
        <text:list text:style-name="L"><text:list-item><text:p>{ONE}</text:p><text:list><text:list-item>
        <text:p>{TWO}</text:p></text:list-item></text:list></text:list-item></text:list><table:table><table:table-row>
        <table:table-cell><text:p>North</text:p></table:table-cell><table:table-cell><text:p>12</text:p>
        </table:table-cell></table:table-row></table:table>"""
    formula = '<math xmlns="http://www.w3.org/1998/Math/MathML"><mfrac><mn>1</mn><mn>4</mn></mfrac></math>'
    document = load("a.odt", open_document(body, styles, **{"F/content.xml": formula}))
    assert document.text == f"The Pier\n\nPay 1/4 within 14 days.\n\n4. {ONE}\n\n4.a {TWO}\n\nNorth | 12"
    assert texts(document) == ["Pay 1/4 within 14 days.", ONE, TWO]


def rich_text(body):
    fonts = r"{\fonttbl{\f0 Times;}{\f1\fcharset2 Symbol;}{\f2\fcharset204 Arial;}{\f3\fcharset128 Mincho;}}"
    return rf"{{\rtf1\ansi\ansicpg1252\deff0{fonts}{{\stylesheet{{\s1 heading 1;}}}}{body}}}".encode("latin-1")


@pytest.mark.parametrize(
    ("inside", "shown"),
    [
        (r"caf\'e9 {\f2\'e4\'e0} {\f3\'83A} \u8364?\u-10179?\u-8704?", "café да ア €😀"),
        (r"{\strike 30}{\deleted 21}{\v 7}\strike 9\strike0 14", "14"),
        (r"{\f1 m\'b3}", "μ≥"),
        (r'{\field{\*\fldinst SYMBOL 109 \\f "Symbol"}{\fldrslt\f1}}g', "μg"),
        (r'{\field{\*\fldinst SYMBOL 109 \\f "Symbol"}{\fldrslt\f1 m}}g', "μg"),
        (r'{\field{\*\fldinst{HYPERLINK "http://x.test"}}{\fldrslt{\ul this}}}', "this"),
        (r"10{\super 4}{\footnote A note.\par}", "10^4"),
        (r"{\mmath{\*\moMath{\mf{\mnum{\mr 1}}{\mden{\mr 4}}}}}", "1/4"),
        (r"a{\pict\pngblip 89504e}{\pict\bin3 }{}}b", "ab"),
    ],
)
def test_rich_text_reads_as_it_is_drawn(load, inside, shown):
    assert load("a.rtf", rich_text(f"The sign says {inside} today.")).text == f"The sign says {shown} today."


def test_rich_text_keeps_its_headings_numbers_and_tables(load, texts):
    body = rf"{{\header Head\par}}\pard\s1 The Pier.\par\pard{{\listtext 2.\tab}}{ONE}\par"
    document = load("a.rtf", rich_text(rf"{body}\trowd\intbl North\cell 12\cell\row\pard {TWO}"))
    assert document.text == f"The Pier.\n\n2. {ONE}\n\nNorth | 12\n\n{TWO}"
    assert (texts(document), texts(document, "heading")) == ([ONE, TWO], ["The Pier."])


BUILDERS = {
    "docx": lambda text: word(paragraph(text)),
    "pptx": deck,
    "odt": lambda text: open_document(f"<text:p>{text}</text:p>"),
    "rtf": rich_text,
}


@pytest.mark.parametrize("ending", ["docx", "pptx"])
def test_strict_files_read_as_the_usual_ones_do(load, ending):
    usual = BUILDERS[ending](ONE)
    with zipfile.ZipFile(io.BytesIO(usual)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for kind in ("officeDocument", "wordprocessingml", "presentationml", "drawingml"):
        old, new = f"schemas.openxmlformats.org/{kind}/2006/".encode(), f"purl.oclc.org/ooxml/{kind}/".encode()
        members = {name: content.replace(old, new) for name, content in members.items()}
    assert load(f"a.{ending}", zipped(members)).text == load(f"b.{ending}", usual).text


def test_a_password_opens_a_protected_file():
    OOXMLFile(io.BytesIO(word(paragraph(ONE)))).encrypt("sésame", locked := io.BytesIO())
    assert parse(locked.getvalue(), ReadOptions("a", password="sésame"), ".docx").text == ONE
    for password, message in [(None, "encrypted; give its password"), ("other", "password does not open")]:
        with pytest.raises(InputError, match=message):
            parse(locked.getvalue(), ReadOptions("a", password=password), ".docx")


def test_a_protected_open_document_says_so(load):
    with pytest.raises(InputError, match="encrypted; save a copy"):
        load("a.odt", open_document("", **{"META-INF/manifest.xml": "<m><encryption-data/></m>"}))


@pytest.mark.parametrize("ending", BUILDERS)
def test_a_file_cut_short_is_refused_in_one_line(load, ending):
    with pytest.raises(InputError, match=rf"a\.{ending}: the file is damaged [^\n]*\Z"):
        load(f"a.{ending}", BUILDERS[ending](ONE)[:-30])


@pytest.mark.parametrize("ending", BUILDERS)
def test_a_file_over_a_limit_is_refused(load, monkeypatch, ending):
    variable = "PEEKSUM_MAX_TEXT_MB" if ending == "rtf" else "PEEKSUM_MAX_UNPACKED_MB"
    monkeypatch.setenv(variable, "1")
    with pytest.raises(InputError, match=variable):
        load(f"a.{ending}", BUILDERS[ending](ONE * 20_000))


@pytest.mark.parametrize(("name", "target"), [("a.doc", "docx"), ("A.PPT", "pptx")])
def test_an_old_office_file_is_told_how_to_convert(load, name, target):
    with pytest.raises(InputError, match=f"soffice --headless --convert-to {target}"):
        load(name, b"\xd0\xcf\x11\xe0")
