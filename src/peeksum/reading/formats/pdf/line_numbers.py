"""Line numbers in the margin, as pleadings, bills and manuscripts have them.

The numbers of a list or a table also count down the page. Those of lines stand where no text does, and take no
notice of what they count: they fall in mid-sentence, on empty lines, or on every fifth line.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from peeksum.reading.formats.pdf.columns import rows
from peeksum.reading.formats.pdf.spans import Page, Span, page_of
from peeksum.reading.formats.pdf.words import Sheet, Word
from peeksum.reading.punctuation import ends_sentence, starts_lower

_MOST_STEP = 10


@dataclass
class _Strip:
    """Numbers that count down a part of the page that is clear of text."""

    numbers: list[Word]
    step: int
    left: float
    right: float


def without_line_numbers(sheets: Iterable[Sheet]) -> list[Page]:
    """A title page or a last page may prove nothing itself, so it follows the pages that do."""
    pages: list[Page] = []
    doubtful = []
    margins: set[int] = set()
    for sheet in sheets:
        strips = list(_strips(sheet.words))
        page = page_of(_without(sheet, strips))
        certain = [strip for strip in strips if _counts_lines(strip, page.spans)]
        margins.update(x for strip in certain for x in (round(strip.left), round(strip.right)))
        if len(certain) < len(strips):
            doubtful.append((len(pages), sheet, strips, certain))
        pages.append(page)
    for index, sheet, strips, certain in doubtful:
        usual = [strip for strip in strips if any(strip.left - 2 <= x <= strip.right + 2 for x in margins)]
        pages[index] = page_of(_without(sheet, certain + usual))
    return [page for page in pages if page.spans]


def _without(sheet: Sheet, strips: list[_Strip]) -> Sheet:
    numbers = {id(word) for strip in strips for word in strip.numbers}
    return sheet._replace(words=[word for word in sheet.words if id(word) not in numbers])


def _strips(words: list[Word]) -> Iterator[_Strip]:
    stacks: list[list[Word]] = []
    for word in sorted(_lone_numbers(words), key=lambda word: word.left):
        if stacks and word.left < stacks[-1][0].right + 0.7 * word.size:
            stacks[-1].append(word)
        else:
            stacks.append([word])
    for stack in stacks:
        stack.sort(key=lambda word: word.y)
        steps = [int(below.text) - int(word.text) for word, below in pairwise(stack)]
        step, count = Counter(steps).most_common(1)[0] if steps else (1, 0)
        if not 0 < step <= _MOST_STEP or count < 0.6 * len(steps):
            continue
        # A page number may stand in the same strip, and counting by fives may start at 1.
        fits = [False, *(0 < found <= step for found in steps), False]
        numbers = [word for index, word in enumerate(stack) if fits[index] or fits[index + 1] or not steps]
        left, right = min(word.left for word in numbers), max(word.right for word in numbers)
        crossing = sum(word.left < right and word.right > left for word in words) - len(stack)
        outermost = not any(word.right < left for word in words) or not any(word.left > right for word in words)
        # A running head or a court's stamp may reach into the margin.
        if crossing <= min(len(numbers) // 4, 4) and (outermost or len(numbers) > 2):
            yield _Strip(numbers, step, left, right)


def _lone_numbers(words: list[Word]) -> Iterator[Word]:
    for index, word in enumerate(words):
        if word.text.isdecimal() and len(word.text) < 6:
            beside = words[max(index - 1, 0) : index] + words[index + 1 : index + 2]
            if all(
                abs(other.y - word.y) > 0.7 * other.size or _gap(word, other) > 0.4 * other.size for other in beside
            ):
                yield word


def _gap(one: Word | _Strip, other: Word | Span) -> float:
    return max(other.left - one.right, one.left - other.right)


def _counts_lines(strip: _Strip, spans: list[Span]) -> bool:
    if len(strip.numbers) < (3 if strip.step == 1 else 2):
        return False
    sides = [span for span in spans if span.left >= strip.right], [span for span in spans if span.right <= strip.left]
    heights = [number.y for number in strip.numbers]
    return any(
        # Between two columns, only the text itself can tell line numbers from a column of a table.
        _in_mid_sentence(strip, lines) or (len(other) < 4 and _ignores_the_text(heights, strip.step, lines))
        for side, other in (sides, sides[::-1])
        if (lines := rows(side))
    ) or (not spans and len(heights) >= 20)


def _in_mid_sentence(strip: _Strip, lines: list[list[Span]]) -> bool:
    nearest = [min(line, key=lambda span: _gap(strip, span)) for line in lines]
    widths = sorted(span.right - span.left for span in nearest)
    full = 0.8 * widths[len(widths) * 9 // 10]
    heights = [number.y for number in strip.numbers]
    numbered = wrapped = running_on = 0
    for above, line in pairwise(nearest):
        is_numbered = _has(heights, line.y, 0.5 * line.size)
        is_full = above.right - above.left > max(full, 14 * above.size)
        runs_on = is_full and starts_lower(line.text) and not ends_sentence(above.text)
        runs_on = runs_on and not above.text.endswith((";", ":", "; and", "; or"))
        numbered += is_numbered
        running_on += is_numbered and runs_on
        wrapped += not is_numbered and runs_on and heights[0] < line.y < heights[-1]
    # A list's items wrap without a number, and a table's rows go on beyond their first cell.
    in_cells = sum(len(line) > 1 and any(len(span.text) < 15 for span in line) for line in lines) * 2 > len(lines)
    return running_on >= max(2, numbered / 4) and (strip.step > 1 or wrapped < running_on) and not in_cells


def _ignores_the_text(heights: list[float], step: int, lines: list[list[Span]]) -> bool:
    baselines = [line[0].y for line in lines]
    if step > 1:
        starts = [bisect_left(baselines, y - 3) for y in heights]
        counted = sum(end - start == step for start, end in pairwise(starts))
        return counted * 2 >= len(heights) - 1 and all(_has(baselines, y, 3) for y in heights)
    pitches = [below - y for y, below in pairwise(heights)]
    is_ruled = len(heights) >= 20 and max(pitches) < 1.2 * min(pitches)
    return is_ruled and sum(not _has(baselines, y, 0.4 * min(pitches)) for y in heights) >= 3


def _has(ordered: list[float], y: float, tolerance: float) -> bool:
    index = bisect_left(ordered, y - tolerance)
    return index < len(ordered) and ordered[index] <= y + tolerance
