"""The lines that are spoken between a transcript's marks, each with its speaker and time."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from peeksum.reading.clocks import seconds, times
from peeksum.reading.parts import tidy
from peeksum.reading.transcripts.layouts import NOTICE, SUBTITLES, Layout
from peeksum.reading.transcripts.recognition import Marks, speeches

_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
_BRACKETED_VOICE = re.compile(r"^[ \t]*\[([^\]\n]{1,60})\]:|^[ \t]*[\[(]((?i:speaker)[ _]?\w{1,2})[\])]", re.MULTILINE)
_TAG = re.compile(r"</?(?:[vbiuc]|font|lang|ruby|rt)\b[^>]*>|<\d[\d:.]*>|\{\\[^}]*\}", re.IGNORECASE)
_SOUND = re.compile(
    r"\[[^\]]{0,60}\]|^[-\s]*\([^)]*\)\s*$|[♪♫]+|\([A-Z ]{6,}\)"
    r"|\([\w ]*\b(?:laugh|applau|music|chuckl|sigh|cough|inaudible|cheer)[\w ]*\)",
    re.MULTILINE,
)
_IDENTIFIER = re.compile(r"^[ \t]*(?:\d+|[\da-f-]{36}\S*)\s*\Z", re.MULTILINE)
_EDITED = re.compile(r"\(edited\)$|<This message was edited>$")
_DISPLAY_NAME = re.compile(r"([^\s:][^:]{0,60}):\s")
_PAUSE_SECONDS = 3


@dataclass(slots=True)
class Line:
    text: str
    voice: str | None
    time: float
    pause: bool
    cue: tuple[int, int]  # where the cue's speech lies in the source
    label: str | None = None  # the "Name" of a "Name: " that is certain to be a speaker's


def spoken_lines(text: str, layout: Layout, marks: Marks) -> list[Line]:
    lines = list((_captions if layout.kind == "captions" else _turns)(text, layout, marks))
    # Zoom opens every cue with a display name, which can be anything.
    firsts = {line.cue: line for line in reversed(lines) if not line.voice}.values()
    named = [(line, found[1].strip()) for line in firsts if (found := _DISPLAY_NAME.match(line.text))]
    if len(named) >= len(marks) * 0.8 and max(Counter(name for _, name in named).values()) > 1:
        for line, name in named:
            line.label = name
    return lines


def _turns(text: str, layout: Layout, marks: Marks) -> Iterator[Line]:
    voice, chat = None, layout.kind == "chat"
    for mark, time, speech in zip(marks, times(marks), speeches(marks, text), strict=True):
        if mark["name"]:
            voice = tidy(re.sub("[\u200e\u202a-\u202e]", "", mark["name"])).lstrip("~ ")
        elif not chat:
            voice = None
        elif layout.unmistakable:
            continue  # "Ann added Bo"
        pause = False
        for raw in speech.split("\n"):
            line = tidy(_EDITED.sub("", raw.rstrip()).replace("\u200e", ""))
            if line and not NOTICE.fullmatch(line):
                yield Line(line, voice, time, pause, (mark.end(), mark.end() + len(speech)))
            pause = not line


def _captions(text: str, layout: Layout, marks: Marks) -> Iterator[Line]:
    said = speeches(marks, text)
    numbered = sum(bool(_IDENTIFIER.search(each[-80:])) for each in [text[: marks[0].start()], *said[:-1]])
    voice, previous, ended = None, "", 0.0
    for mark, time, speech in zip(marks, times(marks), said, strict=True):
        pause = int(time) - int(ended) >= _PAUSE_SECONDS
        ended = seconds(mark["end"]) if "end" in mark.re.groupindex else time + 3 * _PAUSE_SECONDS
        cue = (mark.end(), mark.end() + len(speech))
        if layout is SUBTITLES:
            speech = _payload(speech, mark is marks[-1], numbered * 3 > len(marks) * 2)
        speech = _BRACKETED_VOICE.sub(lambda name: f"<v {name[1] or name[2]}>", speech)
        for raw in _SOUND.sub("", _VOICE.sub("\n\\g<0>", speech)).split("\n"):
            if named := _VOICE.search(raw):
                voice = tidy(html.unescape(named[1]))
            line = tidy(_SOUND.sub("", html.unescape(_TAG.sub("", raw))))
            # Rolling captions show each line twice.
            if line.strip("->– ") and (line != previous or line.count(" ") < 2) and not NOTICE.fullmatch(line):
                yield Line(line, voice, time, pause, cue)
                previous, pause = line, False
            if "</v>" in raw:
                voice = None


def _payload(between: str, last: bool, numbered: bool) -> str:
    """What lies between two lines of times, less comments and the next cue's identifier."""
    lines = between.split("\n")[: None if last else -1]
    if not last and numbered and (identifier := _IDENTIFIER.search(between)):
        lines = between[: identifier.start()].split("\n")
    elif not last and len(lines) > 2 and not lines[-2].strip():
        lines.pop()
    blocks = re.split(r"\n\s*\n", "\n".join(lines))
    return "\n".join(blocks[:1] + [block for block in blocks[1:] if not re.match(r"(?:NOTE|STYLE|REGION)\b", block)])
