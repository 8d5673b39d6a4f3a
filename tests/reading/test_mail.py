import struct
from email.message import EmailMessage

import pytest
from compressed_rtf import compress

from peeksum.errors import InputError

ONE = "The harbour board met on Tuesday in the café to decide the future of the pier."
TWO = "Repairs will take two summers and close the northern berth."
PLAIN, HTML = f"{ONE} Pay within 3014 days.", f"<p>{ONE} Pay within <s>30</s>14 days.</p>"
SHOWN = f"{ONE} Pay within 14 days."


def mail(text=ONE, **how):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "Ann <ann@x.test>", "bo@x.test", "Le café"
    message.set_content(text, **how)
    return message


def compound_file(streams):
    """An OLE file with sectors of 4,096 bytes. Shorter streams share one stream, in sectors of 64."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    large, small = (bytearray(), [], 4096), (bytearray(), [], 64)

    def store(data, space):
        content, table, size = space
        start, count = len(table), -(-len(data) // size)
        content += data.ljust(count * size, b"\0")
        table += [*range(start + 1, start + count), end]
        return start

    def entry(name, kind, right, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", name, len(name), kind, 1, free, right, child, start, size)

    def packed(numbers, size):
        return struct.pack(f"<{len(numbers)}I", *numbers).ljust(size, b"\xff")

    entries = b""
    for at, (name, data) in enumerate(streams.items(), 1):
        start = store(data, small if len(data) < 4096 else large)
        entries += entry(name, 2, at + 1 if at < len(streams) else free, free, start, len(data))
    directory = store(entry("Root Entry", 5, free, 1, store(small[0], large), len(small[0])) + entries, large)
    small_table = store(packed(small[1], 4096), large)
    tables = range(len(large[1]), len(large[1]) + len(large[1]) // 1000 + 1)
    fields = (62, 4, 0xFFFE, 12, 6, 1, len(tables), directory, 0, 4096, small_table, 1, end, 0)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x9I", *fields) + packed(tables, 436)
    return header.ljust(4096, b"\0") + large[0] + packed(large[1] + [0xFFFFFFFD] * len(tables), 4096 * len(tables))


def outlook(properties):
    """`properties` are by their tags, such as 0x1000001F for a body in Unicode."""
    streams, table = {}, bytes(32)
    for tag, value in {0x0037001F: "Le café", **properties}.items():
        if not isinstance(value, int):
            streams[f"__substg1.0_{tag:08X}"] = value.encode("utf-16-le") if isinstance(value, str) else value
        table += struct.pack("<IIQ", tag, 6, value if isinstance(value, int) else len(value))
    return compound_file({**streams, "__properties_version1.0": table})


@pytest.mark.parametrize("name", ["a.eml", "a.txt", "a.msg"])
@pytest.mark.parametrize(("charset", "cte"), [("utf-8", "base64"), ("latin-1", "quoted-printable"), ("utf-8", "8bit")])
def test_mail_gives_its_subject_and_body(load, texts, name, charset, cte):
    document = load(name, mail(charset=charset, cte=cte).as_bytes())
    assert (texts(document, "heading"), texts(document)) == (["Le café"], [ONE])
    assert texts(document, "aside") == ["From: Ann <ann@x.test>", "To: bo@x.test"]
    assert not document.warnings


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_mail_saved_again_by_an_editor_is_still_mail(load, texts, encoding):
    text = mail(charset="latin-1", cte="8bit").as_bytes().decode("latin-1")
    assert texts(load("a.txt", text.replace("\n", "\r\n").encode(encoding))) == [ONE]


def test_one_form_of_the_body_is_read_and_attachments_are_named(load, texts):
    message = mail(PLAIN)
    message.add_alternative(HTML, subtype="html")
    message.add_attachment(TWO, filename="minutes.txt")
    document = load("a.eml", message.as_bytes())
    assert texts(document) == [SHOWN]
    assert "attachments were not read: 'minutes.txt'" in document.warnings[0]
    assert "may be cut short" in load("b.eml", message.as_bytes()[:-60]).warnings[0]


def test_every_message_of_a_mailbox_is_read(load, texts):
    box = b"\n".join(b"From ann@x.test Mon Mar  3 09:14:00 2025\n" + mail(text).as_bytes() for text in (ONE, TWO))
    assert texts(load("a.txt", box)) == [ONE, TWO]


@pytest.mark.parametrize("names", [("From", "Sent", "To", "Subject"), ("Von", "Gesendet", "An", "Betreff")])
def test_headers_that_are_printed_or_quoted_are_not_prose(load, texts, names):
    values = ("Ann Lee", "Monday, March 3, 2025 9:14 AM", "Bo Ray", "What we should do about the pier.")
    headers = "".join(f"{name}:\t{value}\n" for name, value in zip(names, values, strict=True))
    assert texts(load("a.txt", f"{headers}\n{ONE}\n\n{headers}\n{TWO}\n")) == [ONE, TWO]


def test_text_that_merely_opens_with_labels_is_left_as_it_is(load, texts):
    text = f"Subject: {ONE}\nSummary: {TWO}\n\n{ONE}"
    document = load("a.txt", text)
    assert (document.text, texts(document, "aside")) == (text, [])


@pytest.mark.parametrize(
    "properties",
    [
        {0x1000001F: SHOWN},
        {0x1000001E: SHOWN.encode("cp1252") + b"\0", 0x3FFD0003: 1252, 0x3FDE0003: 65001},
        {0x1000001F: PLAIN, 0x10130102: HTML.encode("cp1252"), 0x3FDE0003: 28591},
        {
            0x1000001F: PLAIN,
            0x10090102: compress(rf"{{\rtf1\ansicpg1252 {ONE} Pay within {{\strike 30}}14 days.}}".encode("cp1252")),
        },
    ],
    ids=["unicode", "code page", "html", "rtf"],
)
def test_an_outlook_message_gives_its_subject_and_body(load, texts, properties):
    document = load("a.msg", outlook(properties))
    assert (texts(document, "heading"), texts(document)) == (["Le café"], [SHOWN])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.msg", outlook({0x1000001F: ONE})[:9000], "damaged"),
        ("a.msg", outlook({0x001A001F: "IPM.Note.SMIME"}), "encrypted"),
        ("a.eml", "From: a@x.test\nContent-Type: application/pkcs7-mime\n\nAAAA", "encrypted"),
        ("a.eml", "From: a@x.test\nContent-Transfer-Encoding: base64\n\nVGhlI", "damaged"),
        ("a.eml", "From: a@x.test\n\n", "no text"),
        ("a.eml", ONE, "no mail headers"),
    ],
    ids=range(6),
)
def test_mail_that_cannot_be_read_is_refused_in_one_line(load, name, content, cause):
    with pytest.raises(InputError, match=rf"{name}: [^\n]*{cause}[^\n]*\Z"):
        load(name, content)


@pytest.mark.parametrize(("name", "limit"), [("a.eml", "TEXT"), ("a.msg", "TEXT"), ("a.msg", "UNPACKED")])
def test_mail_over_a_limit_is_refused(load, monkeypatch, name, limit):
    monkeypatch.setenv(f"PEEKSUM_MAX_{limit}_MB", "0.01")
    with pytest.raises(InputError, match=limit):
        load(name, mail(ONE * 200).as_bytes() if name == "a.eml" else outlook({0x1000001F: ONE * 200}))
