"""Running heads, running feet and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator

from peeksum.reading.formats.pdf.columns import rows
from peeksum.reading.formats.pdf.spans import Page, Span
from peeksum.reading.punctuation import ends_sentence

_MARGIN = 0.16  # of the page's height
_MOST_ROWS = 3
_PAGE_NUMBER = re.compile(r"[-–—\s]*(?:[Pp]age )?(?:\d{1,4}|[ivxl]{1,6})(?: ?(?:of|/) ?\d+)?[-–—\s]*")


def strip_margins(pages: list[Page], body_size: float) -> None:
    """Drop the rows, set apart at the top or foot of a page, that other pages have in the same place."""
    edges = [(page, row) for page in pages for row in _edge_rows(page) if row[0].size < 1.3 * body_size]
    # Baselines wobble from page to page, so a row is counted at the neighbouring heights too.
    seen = Counter((round(row[0].y / 3) + near, _wording(row)) for _, row in edges for near in (-1, 0, 1))
    enough = 2 if len(pages) < 8 else 3
    repeated = [seen[round(row[0].y / 3), _wording(row)] >= enough for _, row in edges]
    # Heads that name the current section change their words but not their place.
    places = Counter(_place(row) for (_, row), again in zip(edges, repeated, strict=True) if again)
    for (page, row), again in zip(edges, repeated, strict=True):
        text = " ".join(span.text for span in row)
        usual_place = places[_place(row)] * 3 >= len(pages) and not ends_sentence(text)
        if again or usual_place or _PAGE_NUMBER.fullmatch(text):
            page.spans = [span for span in page.spans if span not in row]


def _wording(row: list[Span]) -> str:
    text = " ".join(span.text for span in row)
    # Two sentences that differ only in their figures are content; two heads that do are one head.
    return text if ends_sentence(text) and "age " not in text else re.sub(r"[\d\s]+", "", text)


def _place(row: list[Span]) -> tuple[int, float]:
    return round(row[0].y), row[0].size


def _edge_rows(page: Page) -> Iterator[list[Span]]:
    all_rows = rows(page.spans)
    margin = _MARGIN * (page.bottom - page.top)
    for ordered, edge in ((all_rows, page.top), (all_rows[::-1], page.bottom)):
        outer = [row for row in ordered[:_MOST_ROWS] if abs(row[0].y - edge) < margin]
        while outer and not _stands_apart(ordered, len(outer)):
            outer.pop()
        yield from outer


def _stands_apart(ordered: list[list[Span]], count: int) -> bool:
    if count == len(ordered):
        return True
    last, following = ordered[count - 1][0], ordered[count][0]
    return abs(following.y - last.y) > 1.6 * min(last.size, following.size) or last.size < 0.9 * following.size
