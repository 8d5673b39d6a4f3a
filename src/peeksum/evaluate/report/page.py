"""One self-contained HTML page from a template. Every value is escaped unless it is a chart."""

import re
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from peeksum.evaluate.recommendation import METRIC_NAMES, duration


def render(template: str, **values: Any) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        duration=_duration,
        figure=_figure,
        code=_code,
        heading=lambda kind: METRIC_NAMES[kind] if kind.startswith("rouge") else "Supported (%)",
    )
    return environment.get_template(template).render(values).encode(errors="backslashreplace")


def _duration(seconds: float | None) -> str:
    return "–" if seconds is None else duration(seconds)


def _figure(value: float | None, spec: str = ".1f") -> str:
    return "–" if value is None else format(value, spec)


def _code(message: str) -> Markup:
    """A message for the terminal, with its backticks as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))
