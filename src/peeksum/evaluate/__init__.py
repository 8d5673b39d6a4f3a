"""Which strategy is best on your documents, and where a model's time goes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from peeksum.evaluate.evaluation import evaluate

__all__ = ["evaluate"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `peeksum fit` can load data without the plotting library."""
    if name != "evaluate":
        raise AttributeError(f"module 'peeksum.evaluate' has no attribute {name!r}")
    return import_module("peeksum.evaluate.evaluation").evaluate
