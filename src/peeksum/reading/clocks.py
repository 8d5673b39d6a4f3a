"""The times in a transcript's marks, as seconds from its start."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

_DAY = 86_400
_DATES = ("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%Y/%m/%d", "%d/%b/%y", "%d/%b/%Y")


def seconds(time: str) -> float:
    """Of "1:02:03,5", "62:03" or "3723.5". A fourth field counts frames."""
    total = 0.0
    for field in time.replace(",", ".").split(":")[:3]:
        total = total * 60 + float(field)
    return round(total, 3)


def times(marks: Sequence[re.Match[str]]) -> list[float]:
    """Times of day are counted from the first of them."""
    if "ms" in marks[0].re.groupindex:
        return [int(mark["ms"]) / 1000 for mark in marks]
    if "time" in marks[0].re.groupindex:
        return [seconds(mark["time"]) for mark in marks]
    clocks = [_time_of_day(mark["clock"]) for mark in marks]
    if days := _days([mark.groupdict().get("date") or "" for mark in marks]):
        found = [day * _DAY + clock for day, clock in zip(days, clocks, strict=True)]
    else:
        found = clocks[:1]
        for before, clock in pairwise(clocks):
            step = clock - before
            if "m" in marks[0]["clock"].lower() and -_DAY / 2 <= step < -_DAY / 2 + 3600:
                step += _DAY / 2  # Slack leaves "PM" off a writer's further messages
            found.append(found[-1] + (step + _DAY if step < -60 else step))
    return [max(time - found[0], 0) for time in found]


def _time_of_day(clock: str) -> float:
    hours, minutes, second, *_ = *map(float, re.findall(r"\d+", clock)), 0
    if "m" in clock.lower():
        hours = hours % 12 + 12 * ("p" in clock.lower())
    return hours * 3600 + minutes * 60 + second


def _days(dates: list[str]) -> list[int] | None:
    """Of day-first and month-first, the reading that fits every date and leaves the shortest silences."""
    readings = []
    for form in _DATES:
        with suppress(ValueError):
            day = {date: datetime.strptime(re.sub("[.-]", "/", date), form).toordinal() for date in set(dates)}
            readings.append([day[date] for date in dates])
    return min(readings, key=lambda days: sum(abs(b - a) for a, b in pairwise(days)), default=None)
