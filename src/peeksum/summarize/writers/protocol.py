"""What a writer is: passages and a task in, text out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from peeksum.chunking.counter import TokenCounter
from peeksum.language import Language
from peeksum.models.profiles import Profile
from peeksum.selection.passages import Sizes

Kind = Literal["document", "meeting", "story"]
UNKNOWN = "\ufffd"  # stands in a writer's text for what its vocabulary lacks


@dataclass(frozen=True)
class Task:
    """What the whole summary is for."""

    query: str | None
    words: int
    language: Language
    instruction: str | None = None
    bullets: bool = False
    kind: Kind = "document"
    part: tuple[int, int] = (1, 1)  # which of how many, where a long summary is written a part at a time
    items: int = 0  # of a list that is gathered one excerpt at a time: the most that this one may give

    @property
    def condenses(self) -> bool:
        """Whether the source states its own findings. Talk and stories must be retold, and a query answered."""
        return self.kind == "document" and not self.query

    @property
    def retells(self) -> bool:
        return self.kind != "document" and not self.query

    @property
    def is_plot(self) -> bool:
        return self.kind == "story" and not self.query


@dataclass(frozen=True)
class Written:
    """The answer to a `Request`. Its times are its share of its batch, and `seconds` is 0 if it was in the cache."""

    text: str
    stop: Literal["finished", "cut", "too long"]  # after a whole sentence; in one; the request did not fit
    tokens: tuple[int, ...] = ()
    tokens_read: int = 0
    seconds: float = 0.0
    tokenizing: float = 0.0
    tokens_written: int = 0
    declined: bool = False  # it found no item in the excerpt


@dataclass(frozen=True)
class Request:
    """One passage to summarize."""

    passage: str
    task: Task
    avoid: tuple[str, ...] = ()  # banned phrases
    leaks: tuple[tuple[Written, str], ...] = ()  # earlier answers, each with a banned stretch that it let through
    until: float = math.inf  # stop at this reading of `time.perf_counter`
    so_far: str | None = None  # for a writer that composes: what was kept of its last answer, which it is to add to


class Writer(Protocol):
    """A model at work."""

    name: str
    engine_name: str
    profile: Profile
    counter: TokenCounter
    warnings: list[str]  # that hold for every summary
    batch_rows: int  # requests worth gathering before it writes

    def write(self, requests: Sequence[Request]) -> list[Written]:
        """An answer to each request."""

    def max_passage_tokens(self, task: Task) -> int:
        """The longest passage that fits beside the prompt."""

    def passage_sizes(self, task: Task) -> Sizes:
        """The passages that it does best on."""

    def typical_output(self, task: Task) -> int:
        """The tokens to expect from one such passage."""

    def affordable(self, requests: Sequence[Request], seconds: float) -> int:
        """How many of the first requests it can answer in the time."""

    def is_common(self, word: str) -> bool:
        """Whether `word`, in lower case, is an ordinary word to this model."""

    def count_unknown(self, words: Sequence[str]) -> int:
        """How many of `words` it cannot read."""

    def take_warnings(self) -> list[str]:
        """What has gone wrong since the last call."""
