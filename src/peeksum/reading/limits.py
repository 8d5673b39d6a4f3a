"""How much one document may weigh, so that a stray video or a zip bomb is refused before it fills the memory."""

import os
from dataclasses import dataclass

from peeksum.errors import ConfigError, InputError

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Limit:
    what: str
    variable: str
    megabytes: int

    @property
    def size(self) -> int:
        """The limit now in force, in bytes."""
        value = os.environ.get(self.variable, "").strip() or str(self.megabytes)
        try:
            size = int(float(value) * MEGABYTE)
        except (ValueError, OverflowError):
            size = 0
        if size <= 0:
            raise ConfigError(f"{self.variable}: {value!r} is not a size; give a number of megabytes above zero")
        return size

    def refusal(self) -> str:
        return f"{self.what} is over the limit of {self.size / MEGABYTE:g} MB; split it, or raise {self.variable}"

    def check(self, size: int, name: str) -> None:
        if size > self.size:
            raise InputError(f"{name}: {self.refusal()}")


FILE = Limit("the file", "PEEKSUM_MAX_FILE_MB", 200)
TEXT = Limit("the text", "PEEKSUM_MAX_TEXT_MB", 50)
UNPACKED = Limit("the unpacked content", "PEEKSUM_MAX_UNPACKED_MB", 200)
