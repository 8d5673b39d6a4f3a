"""The forms in which a caller may give a document."""

import os
from dataclasses import replace

from peeksum.errors import InputError
from peeksum.reading import Document, Unreadable, from_text
from peeksum.reading.formats import MODULES

Given = Document | Unreadable | str | tuple[object, str] | None
_LONGEST_PATH = 1000


def as_document(given: Given, keep_going: bool, name: str = "text") -> Document | Unreadable:
    """A `Document`, a text or an (id, text) pair as a document. What is none of them is an error, or is unreadable."""
    text: object = given
    if isinstance(given, tuple | list) and len(given) == 2:
        name, text = str(given[0]), given[1]
        if isinstance(text, Document):
            return replace(text, id=name)
    if isinstance(text, Document | Unreadable):
        return text
    if not isinstance(text, str):
        fault = f"Expected a Document or a str, not {type(text).__name__}. For a file, use read(path)."
        if not keep_going:
            raise TypeError(fault)
        return Unreadable(name, f"{name}: {fault}")
    try:
        document = from_text(text, name)
    except InputError as error:
        return Unreadable(name, str(error))
    if _is_path(text.strip()):
        warning = "This looks like the path of a file, and was taken as the text itself. Pass read(path) instead."
        return replace(document, warnings=(*document.warnings, warning))
    return document


def _is_path(text: str) -> bool:
    if len(text) > _LONGEST_PATH or "\n" in text:
        return False
    # Whether the file exists is not asked: a service must not tell its users what is on its disk.
    return os.path.splitext(text)[1].lower() in MODULES.keys() - {""} and (len(text.split()) <= 4 or os.sep in text)  # noqa: PTH122
