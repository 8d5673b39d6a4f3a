"""The reader of each format. A reader is a module with `read(data, options) -> Document`."""

from importlib import import_module
from typing import Protocol, cast

from peeksum.reading.document import Document
from peeksum.reading.options import ReadOptions

# Modules by name, since each imports a library that costs start-up time.
FORMATS = {
    "docx": (".docx",),
    "epub": (".epub",),
    "html": (".html", ".htm", ".xhtml"),
    "markdown": (".md", ".markdown"),
    "pdf": (".pdf",),
    "subtitles": (".srt", ".vtt", ".sbv"),
    "text": (".txt", ".text", ""),
}
MODULES = {suffix: module for module, suffixes in FORMATS.items() for suffix in suffixes}
# These decode as text, but their markup would be summarized as if it were prose.
REFUSED = (".rtf", ".json", ".xml", ".ipynb", ".tex", ".ps", ".svg", ".eml", ".mht", ".mhtml")


class Reader(Protocol):
    def read(self, data: bytes, options: ReadOptions) -> Document: ...


def reader_for(data: bytes, suffix: str) -> Reader:
    """The reader for a file's ending. Downloads often lose theirs, so a PDF is also known by its opening."""
    module = "pdf" if data.startswith(b"%PDF-") else MODULES.get(suffix, "text")
    return cast(Reader, import_module(f"{__name__}.{module}"))


def unsupported(name: str, suffix: str) -> str:
    """The error for a file that no reader takes."""
    return f"{name}: {suffix} files are not supported; save it as PDF, DOCX, HTML, EPUB, Markdown or .txt"
