"""What a briefing holds, whatever its format: titles, cited sentences, warnings, and an account of the files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from pathlib import PurePath
from typing import Any

Row = dict[str, Any]  # the JSON form of a result
# What XML cannot hold, and what would turn the text around it backwards.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LISTED = 25  # files that were not used for one reason are named up to here, and then counted


@dataclass(frozen=True)
class Cited:
    """A sentence, and its source."""

    number: int
    text: str
    said_by: str  # the speaker and time, for an item of minutes
    place: str
    how: str  # written or copied
    before: str
    quote: str
    after: str


@dataclass(frozen=True)
class Passage:
    """A paragraph or a list, perhaps under a title. If it is empty, the note says why."""

    title: str | None
    is_list: bool
    sentences: list[Cited]
    note: str | None = None


@dataclass(frozen=True)
class Entry:
    """One summary."""

    title: str
    subtitle: str
    passages: list[Passage]
    warnings: list[str]
    files: list[str]  # of a combination: those that were not used


@dataclass(frozen=True)
class Outline:
    title: str
    language: str
    entries: list[Entry]

    @property
    def sources(self) -> list[Cited]:
        return [one for entry in self.entries for passage in entry.passages for one in passage.sentences]


def outline(rows: Sequence[Row]) -> Outline:
    """The briefing for one result or a batch. Sources are numbered through."""
    numbers = count(1)
    entries = [_entry(row, numbers, is_alone=len(rows) == 1) for row in rows]
    title = entries[0].title if len(rows) == 1 else f"Summaries of {len(rows):,} documents"
    return Outline(title, next((row["language"] for row in rows if row.get("language")), "en"), entries)


def clock_time(seconds: float) -> str:
    """A place in a recording, as a player shows it."""
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"


def said_by(text: str, speaker: str | None, time: float | None) -> str:
    """Who said it and when, as far as the sentence does not tell."""
    is_named = not speaker or text.startswith(f"{speaker}:")
    return ", ".join(filter(None, [None if is_named else speaker, None if time is None else clock_time(time)]))


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", " ".join(text.split()))


def _entry(row: Row, numbers: Iterator[int], is_alone: bool) -> Entry:
    if "error" in row:
        return Entry(
            one_line(row["id"]), "", [Passage(None, False, [], "Not summarized.")], [one_line(row["error"])], []
        )
    sources, query = row.get("sources") or [], row.get("query")
    names = _short_names([source["id"] for source in sources])
    cited = [(one, _cited(one, next(numbers), names)) for one in row["sentences"]]
    passages = [
        Passage(one_line(section["title"]), section["style"] == "bullets", own, section["note"])
        for section in row.get("sections", ())
        for own in [[shown for one, shown in cited if one["section"] == section["title"]]]
    ]
    if not passages:  # of a combination, a paragraph for each file, unless a model has woven them together
        is_woven = len({one["document"] for one, _ in cited}) < len(list(groupby(one["document"] for one, _ in cited)))
        runs = groupby(cited, key=lambda pair: is_woven or pair[0]["document"])
        passages = [Passage(None, False, [shown for _, shown in run]) for _, run in runs]
    used = sum(source["used"] for source in sources)
    subject = f"{used:,} of {len(sources):,} document{'s' * (len(sources) > 1)}" if sources else row["id"]
    is_asked = query and is_alone
    title = query if is_asked else f"Summary of {subject}" if sources else row["id"]
    is_written = any(one["origin"] == "generated" for one, _ in cited)
    facts = [f"From {subject}." if is_asked else query and f"Query: {query}"]
    facts += [f"Written by {row['model']}." if is_written else "In the source's own words."] * bool(cited)
    return Entry(
        one_line(str(title)),
        one_line(" ".join(filter(None, facts))),
        passages or [Passage(None, False, [], "Nothing was found.")],
        list(map(one_line, row["warnings"])),
        list(map(one_line, _unused(sources, names))),
    )


def _cited(sentence: Row, number: int, names: dict[str, str]) -> Cited:
    page, heading, time = sentence["page"], sentence["heading"], sentence.get("time")
    parts = [
        page and f"page {page}",
        None if time is None else f"at {clock_time(time)}",
        heading and f"under “{heading}”",
    ]
    place = ", ".join(filter(None, [*parts, sentence.get("speaker") and f"said by {sentence['speaker']}"]))
    place = place or f"characters {sentence['start']} to {sentence['end']}"
    name = names.get(sentence.get("document") or "")
    who = said_by(sentence["text"], sentence.get("speaker"), time) if sentence.get("section") else ""
    passage = (one_line(sentence.get(key, "")) for key in ("before", "quote", "after"))
    how = "written" if sentence["origin"] == "generated" else "copied"
    place = f"{name}, {place}" if name else place[0].upper() + place[1:]
    return Cited(number, one_line(sentence["text"]), one_line(who), one_line(place), how, *passage)


def _short_names(ids: Sequence[str]) -> dict[str, str]:
    """Each file's name without the folders that all share, which tell the reader nothing."""
    paths = [PurePath(id) for id in ids]
    shared = (
        next((one for one in paths[0].parents if all(path.is_relative_to(one) for path in paths)), None)
        if paths
        else None
    )
    return {
        id: str(path.relative_to(shared)) if shared and shared.parts else id
        for id, path in zip(ids, paths, strict=True)
    }


def _unused(sources: Sequence[Row], names: dict[str, str]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for source in sorted(
        sources, key=lambda source: ["unreadable", "duplicate", "unused", "used"].index(source["status"])
    ):
        if source["status"] == "unreadable":
            by_reason.setdefault("Could not be read", []).append(names[source["id"]])
        elif not source["used"]:
            reason, _, original = source["reason"].removeprefix("it ").removeprefix("is ").partition("copy of ")
            reason = f"a copy of {names.get(original, original)}" if original else reason
            by_reason.setdefault(reason[0].upper() + reason[1:], []).append(names[source["id"]])
    for reason, files in by_reason.items():
        more = f", and {len(files) - _LISTED:,} more" if len(files) > _LISTED else ""
        yield f"{reason}: {', '.join(files[:_LISTED])}{more}"
