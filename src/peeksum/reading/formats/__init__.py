"""The reader of each format. A reader is a module with `read(data, options) -> Document`."""

import codecs
import re
from importlib import import_module
from typing import Protocol, cast

from peeksum.reading.document import Document
from peeksum.reading.options import ReadOptions

# Modules by name, since each imports a library that costs start-up time.
FORMATS = {
    "docx": (".docx",),
    "eml": (".eml",),
    "epub": (".epub",),
    "html": (".html", ".htm", ".xhtml"),
    "markdown": (".md", ".markdown"),
    "msg": (".msg",),
    "odt": (".odt",),
    "pdf": (".pdf",),
    "pptx": (".pptx",),
    "rtf": (".rtf",),
    "subtitles": (".srt", ".vtt", ".sbv"),
    "text": (".txt", ".text", ""),
}
MODULES = {suffix: module for module, suffixes in FORMATS.items() for suffix in suffixes}
# Office formats that are not read, and what to convert each to.
_CONVERTED = {
    **dict.fromkeys((".doc", ".docm", ".dotx", ".wps", ".wpd"), "docx"),
    **dict.fromkeys((".ppt", ".pps", ".ppsx", ".pptm", ".odp"), "pptx"),
    **dict.fromkeys((".xls", ".xlsx", ".ods"), "csv"),
}
# The others decode as text, but their markup would be summarized as if it were prose.
REFUSED = (*_CONVERTED, ".json", ".xml", ".ipynb", ".tex", ".ps", ".svg", ".mht", ".mhtml")
UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_HEADERS = re.compile(r"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t]+\S.*\n)*+)++\r?\n")
_TRANSPORT = re.compile(r"(?im)^(?:mime-version: *1|content-type: *(?:text|multipart)/|message-id: *<)")
_SENDER = re.compile(r"(?im)^(?:from|subject):")


class Reader(Protocol):
    def read(self, data: bytes, options: ReadOptions) -> Document: ...


def reader_for(data: bytes, suffix: str) -> Reader:
    """The reader for a file's ending. Downloads often lose theirs, so some formats are known by their opening."""
    module = MODULES.get(suffix, "text")
    opening = data[:100_000].decode("utf-16" if data.startswith(UTF16) else "utf-8-sig", "replace").lstrip()
    if data.startswith(b"%PDF-"):
        module = "pdf"
    elif opening.startswith("{\\rtf"):
        module = "rtf"
    elif module == "text" and _is_mail(opening):
        module = "eml"
    return cast(Reader, import_module(f"{__name__}.{module}"))


def _is_mail(opening: str) -> bool:
    headers = _HEADERS.match(opening)
    return bool(headers and _TRANSPORT.search(headers[0]) and _SENDER.search(headers[0]))


def unsupported(name: str, suffix: str) -> str:
    """The error for a file that no reader takes."""
    if target := _CONVERTED.get(suffix.lower()):
        return (
            f"{name}: {suffix} files are not supported; save it as .{target} in Office or LibreOffice,"
            f" or convert it with: soffice --headless --convert-to {target} FILE"
        )
    return f"{name}: {suffix} files are not supported; save it as PDF, DOCX, HTML, EPUB, Markdown or .txt"
