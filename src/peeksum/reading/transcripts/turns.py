"""Spoken lines to paragraphs of one speaker each."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from peeksum.reading.parts import Part
from peeksum.reading.punctuation import ends_sentence
from peeksum.reading.speakers import speaker_label
from peeksum.reading.transcripts.cues import Line

_NEW_TURN = re.compile(r"(?:>>+|[-–]\s|-(?=[A-Z]))\s*")
_PARAGRAPH_WORDS = 120


def turns(lines: list[Line], chat: bool) -> Iterator[list[Line]]:
    """The lines of each paragraph, with their speaker as `voice` and without his or her label."""
    if chat:  # people end a message, or a line of one, without a full stop
        yield from ([line] for line in lines)
        return
    labels = Counter(label[0] for line in lines if (label := speaker_label(_NEW_TURN.sub("", line.text, 1))))
    labelled, words = None, 0
    paragraph: list[Line] = []
    for line in lines:
        turn = _NEW_TURN.match(line.text)
        text = line.text[turn.end() :] if turn else line.text
        finished = not paragraph or ends_sentence(paragraph[-1].text)
        label = None if line.voice else speaker_label(text)
        if label and label[0][0].isupper() and (turn or label[0].isupper() or _is_known(label[0], labels, finished)):
            labelled, text = label[0], text[label[1] :]
        elif line.label:
            labelled, text = line.label, text.partition(":")[2].lstrip()
        elif turn:
            labelled = None
        # Automatic captions have no full stops to wait for.
        long = words > _PARAGRAPH_WORDS * (1 if finished or line.pause else 3)
        speaker = line.voice or labelled
        if paragraph and (speaker != paragraph[0].voice or long or (finished and (line.pause or turn))):
            yield paragraph
            paragraph, words = [], 0
        if text:
            paragraph.append(replace(line, text=text, voice=speaker))
            words += len(text.split())
    if paragraph:
        yield paragraph


def joined(lines: list[Line]) -> Part:
    """One paragraph, which `start`s where its first cue does in the source."""
    times, size = [], 0
    for line in lines:
        times.append((size, line.time))
        size += len(line.text) + 1
    return Part(" ".join(line.text for line in lines), "item", lines[0].voice, lines[0].cue[0], times=tuple(times))


def _is_known(label: str, labels: Counter[str], after_sentence: bool) -> bool:
    """A name that comes only once counts where others come back."""
    return labels[label] > 1 or (after_sentence and label.istitle() and labels.total() > len(labels))
