"""Where the paragraphs of plain text begin and end, hard-wrapped or not."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from peeksum.language.tokenized import is_uncased
from peeksum.reading.headings import looks_like_heading
from peeksum.reading.parts import Part
from peeksum.reading.punctuation import BULLET, NUMBERING, dangles, ends_sentence, starts_lower
from peeksum.reading.speakers import speaker_label

_LINE = re.compile(r"([^\r\n\f\u2028\u2029]*)(?:\r\n?|[\n\f\u2028\u2029]|\Z)")
_LINE_START = re.compile(r"^[a-z]", re.MULTILINE)
_HASHES = re.compile(r"(#{1,6})[ \t]+(?=\S)")
_RULE = re.compile(r"([-=*_~#])(?: ?\1){2,}$")
_LATER_NUMBER = re.compile(r"\(?(?:[2-9]|\d\d+|[b-z])\)\s+[^A-Z]")
_OPENER = re.compile(r"(?:Th(?:e|is|ese|ere)|An?|In|If|It|We|To|For|As|Since|While|Although|When|Our) [a-z]")
_TURN_MARK = re.compile(
    r"^(?:[^:]{0,60}  |\S+ --> |(?:[^\sa-z]\S* ){0,5}|\[.{1,60}\] )\d+:[\d:.]+(?: [AP]M)?(?<=[\dM])$"
)
_FENCES = ("```", "~~~")
_NARROWEST, _WIDEST = 25, 160


class _Line(NamedTuple):
    text: str  # stripped; empty for a blank line
    start: int
    width: int  # with its indent


def paragraphs(text: str) -> list[Part]:
    """The parts of `text`, each a slice of it."""
    lines = _lines(_LINE_START.sub(lambda letter: letter[0].upper(), text) if _has_lost_capitals(text) else text)
    layout = _Layout(lines)
    parts: list[Part] = []
    index = 0
    while index < len(lines):
        line, last = lines[index], index
        if not line.text:
            index += 1
            continue
        part, skip = Part(""), 0
        if line.text.startswith(_FENCES) and (closing := layout.fences.get(index)):
            part.kind, last = "aside", closing
        elif _RULE.match(line.text):
            part.kind = "aside"
        else:
            while last + 1 < len(lines) and layout.continues(index, last):
                last += 1
            if mark := _HASHES.match(line.text):
                part.kind, skip = "heading", mark.end()
            elif last == index and _underlined(lines, index):
                part.kind = "heading"
            elif mark := BULLET.match(line.text) or NUMBERING.match(line.text):
                # "2. Methods" over a paragraph is a heading; beside "3. Results" it is an item.
                alone = line.text[0].isdigit() and not _beside_item(lines, index, last)
                whole = text[line.start + mark.end() : lines[last].start + len(lines[last].text)]
                if not (alone and looks_like_heading(whole)):
                    part.kind, skip = "item", mark.end()
        part.start = line.start + skip
        part.text = text[part.start : lines[last].start + len(lines[last].text)]
        parts.append(part)
        index = last + 1
    return parts


def _has_lost_capitals(text: str) -> bool:
    """Whether a text is in lower case, with a line for each paragraph. A small letter then continues nothing."""
    return is_uncased(text) and any(len(line) > 2 * _WIDEST for line in text[:20_000].splitlines())


def _lines(text: str) -> list[_Line]:
    lines = []
    for match in _LINE.finditer(text):
        raw = match[1].rstrip()
        bare = raw.lstrip().lstrip("\ufeff")
        lines.append(_Line(bare, match.start() + len(raw) - len(bare), len(raw)))
    return lines


def _underlined(lines: list[_Line], index: int) -> bool:
    below = lines[index + 1].text if index + 1 < len(lines) else ""
    return bool(_RULE.match(below)) and below[0] in "=-~" and not lines[index].text.endswith(".")


def _beside_item(lines: list[_Line], first: int, last: int) -> bool:
    before = [line.text for line in lines[max(first - 2, 0) : first] if line.text][-1:]
    after = [line.text for line in lines[last + 1 : last + 3] if line.text][:1]
    return any(NUMBERING.match(text) for text in before + after)


class _Layout:
    """What a text's lines say, taken together, about how it was typed."""

    def __init__(self, lines: list[_Line]) -> None:
        self.lines = lines
        marks = [index for index, line in enumerate(lines) if line.text.startswith(_FENCES)]
        self.fences = dict(zip(marks[::2], marks[1::2], strict=False))
        self.width = _wrap_width(lines)
        filled = sum(bool(line.text) for line in lines)
        gaps = sum(bool(line.text) and not below.text for line, below in pairwise(lines[:-1]))
        # Blank lines between paragraphs leave less for a short line to say, and people wrap by eye.
        self.slack = self.width // 6 if gaps * 25 > filled else 0
        # A word processor's paragraph may be a turn of a transcript, with the name and the time on its first lines.
        self.marked = next((bool(_TURN_MARK.search(line.text)) for line in lines if line.text), False)
        self.labels: Counter[str] = Counter()
        if self.width:
            self.labels.update(label[0] for line in lines if (label := speaker_label(line.text)))

    def continues(self, first: int, index: int) -> bool:
        """Whether the line after `index` belongs to the paragraph that began at `first`."""
        line, below = self.lines[index], self.lines[index + 1]
        if not below.text or below.text.startswith(_FENCES) or self.lines[first].text.startswith("|"):
            return False
        if self.marked and any(_TURN_MARK.search(each.text) for each in (line, below)):
            return False
        if self.marked and index and "-->" in self.lines[index - 1].text:
            return False
        if _HASHES.match(below.text) or _RULE.match(below.text):
            return False
        finished = ends_sentence(line.text) or line.text.endswith(":")
        full = self._is_full(line, below)
        if _HASHES.match(self.lines[first].text):
            return full and starts_lower(below.text)
        if BULLET.match(below.text) or NUMBERING.match(below.text) or below.text[0] == "|":
            opening = self.lines[first].text
            if not full or BULLET.match(opening) or NUMBERING.match(opening):
                return False
            # Wrapping can put a dash, or the "4)" of "(see Fig. 4)", at the head of a line.
            return not finished or bool(_LATER_NUMBER.match(below.text))
        if not full:
            if finished or not (starts_lower(below.text) or (self.width and dangles(line.text))):
                return False
            return not speaker_label(below.text) and (index > first or not _is_title(line.text))
        if (label := speaker_label(below.text)) and (finished or self.labels[label[0]] > 2):
            return not (label[0][0].isupper() or self.labels[label[0]] > 2)
        if finished:
            return not self._opens_section(index + 1)
        return not (index == first and _is_full_heading(line.text, below.text))

    def _is_full(self, line: _Line, below: _Line) -> bool:
        """Whether the next word would not have fitted."""
        if not self.width or (line.width > self.width and " " in line.text[-self.width :].strip()):
            return False
        slack = self.slack if ends_sentence(line.text) else max(self.slack, 2)
        return line.width + 1 + len(below.text.partition(" ")[0]) > self.width - slack

    def _opens_section(self, index: int) -> bool:
        """Whether a heading, itself perhaps wrapped, starts at `index`."""
        title = ""
        for line, below in pairwise(self.lines[index : index + 4]):
            title += line.text
            if not below.text:
                break
            if not self._is_full(line, below) or _is_full_heading(title, below.text):
                return looks_like_heading(title) and not starts_lower(below.text) and ". " not in title[6:]
            title += " "
        return False


def _is_full_heading(text: str, below: str) -> bool:
    """A heading may happen to fill its line; then only the start of a sentence under it gives it away."""
    return bool(_OPENER.match(below)) and ". " not in text[6:] and looks_like_heading(text)


def _is_title(text: str) -> bool:
    return len(text) < 60 and text[0].isupper() and looks_like_heading(text) and len(text.split()) < 5


def _wrap_width(lines: list[_Line]) -> int:
    """The column at which lines were broken in mid-sentence, or 0 if they were not."""
    pairs = [(line, below) for line, below in pairwise(lines) if line.width >= _NARROWEST and below.text]
    broken = sorted(
        line.width
        for line, below in pairs
        if line.width <= _WIDEST and not ends_sentence(line.text) and (starts_lower(below.text) or dangles(line.text))
    )
    if not broken or len(broken) * 5 < len(pairs):
        return 0
    usual = broken[len(broken) * 9 // 10]
    return max(line.width for line in lines if line.width <= usual + (1 if len(broken) > 50 else 8))
