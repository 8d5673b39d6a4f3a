"""Where the header and each record of a CSV or TSV file begin and end."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from peeksum.reading import limits
from peeksum.reading.decoding import Line

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_LINES = 50
_LONGEST_TITLE = 200
_USUAL_COLUMNS = ("id", "query", "summary", "title")
_COLUMN_NAME = re.compile(r"(?:[^\W\d][\w#/()-]*(?:[ .][\w#/()-]+){0,3})?")


def find_header(
    lines: Iterator[Line], required: Sequence[str], optional: Sequence[str], usual: str
) -> tuple[list[str], str, Iterator[Line]]:
    """The header in lower case, its separator, and the lines under it. With no such header, the likeliest one."""
    known = {*required, *optional, *_USUAL_COLUMNS}
    widest: list[str] = []
    header: list[str] = []
    separator, after_gap = usual, False
    under: list[Line] = []
    for line in islice(lines, _HEADER_WITHIN_LINES):
        if header:
            under.append(line)
            if len(line.text) > _LONGEST_TITLE or line.text.count('"') % 2:
                break  # the documents have begun
        for candidate in chain(usual, _SEPARATORS):
            cells = next(csv.reader([line.text[:100_000]], delimiter=candidate, skipinitialspace=True), [])
            names = [cell.strip().lower() for cell in cells]
            if any(names) and {*required} <= {*names}:
                if not header or _displaces(names, header, known, after_gap):
                    header, separator, under = names, candidate, []
                break
            if sum(map(bool, names)) > len(widest) and (line.number == 1 or len(widest) < 2):
                widest = [name for name in names if name]
        after_gap = not line.text.strip(_SEPARATORS + ' "\r\n')
    return header or widest, separator, chain(under, lines)


def _displaces(later: list[str], earlier: list[str], known: set[str], after_gap: bool) -> bool:
    """Whether `earlier` was only a title, such as "Document,Q3 export". A row too may hold the word "document"."""
    if later == earlier:
        return False
    if gain := len(known & {*later}) - len(known & {*earlier}):
        return gain > 0
    wider = len({*later} - {""}) - len({*earlier} - {""})
    return (wider > 0 or (after_gap and not wider)) and all(map(_COLUMN_NAME.fullmatch, later))


class Record(NamedTuple):
    line: int
    cells: list[str]
    problem: str | None = None


class Records:
    """The records under a header of `width` columns. A bad one costs no other."""

    def __init__(self, lines: Iterator[Line], separator: str, width: int) -> None:
        self._lines, self._separator, self._width = lines, separator, width
        self._returned: deque[Line] = deque()
        self._limit = limits.TEXT.size
        csv.field_size_limit(max(csv.field_size_limit(), min(self._limit, 2**31 - 1)))

    def __iter__(self) -> Iterator[Record]:
        while first := self._next():
            taken = [first]
            cells = self._cells(self._feed(taken))
            if self._is_stray_quote(taken, parsed=cells is not None):
                # The last line may open a quoted cell of its own.
                self._returned.appendleft(taken.pop())
                yield from map(self._single, taken)
            elif cells is not None:
                yield Record(first.number, cells)
            elif sum(len(line.text) for line in taken) > self._limit:
                last = self._skip_rest(taken)
                span = f" (the row runs on to line {last})" if last > first.number else ""
                yield Record(first.number, [], limits.TEXT.refusal() + span)
            elif self._separator == "\t" and len(taken) == 1:
                yield self._single(first)
            else:
                span = f"lines {first.number} to {taken[-1].number}" if len(taken) > 1 else "this line"
                problem = f"a quotation mark leaves {span} unreadable; close it, and double any inside a cell"
                yield Record(first.number, [], problem)

    def _next(self) -> Line | None:
        return self._returned.popleft() if self._returned else next(self._lines, None)

    def _feed(self, taken: list[Line]) -> Iterator[str]:
        """As many lines as the parser asks for, up to the limit. They are added to `taken`."""
        size = 0
        while (size := size + len(taken[-1].text)) <= self._limit:
            yield taken[-1].text
            if not (line := self._next()):
                return
            taken.append(line)

    def _cells(self, lines: Iterator[str]) -> list[str] | None:
        try:
            return next(csv.reader(lines, delimiter=self._separator, strict=True, skipinitialspace=True), None)
        except csv.Error:
            return None

    def _single(self, line: Line) -> Record:
        """A TSV may quote its cells or hold quotation marks as they are, and only strict reading tells which."""
        return Record(line.number, self._cells(iter([line.text])) or line.text.rstrip("\r\n").split("\t"))

    def _is_stray_quote(self, taken: list[Line], parsed: bool) -> bool:
        """Whether what began as a quoted cell of several lines is really several rows of a TSV."""
        if self._separator != "\t" or len(taken) == 1:
            return False
        if self._width == 1:
            return not parsed and sum(len(line.text) for line in taken) <= self._limit
        rows = [self._is_row(line) for line in taken if line.text.strip()]
        if parsed:
            return all(rows)
        return sum(rows[1:]) * 2 >= len(rows[1:])

    def _is_row(self, line: Line) -> bool:
        """Rows may lack their last cells, and paragraphs may be indented with a tab."""
        tabs = line.text.count("\t")
        return max(self._width // 2, 1) <= tabs < self._width and (tabs > 1 or line.text[0] != "\t")

    def _skip_rest(self, taken: list[Line]) -> int:
        """Pass over a record too large to hold, and give its last line."""
        tokens = re.compile(rf'["{self._separator}]|[^"{self._separator}]+')
        state, last = "start", taken[0]
        for index, line in enumerate(chain(taken, iter(self._next, None))):
            if line.number > last.number and index >= len(taken):
                stray = self._separator == "\t" and last.number == taken[0].number and self._is_row(line)
                if state != "quoted" or stray:
                    self._returned.appendleft(line)
                    break
            for token in tokens.finditer(line.text):
                state = self._state_after(state, token[0])
            last = line
        return last.number

    def _state_after(self, state: str, token: str) -> str:
        """The parser's own rule: a quotation mark opens a cell only at its start."""
        if state == "quoted":
            return "closed" if token == '"' else "quoted"
        if token == '"':
            return "plain" if state == "plain" else "quoted"
        return "start" if token == self._separator or (state == "start" and not token.strip(" ")) else "plain"
