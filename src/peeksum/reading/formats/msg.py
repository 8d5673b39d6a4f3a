"""Outlook's saved mail."""

import email.policy
import io
from dataclasses import replace

from compressed_rtf import decompress
from olefile import OleFileIO
from oxmsg import Message
from oxmsg.domain.encodings import encoding_from_codepage

from peeksum.errors import InputError
from peeksum.reading import limits
from peeksum.reading.document import Document
from peeksum.reading.formats import eml, rtf
from peeksum.reading.ooxml import OLE
from peeksum.reading.options import ReadOptions
from peeksum.reading.parts import Part

_TO, _CC, _DISPLAY_NAME, _BODY, _RTF, _HTML = 0x0E04, 0x0E03, 0x3001, 0x1000, 0x1009, 0x1013
_MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE = 0x3FFD, 0x3FDE
_EIGHT_BIT_BODY = "__substg1.0_1000001E"
_RTF_GROWTH = 9  # the most that its compression can save


def read(data: bytes, options: ReadOptions) -> Document:
    if not data.startswith(OLE):  # other programs use the ending for ordinary mail
        return eml.read(data, options)
    name, warnings = options.name, list[str]()
    with OleFileIO(io.BytesIO(data)) as storage:
        sizes = [(stream, storage.get_size(stream)) for stream in storage.listdir()]
        limits.UNPACKED.check(sum(size for _, size in sizes), name)
        # olefile hands over what is left of a stream without complaint.
        if any(len(storage.openstream(stream).read()) < size for stream, size in sizes):
            raise ValueError("it is cut short")
        raw = storage.openstream(_EIGHT_BIT_BODY).read() if storage.exists(_EIGHT_BIT_BODY) else None
    message = Message.load(io.BytesIO(data))
    properties = message.properties
    if message.message_class.rstrip("\0").upper() == "IPM.NOTE.SMIME":
        raise InputError(f"{name}: the message is encrypted or sealed; open it in Outlook and save its text")

    def body(raw: bytes | None, id: int, *code_pages: int) -> list[Part]:
        """The library's own decoding of `raw` fails on one stray byte, and cannot be given an encoding."""
        encoding: str | None
        if raw is None:
            raw, encoding = (properties.str_prop_value(id) or "").encode(), "utf-8"
        else:
            page = next(filter(None, map(properties.int_prop_value, code_pages)), None)
            encoding = options.encoding or (eml.written_as(encoding_from_codepage(page)) if page else None)
        return eml.text_parts(raw.rstrip(b"\0"), id == _HTML, replace(options, encoding=encoding), warnings)

    plain = body(raw, _BODY, _MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE)
    rich = body(properties.binary_prop_value(_HTML), _HTML, _INTERNET_CODE_PAGE)
    rich = rich or _rich_text(properties.binary_prop_value(_RTF), options, warnings)
    headers = {
        "Subject": message.subject,
        "From": email.policy.default.header_factory("X-From", message.sender or ""),  # decodes =?...?=
        "To": properties.str_prop_value(_TO),
        "Cc": properties.str_prop_value(_CC),
        "Date": message.sent_date,
    }
    unread = [
        each.file_name or each.properties.str_prop_value(_DISPLAY_NAME) or "unnamed" for each in message.attachments
    ]
    return eml.letter(headers, eml.fullest(plain, rich), unread, name, warnings)


def _rich_text(packed: bytes | None, options: ReadOptions, warnings: list[str]) -> list[Part]:
    """Outlook mostly keeps a message's formatting as RTF. Where that is too large, the plain form serves."""
    if not packed or len(packed) * _RTF_GROWTH > limits.TEXT.size:
        return []
    data = decompress(packed)
    return [] if b"\\fromtext" in data[:200] else rtf.parts(data, options, warnings)
