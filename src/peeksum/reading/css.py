"""The little of CSS that changes what a page says."""

import re

_STRUCK = re.compile(r"text-decoration(?:-line)?\s*:[^;:]*line-through", re.IGNORECASE)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_FONT = re.compile(r"(?<![\w-])font-family\s*:\s*([^;,]+)", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_CLASS_SELECTOR = re.compile(r"\w*\.[\w-]+")


def removes(style: str) -> bool:
    """Whether an inline style hides its element or strikes it out."""
    return bool(_HIDDEN.search(style) or _STRUCK.search(style))


def font(style: str) -> str | None:
    return found[1] if (found := _FONT.search(style)) else None


def struck_selectors(sheet: str) -> frozenset[str]:
    """Those of the form ".name" or "span.name", which is how word processors export struck-out text."""
    rules = (rule.rpartition("{") for rule in _COMMENT.sub("", sheet).split("}"))
    lists = (selectors.rpartition(";")[2] for selectors, _, style in rules if _STRUCK.search(style))
    selectors = (each.strip().lower() for listed in lists for each in listed.split(","))
    return frozenset(filter(_CLASS_SELECTOR.fullmatch, selectors))
