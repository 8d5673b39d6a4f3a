"""Summarize long documents on your own machine."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from peeksum.errors import PeeksumError
    from peeksum.reading import Document, read
    from peeksum.results.summary import Summary
    from peeksum.summarize.pipeline import Pipeline

__all__ = ["Document", "PeeksumError", "Pipeline", "Summary", "read"]

_HOMES = {
    "Document": "peeksum.reading",
    "PeeksumError": "peeksum.errors",
    "Pipeline": "peeksum.summarize.pipeline",
    "Summary": "peeksum.results.summary",
    "read": "peeksum.reading",
}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that `import peeksum` costs nothing."""
    if name not in _HOMES:
        raise AttributeError(f"module 'peeksum' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
