"""Lines to paragraphs, headings and footnotes, with paragraphs carried over columns, pages and figures."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from peeksum.reading.asides import has_leader, is_stray
from peeksum.reading.formats.pdf.columns import columns
from peeksum.reading.formats.pdf.spans import Page, Span
from peeksum.reading.headings import looks_like_heading
from peeksum.reading.hyphens import Joiner
from peeksum.reading.parts import Kind, Part
from peeksum.reading.punctuation import BULLET, NUMBERING, dangles, ends_sentence, is_running_prose, starts_lower
from peeksum.reading.speakers import speaker_label

_TABLE_GAP = 2.0  # ems; justified lines stretch their spaces less than this
_NOTE_NUMBER = re.compile(r"(?:\d{1,3}\.? ?[^\W\d]|[*†‡])")


@dataclass
class _Paragraph:
    lines: list[tuple[Span, int]]  # each with its page
    kind: Kind
    cut: bool  # its last line reaches the margin

    @property
    def text(self) -> str:
        return " ".join(line.text for line, _ in self.lines)


@dataclass(frozen=True)
class _Body:
    """How the main text is set."""

    size: float
    leading: float  # in ems
    bold: bool
    monospaced: bool


def body_size(pages: list[Page]) -> float:
    """The largest size that is much used: footnotes and references may outweigh the text."""
    weights: Counter[float] = Counter()
    for page in pages:
        for span in page.spans:
            weights[span.size] += len(span.text)
    most = max(weights.values())
    return max(size for size, weight in weights.items() if weight >= 0.6 * most)


def parts(pages: list[Page], size: float) -> list[Part]:
    laid = [(column, page.number) for page in pages for column in columns(page.spans)]
    body = _body([column for column, _ in laid], size)
    paragraphs = _carry_over([found for column, page in laid for found in _paragraphs(column, page, body)])
    joiner = Joiner([line.text for paragraph in paragraphs for line, _ in paragraph.lines], typeset=True)
    found, reached = [], 0
    for paragraph in paragraphs:
        lines = [line.text for line, _ in paragraph.lines]
        if paragraph.kind == "item" and (mark := BULLET.match(lines[0]) or NUMBERING.match(lines[0])):
            lines[0] = lines[0][mark.end() :]
        pieces, turns, offset = joiner.pieces(lines), [], 0
        for piece, (_, page) in zip(pieces, paragraph.lines, strict=True):
            if page > reached:  # a footnote put off until its paragraph ends does not turn the page back
                turns.append((offset, page))
                reached = page
            offset += len(piece)
        found.append(Part("".join(pieces).rstrip("\xad"), paragraph.kind, pages=tuple(turns)))
    return found


def _body(all_columns: list[list[Span]], size: float) -> _Body:
    lines = [line for column in all_columns for line in column if abs(line.size - size) < 0.3]
    steps = Counter(
        round((below.y - line.y) / size, 1)
        for column in all_columns
        for line, below in pairwise(column)
        if abs(line.size - size) < 0.3 and starts_lower(below.text)
    )
    leading = steps.most_common(1)[0][0] if steps else 1.3
    bold, monospaced = sum(line.bold for line in lines), sum(line.monospaced for line in lines)
    return _Body(size, leading, bold * 2 > len(lines), monospaced * 4 > len(lines) * 3)


def _paragraphs(column: list[Span], page: int, body: _Body) -> list[_Paragraph]:
    column = [line for line in column if line.text]
    if not column:
        return []
    margin = sorted(line.right for line in column)[len(column) * 9 // 10]
    notes = _footnotes_begin(column, body)
    groups = [[0]]
    for index in range(1, len(column)):
        if index == notes or _breaks(column[groups[-1][0]], column[index - 1], column[index], margin, body):
            groups.append([])
        groups[-1].append(index)
    found = []
    for group in groups:
        lines = [column[index] for index in group]
        kind = "aside" if group[0] >= notes else _kind(lines, body)
        cut = margin - lines[-1].right < 6 * body.size and lines[-1].right - lines[-1].left > 9 * body.size
        found.append(_Paragraph([(line, page) for line in lines], kind, cut))
    return found


def _footnotes_begin(column: list[Span], body: _Body) -> int:
    """Where the small print at the foot of a column starts. A long stretch with no mark is just smaller text."""
    start = len(column)
    while start and column[start - 1].size < 0.94 * body.size:
        start -= 1
    small = column[start:]
    for index, line in enumerate(small):
        opens = not index or ends_sentence(small[index - 1].text)
        if line.marked or (start and opens and _NOTE_NUMBER.match(line.text) and index < 4):
            # Before the first mark there may be the end of the last page's note, or an abstract.
            carried = start and index < 10 and abs(small[0].size - line.size) < 0.2
            return start if carried else start + index
    return start if start and len(small) < 4 else len(column)


def _breaks(first: Span, line: Span, below: Span, margin: float, body: _Body) -> bool:
    em, finished = line.size, ends_sentence(line.text) or line.text.endswith(":")
    runs_on = not finished and (starts_lower(below.text) or dangles(line.text))
    step = (below.y - line.y) / em
    if abs(line.size - below.size) > 0.07 * em or step > body.leading * (1.7 if runs_on else 1.2) + 0.1:
        return True
    if has_leader(line.text):
        return True
    word = below.text.partition(" ")[0]
    room = margin - line.right - (len(word) + 1) * 0.6 * em > 0
    if max(line.gap, below.gap) > _TABLE_GAP and not (runs_on and not room and min(line.gap, below.gap) < 1.5):
        return True
    if BULLET.match(below.text) and below.text[0] not in "-–+":
        return True
    if BULLET.match(below.text) or NUMBERING.match(below.text):
        in_list = NUMBERING.match(first.text) or BULLET.match(first.text)
        return finished or (not line.text.endswith("-") and bool(in_list or (room and not dangles(line.text))))
    if below.marked and finished:
        return True
    if line.monospaced != below.monospaced and (finished or room):
        return True
    if runs_on:
        return False
    if line.bold != below.bold:
        return finished or room or first.bold
    if line.size > 1.1 * body.size or (line.bold and not body.bold):
        return finished and room
    if not finished:
        return room and margin - line.right > 6 * em
    shifted = abs(below.left - line.left) > 0.6 * em and (line is not first or (below.left > line.left and room))
    return room or shifted or bool(speaker_label(below.text) and speaker_label(first.text))


def _kind(lines: list[Span], body: _Body) -> Kind:
    text, size = " ".join(line.text for line in lines), lines[0].size
    if all(line.gap > _TABLE_GAP for line in lines) or is_stray(text) or has_leader(text):
        return "aside"
    fragment = not is_running_prose(text) and not (len(lines) > 2 and ends_sentence(text)) and not BULLET.match(text)
    if fragment and all(line.gap > 1 for line in lines) and not ends_sentence(text):
        return "aside"  # a tightly set table
    if not body.monospaced and all(line.monospaced for line in lines):
        return "aside"
    if fragment and size < 0.92 * body.size and not (lines[0].bold or text.isupper()):
        return "aside"  # labels in a figure, cells of a table
    stands_out = size > 1.1 * body.size or (not body.bold and all(line.bold for line in lines))
    if stands_out and len(text) < 200 and not BULLET.match(text) and not (text.endswith((".", ",")) or text.islower()):
        return "heading"
    if BULLET.match(text) or (NUMBERING.match(text) and not (len(lines) == 1 and looks_like_heading(text))):
        return "item"
    return "text"


def _carry_over(paragraphs: list[_Paragraph]) -> list[_Paragraph]:
    """Rejoin a paragraph that was cut in mid-sentence; whatever interrupted it comes after."""
    kept: list[_Paragraph] = []
    unfinished, adjacent = None, True
    for paragraph in paragraphs:
        if unfinished and paragraph.kind == "text" and _resumes(unfinished, paragraph, adjacent):
            unfinished.lines += paragraph.lines
            unfinished.cut = paragraph.cut
            paragraph = unfinished
        else:
            kept.append(paragraph)
            if paragraph.kind == "aside":
                continue
            if unfinished and _floats(paragraph, unfinished):
                adjacent = False
                continue
        last = paragraph.lines[-1][0].text
        is_open = paragraph.kind != "heading" and not ends_sentence(last) and not last.endswith(":")
        unfinished, adjacent = paragraph if is_open and (paragraph.cut or dangles(last)) else None, True
    return kept


def _floats(paragraph: _Paragraph, unfinished: _Paragraph) -> bool:
    """A boxed note or the label of a figure may come between the halves of a paragraph; a new section may not."""
    smaller = paragraph.lines[0][0].size < unfinished.lines[-1][0].size - 0.3
    return smaller or not (paragraph.kind == "heading" or paragraph.cut or is_running_prose(paragraph.text))


def _resumes(unfinished: _Paragraph, paragraph: _Paragraph, adjacent: bool) -> bool:
    (last, last_page), (first, page) = unfinished.lines[-1], paragraph.lines[0]
    if abs(last.size - first.size) > 0.07 * last.size or page > last_page + 2:
        return False
    if starts_lower(first.text):
        return adjacent or len(paragraph.lines) > 1 or ends_sentence(first.text)
    elsewhere = page > last_page or first.y < last.y or abs(first.left - last.left) > 4 * last.size
    return adjacent and elsewhere and not (len(paragraph.lines) == 1 and looks_like_heading(first.text))
