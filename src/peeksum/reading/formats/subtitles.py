"""SRT, WebVTT and SBV. All are a line of times followed by speech, and files often mix the dialects."""

from peeksum.errors import InputError
from peeksum.reading.assembly import assemble
from peeksum.reading.decoding import decode_document
from peeksum.reading.document import Document
from peeksum.reading.options import ReadOptions
from peeksum.reading.transcripts import subtitle_parts


def read(data: bytes, options: ReadOptions) -> Document:
    decoded = decode_document(data, options)
    if (parts := subtitle_parts(decoded.text)) is None:
        raise InputError(f"{options.name}: there are no subtitle cues in it; if it is plain text, rename it to .txt")
    return assemble(parts, options.name, decoded.warnings)
