"""`Speaker: text` turns, told from `Note: text` by the way speakers come back."""

import re
from collections import Counter

from peeksum.reading.clocks import seconds
from peeksum.reading.parts import Part

_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?[\])]?"
_LABEL = re.compile(
    rf"(?:{_TIME}\s+(?:-\s+)?)?(?P<name>[^\W\d_][^:：()\[\]!?\"“]{{0,70}}?)"
    rf"(?:\s*{_TIME}|\s*\([^:]{{0,200}}\))?(?::(?:\s+|$)|：\s*)"
)
_LOWER_CASE_LABEL = re.compile(rf"(?:{_TIME}\s+(?:-\s+)?)?(?P<name>[^\W\d_]+ [^\W\d_]+)(?:\s*{_TIME})?:\s+")
_STAMP = re.compile(rf"(?=[\[(]){_TIME}(?<=[\])])\s*")
_FIELD = re.compile(
    r"(?:notes?|nb|sources?|warning|caution|important|tip|hint|example|figure|fig|table|step|chapter|section|part"
    r"|summary|abstract|background|methods?|results?|conclusions?|objectives?|goal|purpose|findings?|recommendations?"
    r"|pros|cons|problem|solution|issue|risk|impact|status|action|actions|decision|owner|date|time|location|subject"
    r"|from|to|cc|re|sent|title|authors?|attendees|present|agenda|keywords|description|input|output|error|update"
    r"|definition|theorem|lemma|proof|day|week|phase|option|item|case|rule|reason|cost|name|type|address|email|phone)\b",
    re.IGNORECASE,
)
_PARTICLES = frozenset(["de", "der", "den", "van", "von", "la", "le", "di", "da", "du", "bin", "al", "ap", "of", "the"])


def speaker_label(text: str) -> tuple[str, int] | None:
    """The name that `text` opens with, if it could be a speaker's, and where the speech begins."""
    opening = text[:280]
    if (":" not in opening and "：" not in opening) or not (match := _LABEL.match(opening)):
        return None
    words = match["name"].split()
    if len(words) > 7 or _FIELD.match(words[0]):
        return None
    if len(words) > 3 and any(word[0].islower() and word not in _PARTICLES for word in words):
        return None
    if len(words) > 1 and words[0][0].islower() and not words[-1].isdigit():
        return None
    return " ".join(words), match.end()


def take_turns(names: Counter[str]) -> bool:
    """Whether there are several names, and most turns belong to those that come back."""
    return len(names) > 1 and sum(count for count in names.values() if count > 1) >= names.total() / 2


def mark_speakers(parts: list[Part]) -> None:
    """In a transcript, take the label off each turn. A paragraph without one continues the turn before."""
    if any(part.speaker for part in parts):
        return
    labels = [speaker_label(part.text) if part.kind == "text" else None for part in parts]
    turns = Counter(label[0] for label in labels if label)
    paragraphs = sum(part.kind == "text" for part in parts)
    if not take_turns(turns) or turns.total() < paragraphs / 5:
        return
    lower = [_LOWER_CASE_LABEL.match(part.text) if part.kind == "text" else None for part in parts]
    returning = Counter(match["name"] for match in lower if match)
    speaker, time, kept = None, None, []
    for part, label, match in zip(parts, labels, lower, strict=True):
        if not label and match and returning[match["name"]] > 1:
            label, turns[match["name"]] = (match["name"], match.end()), returning[match["name"]]
        # An unknown label in the middle of a speech is more often a phrase ("My point: ...") than a newcomer.
        if label and (turns[label[0]] > 1 or _is_name(label[0])):
            speaker, end = label
            end = stamp.end() if (stamp := _STAMP.match(part.text, end)) else end
            time = _time_in(part.text[:end], time)
            part.text, part.start = part.text[end:], part.start + end
        elif re.fullmatch(_TIME, part.text):
            time = _time_in(part.text, time)
        elif part.kind == "heading":
            speaker = None
        if part.kind in ("text", "item"):
            part.speaker = speaker
        if part.text:
            part.times = () if time is None else ((0, time),)
            kept.append(part)
    parts[:] = kept


def _time_in(label: str, otherwise: float | None) -> float | None:
    found = re.search(_TIME, label)
    return seconds(found[0].strip("[]()")) if found else otherwise


def _is_name(label: str) -> bool:
    return all(not word[0].islower() or word in _PARTICLES for word in label.split())
