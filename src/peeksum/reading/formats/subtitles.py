"""SRT and WebVTT. Both are a line of times followed by speech, and files often mix the two dialects."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from peeksum.errors import InputError
from peeksum.reading.assembly import assemble, tidy
from peeksum.reading.decoding import decode_document
from peeksum.reading.document import Document
from peeksum.reading.options import ReadOptions
from peeksum.reading.parts import Part
from peeksum.reading.punctuation import ends_sentence
from peeksum.reading.speakers import speaker_label

_TIME = r"(?:(\d+):)?(\d+):(\d+)(?:[.,:]\d+)?"
_TIMES = re.compile(rf"^[ \t]*{_TIME}\s*--?>[ \t]*{_TIME}.*$", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
_TAG = re.compile(r"</?(?:[vbiuc]|font|lang|ruby|rt)\b[^>]*>|<\d[\d:.]*>|\{\\[^}]*\}", re.IGNORECASE)
_SOUND = re.compile(
    r"\[[^\]]{0,60}\]|^[-\s]*\([^)]*\)\s*$|[♪♫]+|\([A-Z ]{6,}\)"
    r"|\([\w ]*\b(?:laugh|applau|music|chuckl|sigh|cough|inaudible|cheer)[\w ]*\)",
    re.MULTILINE,
)
_NEW_TURN = re.compile(r"(?:>>+|[-–]\s|-(?=[A-Z]))\s*")
_PAUSE_SECONDS = 3
_PARAGRAPH_WORDS = 120


@dataclass
class _Line:
    text: str
    voice: str | None
    pause: bool


def read(data: bytes, options: ReadOptions) -> Document:
    name = options.name
    decoded = decode_document(data, options)
    text = decoded.text
    if not _TIMES.search(text):
        raise InputError(f"{name}: there are no subtitle cues in it; if it is plain text, rename it to .txt")
    return assemble(_paragraphs(list(_lines(text))), name, decoded.warnings)


def _lines(text: str) -> Iterator[_Line]:
    cues = list(_TIMES.finditer(text))
    voice, previous, ended = None, "", 0
    for cue, following in zip(cues, [*cues[1:], None], strict=True):
        pause = _seconds(*cue.groups()[:3]) - ended >= _PAUSE_SECONDS
        ended = _seconds(*cue.groups()[3:])
        payload = _payload(text[cue.end() : following.start() if following else None], last=not following)
        for raw in _SOUND.sub("", payload.replace("<v ", "\n<v ")).split("\n"):
            if named := _VOICE.search(raw):
                voice = tidy(html.unescape(named[1]))
            line = tidy(_SOUND.sub("", html.unescape(_TAG.sub("", raw))))
            # Rolling captions show each line twice.
            if line.strip("->– ") and (line != previous or line.count(" ") < 2):
                yield _Line(line, voice, pause)
                previous, pause = line, False
            if "</v>" in raw:
                voice = None


def _seconds(hours: str | None, minutes: str, seconds: str) -> int:
    return int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)


def _payload(between: str, last: bool) -> str:
    """What lies between two lines of times, less comments and the next cue's identifier."""
    lines = between.split("\n")[: None if last else -1]
    while not last and lines and not lines[-1].strip() and between.rstrip().rpartition("\n\n")[2].strip().isdigit():
        lines.pop()  # a double-spaced file
    if not last and len(lines) > 1 and (lines[-1].strip().isdigit() or (len(lines) > 2 and not lines[-2].strip())):
        lines.pop()
    blocks = re.split(r"\n\s*\n", "\n".join(lines))
    return "\n".join(blocks[:1] + [block for block in blocks[1:] if not re.match(r"(?:NOTE|STYLE|REGION)\b", block)])


def _paragraphs(lines: list[_Line]) -> Iterator[Part]:
    labels = Counter(label[0] for line in lines if (label := speaker_label(_NEW_TURN.sub("", line.text, 1))))
    speaker, labelled = None, None
    words: list[str] = []
    for line in lines:
        turn = _NEW_TURN.match(line.text)
        text = line.text[turn.end() :] if turn else line.text
        finished = not words or ends_sentence(words[-1])
        label = None if line.voice else speaker_label(text)
        if label and label[0][0].isupper() and (turn or label[0].isupper() or _is_known(label[0], labels, finished)):
            labelled, text = label[0], text[label[1] :]
        elif turn:
            labelled = None
        # Automatic captions have no full stops to wait for.
        long = len(words) > _PARAGRAPH_WORDS * (1 if finished or line.pause else 3)
        if words and ((line.voice or labelled) != speaker or long or (finished and (line.pause or turn))):
            yield Part(" ".join(words), "item", speaker=speaker)
            words = []
        speaker = line.voice or labelled
        words += text.split()
    yield Part(" ".join(words), "item", speaker=speaker)


def _is_known(label: str, labels: Counter[str], after_sentence: bool) -> bool:
    """A name that comes only once counts where others come back."""
    return labels[label] > 1 or (after_sentence and label.istitle() and labels.total() > len(labels))
