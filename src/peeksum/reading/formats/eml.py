"""Saved mail: the subject, who wrote to whom, and the body."""

import codecs
import email.policy
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from email import errors
from email.message import EmailMessage
from typing import cast

from peeksum.errors import InputError
from peeksum.reading import limits, markup
from peeksum.reading.assembly import assemble, tidy
from peeksum.reading.decoding import decode_document
from peeksum.reading.document import Document
from peeksum.reading.formats import UTF16
from peeksum.reading.options import ReadOptions
from peeksum.reading.parts import Part
from peeksum.reading.plain import plain_parts

_HEADERS = ("Subject", "From", "To", "Cc", "Date")
# Mail programs declare the first of each pair and write the second.
_SUPERSETS = {"ascii": None, "iso8859-1": "cp1252", "gb2312": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932"}
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_NEXT_IN_MAILBOX = re.compile(rb"\n(?=From \S.*\d:\d\d.*\n[\w-]+:)")
_FLOWED = re.compile(r"(?<=\S)(?<!^--) \n(?:>+ ?| )?(?=[^\s>])", re.MULTILINE)


def read(data: bytes, options: ReadOptions) -> Document:
    walk = _Walk(options, [], resaved=data.startswith((codecs.BOM_UTF8, *UTF16)))
    if data.startswith(UTF16):
        data, walk.options = data.decode("utf-16").encode(), replace(options, encoding=None)
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    first, *others = map(_parse, _NEXT_IN_MAILBOX.split(data) if data.startswith(b"From ") else [data])
    if not first.keys():
        raise InputError(f"{options.name}: there are no mail headers in it; if it is plain text, rename it to .txt")
    body = walk.parts(first) + [part for message in others for part in walk.whole(message)]
    return letter(_headers(first), body, walk.unread, options.name, walk.warnings)


def body_parts(data: bytes, options: ReadOptions, warnings: list[str]) -> list[Part]:
    return _Walk(options, warnings).parts(_parse(data))


def written_as(label: str) -> str | None:
    """The encoding of text that a mail program labels so, or None if the label says nothing."""
    try:
        encoding = codecs.lookup(label).name
    except LookupError:
        return None
    return _SUPERSETS.get(encoding, encoding)


def letter(
    headers: Mapping[str, object], body: list[Part], unread: Sequence[str], name: str, warnings: Sequence[str]
) -> Document:
    """The document of a message, whichever way it was stored. `unread` names its attachments."""
    attachments = ", ".join(repr(tidy(each)[:80]) for each in unread[:10]) + " and more" * (len(unread) > 10)
    if not body:
        fix = f"save its attachments ({attachments}) and give those" if unread else "give one with something in it"
        raise InputError(f"{name}: the message has no text; {fix}")
    limits.TEXT.check(sum(len(part.text) for part in body), name)
    if unread:
        warnings = [*warnings, f"attachments were not read: {attachments}; save them and give them as files"]
    return assemble([*_header_parts(headers), *body], name, list(dict.fromkeys(warnings)))


def fullest(plain: list[Part], html: list[Part]) -> list[Part]:
    """Only the HTML form of a message shows what is struck out, but either form may be a mere pointer to the other."""
    return html if _words(html) * 3 >= _words(plain) else plain


def text_parts(
    data: bytes, is_html: bool, options: ReadOptions, warnings: list[str], unwrap: Callable[[str], str] = str
) -> list[Part]:
    if not data.strip():
        return []
    decoded = decode_document(data, options)
    warnings += decoded.warnings
    if not is_html:
        return plain_parts(unwrap(decoded.text), options.name)
    root = markup.parse(decoded.text, options.name)
    for row in list(root.iter("tr")):  # mail is laid out in tables, a paragraph to a row
        if sum(any(text.strip() for text in cell.itertext()) for cell in row) == 1:
            for element in (row, *row.iterchildren("td")):
                element.tag = "div"
    return [part for part, _ in markup.extract(root)]


def _parse(data: bytes) -> EmailMessage:
    return email.message_from_bytes(data, policy=email.policy.default)


def _words(parts: list[Part]) -> int:
    return sum(len(word) for part in parts for word in part.text.split() if "://" not in word)


def _headers(message: EmailMessage) -> dict[str, object]:
    return {key: message[key] for key in _HEADERS}


def _header_parts(headers: Mapping[str, object]) -> list[Part]:
    values = {key: tidy(str(value).encode(errors="replace").decode()) for key, value in headers.items() if value}
    return [
        Part(text, "heading") if key == "Subject" else Part(f"{key}: {text}", "aside") for key, text in values.items()
    ]


@dataclass
class _Walk:
    options: ReadOptions
    warnings: list[str]
    resaved: bool = False  # by an editor, as Unicode, whatever its headers still say
    unread: list[str] = field(default_factory=list)

    def whole(self, message: EmailMessage) -> list[Part]:
        return [*_header_parts(_headers(message)), *self.parts(message)]

    def parts(self, message: EmailMessage) -> list[Part]:
        kind = message.get_content_type()
        self._check(message)
        if message.get_content_maintype() == "multipart":
            return self._multipart(message) if message.is_multipart() else self._text(message)
        if kind == "message/rfc822" and not message.is_attachment():
            return self.whole(cast(EmailMessage, message.get_payload(0)))
        if kind in ("text/plain", "text/html") and not message.is_attachment():
            return self._text(message)
        is_decoration = kind.startswith("image/") and message["Content-ID"] and not message.is_attachment()
        if not is_decoration and not kind.endswith("-signature"):
            self.unread.append(message.get_filename() or kind)
        return []

    def _check(self, message: EmailMessage) -> None:
        if message.get_content_type() in _ENCRYPTED:
            raise InputError(
                f"{self.options.name}: the message is encrypted or sealed; open it in a mail program and save its text"
            )
        if any(isinstance(defect, errors.CloseBoundaryNotFoundDefect) for defect in message.defects):
            self.warnings.append("the message has no end mark, so it may be cut short")
        if message.get_content_maintype() == "multipart" and not message.is_multipart():
            self.warnings.append("the message lacks the parts that its headers announce, and was read as plain text")

    def _multipart(self, message: EmailMessage) -> list[Part]:
        children = cast(list[EmailMessage], message.get_payload())
        parts: list[Part] = []
        for child in children:
            if message.get_content_subtype() == "alternative":  # from the plainest to the richest
                parts = fullest(parts, self.parts(child))
            else:
                parts += self.parts(child)
        # Mailing lists, and people who paste one message after another, write past the end.
        after = (message.epilogue or "").encode("utf-8", "surrogateescape")
        return parts + text_parts(after, False, self.options, self.warnings)

    def _text(self, message: EmailMessage) -> list[Part]:
        is_coded = str(message["Content-Transfer-Encoding"]).lower() in ("base64", "quoted-printable")
        label = "utf-8" if self.resaved and not is_coded else message.get_content_charset("ascii")
        options = replace(self.options, encoding=self.options.encoding or written_as(label))
        data = cast(bytes, message.get_payload(decode=True))
        if any(isinstance(defect, errors.InvalidBase64LengthDefect) for defect in message.defects):
            raise ValueError("the body is cut short")
        flowed = str(message.get_param("format")).lower() == "flowed"
        gap = "" if str(message.get_param("delsp")).lower() == "yes" else " "
        is_html = message.get_content_subtype() == "html"
        return text_parts(
            data, is_html, options, self.warnings, (lambda text: _FLOWED.sub(gap, text)) if flowed else str
        )
