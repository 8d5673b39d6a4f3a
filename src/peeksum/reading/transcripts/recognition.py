"""Whether a text is a transcript. An agenda, a timeline and a list of verses are not."""

import re
from collections import Counter
from itertools import groupby, pairwise

from peeksum.reading.clocks import times
from peeksum.reading.punctuation import starts_lower
from peeksum.reading.speakers import speaker_label, take_turns
from peeksum.reading.transcripts.layouts import LAYOUTS, Layout

Marks = list[re.Match[str]]
_ANY_TIME = re.compile(r":(?<=\d:)\d|\ds -|\d\t\d|\d\.\d\d(?: -|\.\d\d\])")
_OPENING_SECONDS = 30


def recognize(text: str) -> tuple[Layout, Marks] | None:
    if _ANY_TIME.search(text):
        for layout in LAYOUTS.values():
            if (marks := list(layout.mark.finditer(text))) and _fits(layout, marks, text):
                return layout, marks
    return None


def speeches(marks: Marks, text: str) -> list[str]:
    """What follows each mark."""
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    return [text[mark.end() : end] for mark, end in zip(marks, ends, strict=True)]


def _fits(layout: Layout, marks: Marks, text: str) -> bool:
    said = [speech.strip() for speech in speeches(marks, text)]
    names = [name for mark in marks if (name := mark.groupdict().get("name"))]
    if sum(map(bool, said)) * 2 <= len(said) or ("name" in layout.mark.groupindex and len(names) * 2 < len(marks)):
        return False
    front = len(text[: marks[0].start()].strip())
    if layout.unmistakable and front < 100:
        return True
    # An article may quote a few lines of a transcript, or list a video's chapters.
    longest = max(map(len, said[:-1]), default=0)
    if len(marks) < 2 or front + len(said[-1]) > max(len(text) * 2 / 3, longest * 8):
        return False
    if layout.unmistakable:
        return True
    if "ms" in layout.mark.groupindex:
        return "start" in marks[0][0]
    found = times(marks)
    steps = [after - before for before, after in pairwise(found)]
    if layout.kind == "chat":
        return _converse(names) and sum(step < 43_200 for step in steps) >= len(steps) * 0.7
    if sum(step >= 0 for step in steps) < len(steps) * 0.8:
        return False
    from_start = found[0] <= _OPENING_SECONDS and found[-1] > found[0]
    if names:
        people = len(set(names)) * 2 <= len(names) or all(name.istitle() and " " in name for name in names)
        return (from_start and people) or (_converse(names) and (from_start or steps.count(0) * 5 <= len(steps)))
    labels = Counter(label[0] for speech in said if (label := speaker_label(speech)))
    if take_turns(labels) and labels.total() >= len(said) * 0.9:
        return False  # `mark_speakers` reads these where they stand
    runs_on = sum(map(starts_lower, said)) * 4 >= len(said) and sorted(steps)[len(steps) // 2] <= 10
    return len(marks) > 2 and (from_start or (runs_on and len(marks) > 5))


def _converse(names: list[str]) -> bool:
    """Whether people answer each other: most come back, and one after somebody else."""
    return take_turns(Counter(names)) and len(list(groupby(names))) > len(set(names))
