"""Summarize long documents on your own machine."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from peeksum.errors import ConfigError, InputError, ModelError, PeeksumError
    from peeksum.reading import Document, read
    from peeksum.results.summary import Failure, Summary
    from peeksum.summarize.checker import check
    from peeksum.summarize.pipeline import Pipeline

# ONNX Runtime starts a telemetry uploader as it is imported. Its thread also hangs a forked child at exit.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.2.0"
__all__ = [
    "ConfigError",
    "Document",
    "Failure",
    "InputError",
    "ModelError",
    "PeeksumError",
    "Pipeline",
    "Summary",
    "__version__",
    "check",
    "read",
]

_HOMES = {
    **dict.fromkeys(["ConfigError", "InputError", "ModelError", "PeeksumError"], "peeksum.errors"),
    **dict.fromkeys(["Document", "read"], "peeksum.reading"),
    **dict.fromkeys(["Failure", "Summary"], "peeksum.results.summary"),
    "Pipeline": "peeksum.summarize.pipeline",
    "check": "peeksum.summarize.checker",
}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that `import peeksum` costs nothing."""
    if name not in _HOMES:
        raise AttributeError(f"module 'peeksum' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
