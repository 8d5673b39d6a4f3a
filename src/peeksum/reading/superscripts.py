"""Raised text: a footnote mark is dropped, an exponent is not."""

import re

_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[*†‡§¶]+)(?:\s*[,–-]\s*\d{1,3})*[\])]?,?|\[[\w ?]{1,30}\]")
_EXPONENT = re.compile(r"[-−–+]?\d{1,3}")
# A number that is not a year, a unit, or a one-letter variable.
_BASE = re.compile(r"(?:(?<![\d,.])\d{1,3}|(?<![^\W\d])(?:[kcmnµμ]m|ft|mi|[^\W\d_]))$")


def raised(mark: str, before: str) -> str:
    """What to write for the superscript `mark` after the text `before`."""
    bare = mark.strip()
    if _EXPONENT.fullmatch(bare) and _BASE.search(before[-8:]):
        return f"^{mark}"
    return mark[len(mark.rstrip()) :] if _MARK.fullmatch(bare) else mark
