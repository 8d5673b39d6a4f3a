"""What a reader is told about a file, besides its bytes."""

from dataclasses import dataclass, field

from peeksum.errors import ConfigError


@dataclass(frozen=True)
class ReadOptions:
    """`name` is the document's id, and what errors call it."""

    name: str
    encoding: str | None = None
    password: str | None = field(default=None, repr=False)
    language: str | None = None

    def __post_init__(self) -> None:
        try:
            if self.encoding is not None:
                b"a".decode(self.encoding, "replace")
        except (LookupError, ValueError):
            raise ConfigError(
                f"encoding: {self.encoding!r} is not known; give one such as utf-8, utf-16, windows-1252 or shift_jis"
            ) from None
