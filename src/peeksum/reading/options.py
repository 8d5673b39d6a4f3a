"""What a reader is told about a file, besides its bytes."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    """`name` is the document's id, and what errors call it."""

    name: str
    encoding: str | None = None
    password: str | None = field(default=None, repr=False)
    language: str | None = None
