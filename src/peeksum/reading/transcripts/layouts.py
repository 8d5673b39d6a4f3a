"""How each program marks who speaks and when. The speech is whatever lies between one mark and the next."""

import re
from typing import Literal, NamedTuple

_OFFSET = r"(?:\d{1,2}:)?\d{1,3}:[0-5]\d(?:[.,]\d{1,3})?"
_CUE = r"(?:\d+:)?\d+:\d+(?:[.,:]\d+)?"
_HALF_DAY = r"[ \u202f\xa0]?(?i:[ap]\.? ?m\b\.?)"
_WORD = r"[^\W\d_][\w'’.#@-]{0,30}+"
_CAPITAL = rf"(?![a-zа-я]){_WORD}"
_NOBODY = (
    r"(?!(?i:(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|yesterday|day|step|time|starts?|ends?|duration"
    r"|info|debug|warn|warning|error|trace|fatal|critical|notice)\b)"
)
_FIELDS = {
    "time": rf"(?P<time>{_OFFSET})",
    "cue": rf"(?P<time>{_CUE})",
    "end": rf"(?P<end>{_CUE})",
    "clock": rf"(?P<clock>[012]?\d[:.][0-5]\d(?:[:.][0-5]\d)?(?:{_HALF_DAY})?)",
    # Unlike "3:16", these can only be a time of day.
    "plain_clock": rf"(?P<clock>[01]?\d:[0-5]\d(?::[0-5]\d)?{_HALF_DAY}|[012]\d:[0-5]\d)",
    "date": r"(?P<date>\d{1,4}[./-](?:\d\d?|[A-Z][a-z]{2})(?:[./-]\d{1,4})?)",
    # Where the rest of the mark is unmistakable, a name may be anything. Elsewhere it must look like one.
    "name": rf"(?P<name>{_NOBODY}[^\s:][^\n:]{{0,70}}?)",
    "person": (
        rf"(?P<name>{_NOBODY}(?:{_CAPITAL}(?:,? (?:{_CAPITAL}|d[aeiu]|de[lnr]|v[ao]n|l[ae]|bin|al|\d\d?\b)){{0,5}}"
        rf"|{_WORD}(?: {_WORD})?)(?<![a-z]{{3}}\.)(?<!\b[Aa]t)(?<!\b(?:by|to|is))(?: [(\[|/-][^\n:]{{1,40}}?)??)"
    ),
    "spelled": r"(?:\s*(?:\d+ (?:hours?|minutes?)(?:, )?){0,2}(?:\d+ seconds?)?$)?",  # for screen readers
    "_": r"[ \t\xa0]*+",
}


class Layout(NamedTuple):
    """`captions` and `turns` may break off in mid-sentence, while each message of a `chat` stands alone."""

    mark: re.Pattern[str]
    kind: Literal["captions", "turns", "chat"]
    unmistakable: bool  # if not, agendas, timelines and Bible verses have such lines too


def _layout(kind: Literal["captions", "turns", "chat"], mark: str, unmistakable: bool = True) -> Layout:
    pattern = re.sub(r"\{([a-z_]+)\}", lambda field: _FIELDS[field[1]], mark)
    return Layout(re.compile(rf"^[ \t\ufeff\u200e]*+{pattern}", re.MULTILINE), kind, unmistakable)


# The first that fits a text is its layout.
LAYOUTS = {
    "Teams, older": _layout("turns", r"{cue} --> {end}{_}(?:\n+{person}{_}(?=\n++(?!\d+\s+\d+:|\d+:\d)\S))?$", False),
    "SRT, WebVTT, SBV": _layout("captions", r"{cue}(?:\s*--?>{_}|(?<=\.\d{3}),(?=\d+:\d\d:\d\d\.)){end}.*$"),
    "Whisper": _layout("captions", r"\[{cue} --?> {end}\]"),
    "faster-whisper": _layout("captions", r"\[(?P<time>\d+\.\d+)s --?> (?P<end>\d+\.\d+)s\]"),
    "Whisper table": _layout("captions", r"(?:start\tend\ttext\n)?(?P<ms>\d+)\t\d+\t", False),
    "Zoom captions": _layout("turns", r"\[{name}\] {clock}{_}$"),
    "Zoom chat": _layout("chat", r"(?:{date} )?{clock}{_}From\s+{name}(?: +[Tt]o +[^\n:]{1,80}?)?{_}:"),
    "WhatsApp on Android": _layout("chat", r"{date},? {clock} [-–] (?:{name}: )?"),
    "WhatsApp on iOS": _layout("chat", r"\[{date},? {clock}\] {name}:(?=\s)"),
    "WhatsApp on the web": _layout("chat", r"\[{clock}, {date}\] {name}:(?=\s)"),
    "Telegram": _layout("chat", r"{name}, \[{date},? (?:at )?{clock}\]:?"),
    "Discord": _layout("chat", r"{name}(?: |{_}\n{_})— (?:{date},? |\w+ at ){clock}{_}$"),
    "Discord export": _layout("chat", r"\[{date},? {clock}\] {name}{_}$", False),
    "IRC": _layout("chat", r"\[?(?:{date} )?{clock}\]?{_}<[ @+]?{name}>"),
    "Otter, Teams": _layout("turns", r"(?:{person}{_}(?:[-–|•] )?)?(?<![\w:])[\[(]?{time}[\])]?{_}$", False),
    "Fireflies": _layout("turns", r"{person}{_}\n+{_}{time}{_}$", False),
    "Fathom": _layout("turns", r"[\[(@]?{time}[\])]? (?:[-–] )?{person}{_}$", False),
    "Slack, Meet": _layout("chat", r"(?:{person}{_}(?:\n+{_}|[-–—] )?)?(?<![\w:])\[?{plain_clock}\]?{_}$", False),
    "Teams chat": _layout("chat", r"\[(?:{date},? |[A-Z]\w+ )?{plain_clock}\] {person}(?::|{_}$)", False),
    "YouTube": _layout("captions", r"[\[(]?{time}[\])]?(?!{_}[AaPp]\.?[Mm]\b){spelled}(?: [-–])?(?=\s)", False),
}
SUBTITLES = LAYOUTS["SRT, WebVTT, SBV"]

# Lines that the program wrote, and nobody said.
NOTICE = re.compile(
    r"\u200e?(?:Transcribed by https://otter\.ai|.{1,70} (?:started|stopped) transcription"
    r"|.{1,70} (?:joined|left) the meeting|<Media omitted>|(?:image|video|audio|sticker|GIF|document) omitted"
    r"|<attached: .*>|(?:This message was|You) deleted(?: this message)?\.?|Messages and calls are end-to-end .*"
    r"|(?:Reacted|Replying) to [\"“].*|\d+ repl(?:y|ies)|Last reply .*View thread|(?::[\w+-]+:)+|\{[A-Z]\w+\}"
    r"|={10,}|Exported [\d,]+ message\(s\))"
)
