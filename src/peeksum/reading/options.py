"""What a reader is told about a file, besides its bytes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """`name` is the document's id, and what errors call it."""

    name: str
