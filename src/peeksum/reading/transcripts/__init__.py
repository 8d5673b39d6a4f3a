"""Transcripts and chats, with their speakers and times taken out of the prose. `layouts` has a row for each program."""

import re
from dataclasses import dataclass

from peeksum.reading.paragraphs import paragraphs
from peeksum.reading.parts import Part
from peeksum.reading.punctuation import ends_sentence
from peeksum.reading.transcripts.cues import Line, spoken_lines
from peeksum.reading.transcripts.layouts import NOTICE, SUBTITLES, Layout
from peeksum.reading.transcripts.recognition import Marks, recognize
from peeksum.reading.transcripts.turns import joined, turns

_CLOCK = re.compile(r"\d:\d")


@dataclass(frozen=True)
class Transcript:
    source: str
    start: int  # of the first mark
    turns: list[list[Line]]
    is_chat: bool

    def parts(self) -> list[Part]:
        """What stands above the first mark, and then the paragraphs."""
        return self._front() + [joined(lines) for lines in self.turns]

    def in_place(self) -> tuple[str, list[Part]]:
        """The source with spaces for all that is not speech, and the parts as slices of that."""
        pieces, size = [self.source[: self.start]], self.start
        spans = []
        for lines in self.turns:
            times = []
            for line in lines:
                earliest = max(size + 1, line.cue[0])
                # A line that had markup inside is no slice of the source, but it is shorter than its cue.
                at = max(self.source.find(line.text, earliest, line.cue[1]), earliest)
                pieces.append(" " * (at - size) + line.text)
                size = at + len(line.text)
                times.append((at, line.time))
            spans.append((times, size, lines[0].voice))
        text = "".join(pieces).ljust(len(self.source))[: len(self.source)]
        parts = self._front()
        for times, end, voice in spans:
            start = times[0][0]
            parts.append(Part(text[start:end], "item", voice, start, times=tuple((at - start, t) for at, t in times)))
        return text, parts

    def _front(self) -> list[Part]:
        return _as_front(paragraphs(self.source[: self.start]))


def find_transcript(text: str) -> Transcript | None:
    """`text` as a transcript, if it is laid out as one."""
    found = recognize(text.replace("\r\n", " \n").replace("\r", "\n"))
    transcript = found and _transcript(*found)
    return transcript if transcript and transcript.turns else None


def subtitle_parts(text: str) -> list[Part] | None:
    """The paragraphs of a file that is meant to be subtitles, if it has cues or is any other transcript."""
    if marks := list(SUBTITLES.mark.finditer(text)):
        return [joined(lines) for lines in _transcript(SUBTITLES, marks).turns]
    transcript = find_transcript(text)
    return transcript.parts() if transcript else None


def with_turns(parts: list[Part]) -> list[Part]:
    """The parts of a document in any format, regrouped if they are a transcript."""
    if any(part.speaker or part.times or part.pages for part in parts):
        return parts
    pieces, size = [], 0
    for part in parts:
        apart = part.kind == "aside" or (part.kind == "heading" and not _CLOCK.search(part.text))
        pieces.append("" if apart else part.text)
        part.start, size = size, size + len(pieces[-1]) + 2
    if not (transcript := find_transcript("\n\n".join(pieces))):
        return parts
    front = [part for part in parts if part.start + 2 <= transcript.start]
    if front and (above := transcript.source[front[-1].start : transcript.start].strip()):
        front[-1].text = above  # the first mark may lie within it
    kept = [part for part, piece in zip(parts, pieces, strict=True) if not piece and part.start >= transcript.start]
    return _as_front(front) + sorted([*kept, *map(joined, transcript.turns)], key=lambda part: part.start)


def _transcript(layout: Layout, marks: Marks) -> Transcript:
    text, chat = marks[0].string, layout.kind == "chat"
    return Transcript(text, marks[0].start(), list(turns(spoken_lines(text, layout, marks), chat)), chat)


def _as_front(parts: list[Part]) -> list[Part]:
    """The date, the keywords and the list of speakers are not prose, but an introduction is."""
    for part in parts:
        if part.kind == "text" and (not ends_sentence(part.text) or NOTICE.fullmatch(part.text)):
            part.kind = "aside"
    return parts
