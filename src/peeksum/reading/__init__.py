"""Files, folders, collections and strings, read into `Document`s."""

from peeksum.reading.document import Block, Document
from peeksum.reading.files import read
from peeksum.reading.formats.text import from_text
from peeksum.reading.inputs import Columns, Unreadable, read_all

__all__ = ["Block", "Columns", "Document", "Unreadable", "from_text", "read", "read_all"]
