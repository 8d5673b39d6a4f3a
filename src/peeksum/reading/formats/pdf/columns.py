"""Reading order, from where the text stands: the order in which a PDF draws it can be anything."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from peeksum.reading.asides import has_leader
from peeksum.reading.formats.pdf.spans import Span

_HANGING = re.compile(r"\W|o|[\[(]?(?:[\d.]{1,8}|\w{1,4}[.)\]])")  # a bullet, or the number of an item or section
_TOLERANCE = 2  # points


def rows(spans: list[Span]) -> list[list[Span]]:
    """Spans that share a baseline, top to bottom and left to right."""
    found: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: span.y):
        if found and span.y - found[-1][0].y < 0.55 * max(span.size, found[-1][0].size):
            found[-1].append(span)
        else:
            found.append([span])
    return [sorted(row, key=lambda span: span.left) for row in found]


def columns(spans: list[Span]) -> list[list[Span]]:
    """The page's columns in reading order, each as its lines. Text across a gutter is a column of its own."""
    gutter = _gutter(spans)
    if gutter is None:
        return [[_line(row) for row in rows(spans)]] if spans else []
    bands: list[tuple[bool, list[Span]]] = []
    for row in rows(spans):
        across = any(span.left < gutter < span.right for span in row)
        if bands and (bands[-1][0] == across or (bands[-1][0] and _ends_paragraph(bands[-1][1][-1], row, gutter))):
            bands[-1][1].extend(row)
        else:
            bands.append((across, row))
    found = []
    for across, band in bands:
        if across:
            found += columns(band) if len(band) < len(spans) else [[_line(row) for row in rows(band)]]
        else:
            found += columns([span for span in band if span.left < gutter])
            found += columns([span for span in band if span.left >= gutter])
    return found


def _ends_paragraph(above: Span, row: list[Span], gutter: float) -> bool:
    return row[-1].right < gutter and row[0].y - above.y < 1.4 * above.size and row[0].size == above.size


def _gutter(spans: list[Span]) -> float | None:
    """Just left of an edge at which lines of prose begin while other lines of prose end beside them."""
    prose = [span for span in spans if span.right - span.left > 9 * span.size and not has_leader(span.text)]
    for edge, _ in Counter(round(span.left) for span in prose).most_common(6):
        right = [span for span in prose if abs(span.left - edge) <= _TOLERANCE]
        gutter = min(span.left for span in right) - _TOLERANCE
        left = [span for span in prose if span.right < gutter]
        beside = sum(any(abs(span.y - other.y) < span.size for other in left) for span in right)
        if beside >= (1 if len(left) > 20 else 3):  # a last page may barely start its second column
            # In a list of references the edge found is that of the hanging indent.
            nearby = (gutter - step for step in range(0, int(3 * right[0].size), 2))
            return min(nearby, key=lambda x: sum(span.left < x < span.right for span in spans))
    return None


def _line(row: list[Span]) -> Span:
    main = max(row, key=lambda span: len(span.text))
    # A mark set apart from its footnote is a span of its own.
    marks = [span for span in row if span.size < 0.85 * main.size and span.y < main.y - 1 and len(span.text) < 4]
    kept: list[Span] = []
    for span in row:
        # Some programs make bold by printing twice.
        twice = kept and kept[-1].text == span.text and span.left < kept[-1].right - 1
        if span not in marks and not twice:
            kept.append(span)
    hanging = _HANGING.fullmatch(kept[0].text)
    gaps = [(after.left - before.right) / main.size for before, after in pairwise(kept[bool(hanging) :])]
    return replace(
        main,
        text=" ".join(span.text for span in kept).strip(),
        left=row[0].left,
        right=max(span.right for span in row),
        bold=all(span.bold for span in kept),
        monospaced=all(span.monospaced for span in kept),
        marked=row[0].marked or row[0] in marks,
        gap=max(gaps, default=0.0),
    )
