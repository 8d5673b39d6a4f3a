"""A result as plain text or Markdown."""

import re
from collections.abc import Iterator
from typing import Any

from peeksum.results.summary import Row

# Inline markup, the maths and links that GitHub finds in bare text, and what would begin a block.
# The last character of a match takes the backslash.
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$@]|:(?=//)|www\.|^[-+=]|^\d+[.)](?=\s|$)", re.IGNORECASE)


def as_text(row: Row, *, titled: bool = False) -> str:
    """The summary, under its id if `titled`, and any passages."""
    return "\n\n".join(_plain(row, titled))


def as_markdown(row: Row) -> str:
    """The summary with numbered sources, for a row whose sentences have their `quote`."""
    return "\n\n".join(_markdown(row))


def clock_time(seconds: float) -> str:
    """A place in a recording, as a player shows it."""
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"


def _plain(row: Row, titled: bool) -> Iterator[str]:
    yield (f"==> {_one_line(row['id'])} <==\n" if titled else "") + row["summary"]
    for title, fields in _passages(row):
        yield "\n".join([title, *(f"  {label}: {_one_line(text)}" for label, text in fields)])


def _markdown(row: Row) -> Iterator[str]:
    yield f"# {_escaped(row['id'])}"
    sentences = list(enumerate(row["sentences"], 1))
    yield " ".join(rf"{_escaped(sentence['text'])} \[{number}\]" for number, sentence in sentences)
    yield "## Sources"
    for number, sentence in sentences:
        yield rf"\[{number}\] {_place(sentence)}"
        yield f"> {_escaped(sentence['quote'])}"
    for title, fields in _passages(row):
        yield f"## {title}"
        yield "\n".join(f"- {label}: {_escaped(text)}" for label, text in fields)


def _place(sentence: dict[str, Any]) -> str:
    page = sentence["page"] and f"page {sentence['page']}"
    heading = sentence["heading"] and f"under “{_escaped(sentence['heading'])}”"
    time = None if sentence.get("time") is None else f"at {clock_time(sentence['time'])}"
    place = ", ".join(filter(None, [page, time, heading])) or f"characters {sentence['start']} to {sentence['end']}"
    return f"{place[0].upper()}{place[1:]} ({sentence['origin']})"


def _passages(row: Row) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    for number, passage in enumerate(row.get("passages", ()), 1):
        title = f"Passage {number}: characters {passage['start']} to {passage['end']}, score {passage['score']:.3g}"
        fields = [("Source", passage["text"]), ("Output", passage["output"])]
        fields += [("Rejected", reason) for reason in passage["rejected"]]
        yield title, [(label, text) for label, text in fields if text]


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", _one_line(text))
