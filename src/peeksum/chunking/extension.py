"""The C extension, or None where no compiler was there to build it. Its Python twins then give the same results."""

from importlib import import_module
from types import ModuleType

native: ModuleType | None
try:
    native = import_module("peeksum.chunking._native")
except ModuleNotFoundError:
    native = None
