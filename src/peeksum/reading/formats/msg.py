"""Outlook's saved mail."""

import io
from dataclasses import replace

from olefile import OleFileIO
from oxmsg import Message

from peeksum.errors import InputError
from peeksum.reading import limits
from peeksum.reading.document import Document
from peeksum.reading.formats import eml
from peeksum.reading.ooxml import OLE
from peeksum.reading.options import ReadOptions

_DISPLAY_TO, _DISPLAY_CC, _DISPLAY_NAME, _HTML = 0x0E04, 0x0E03, 0x3001, 0x1013
_EIGHT_BIT_BODY = "__substg1.0_1000001E"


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
    unicode = replace(options, encoding="utf-8")
    declared = properties.int_prop_value(0x3FDE) or properties.int_prop_value(0x3FFD)  # its code pages
    if raw is not None and (options.encoding or not declared):
        plain = eml.text_parts(raw.rstrip(b"\0"), False, options, warnings)
    else:
        plain = eml.text_parts((message.body or "").encode(), False, unicode, warnings)
    if (raw := properties.binary_prop_value(_HTML)) and (options.encoding or not declared):
        html = eml.text_parts(raw.rstrip(b"\0"), True, options, warnings)
    else:
        html = eml.text_parts((message.html_body or "").encode(), True, unicode, warnings)
    headers = {
        "Subject": message.subject,
        "From": message.sender,
        "To": properties.str_prop_value(_DISPLAY_TO),
        "Cc": properties.str_prop_value(_DISPLAY_CC),
        "Date": message.sent_date,
    }
    unread = [
        each.file_name or each.properties.str_prop_value(_DISPLAY_NAME) or "unnamed" for each in message.attachments
    ]
    return eml.letter(headers, eml.fullest(plain, html), unread, name, warnings)
