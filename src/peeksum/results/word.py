"""A briefing as a Word document."""

import io
from typing import Any

import docx
from docx.shared import Pt

from peeksum.results.outline import Cited, Outline

AUTHOR = "peeksum"


def as_docx(brief: Outline) -> bytes:
    """With Word's own styles, so that its navigation pane and numbering work."""
    document = docx.Document()
    about = document.core_properties
    about.author = about.last_modified_by = AUTHOR
    about.title, about.language, about.comments = brief.title[:255], brief.language, ""
    document.styles["Normal"].font.name, document.styles["Normal"].font.size = "Calibri", Pt(11)
    document.styles["Quote"].paragraph_format.left_indent = Pt(18)
    is_batch = len(brief.entries) > 1
    document.add_heading(brief.title, 1)
    for entry in brief.entries:
        if is_batch:
            document.add_heading(entry.title, 2)
        if entry.subtitle:
            document.add_paragraph().add_run(entry.subtitle).italic = True
        for passage in entry.passages:
            if passage.title:
                document.add_heading(passage.title, 2 + is_batch)
            paragraph = None if passage.is_list and passage.sentences else document.add_paragraph(passage.note or "")
            for sentence in passage.sentences:
                _add(paragraph or document.add_paragraph(style="List Bullet"), sentence)
        for title, lines in (("Warnings", entry.warnings), ("Files not used", entry.files)):
            if lines:
                document.add_heading(title, 2 + is_batch)
            for line in lines:
                document.add_paragraph(line, "List Bullet")
    if brief.sources:
        document.add_heading("Sources", 2)
    for one in brief.sources:
        document.add_paragraph(f"{one.place} ({one.how})", "List Number").paragraph_format.keep_with_next = True
        document.add_paragraph(one.quote, "Quote")
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def is_ours(data: bytes) -> bool:
    """Whether peeksum was the last to save this document."""
    try:
        return bool(docx.Document(io.BytesIO(data)).core_properties.last_modified_by == AUTHOR)
    except Exception:  # whatever it is, it is not ours
        return False


def _add(paragraph: Any, sentence: Cited) -> None:
    said_by = f" ({sentence.said_by})" if sentence.said_by else ""
    paragraph.add_run(f"{' ' * bool(paragraph.runs)}{sentence.text}{said_by}\u00a0")
    paragraph.add_run(f"[{sentence.number}]").font.size = Pt(9)
