"""What an engine is: token ids in, token ids out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

Tokens = tuple[int, ...]
Stop = Callable[[list[int]], bool]


@dataclass(frozen=True)
class Decoding:
    """How to decode. Lengths count neither the forced start tokens nor the end token."""

    beams: int = 1
    min_new_tokens: int = 0
    max_new_tokens: int = 64
    length_penalty: float = 1.0
    no_repeat_ngram_size: int = 0
    suppress: tuple[Tokens, ...] = ()  # sequences that must not be completed
    bias: tuple[tuple[Tokens, float], ...] = ()


@dataclass(frozen=True)
class Resources:
    """What an engine is to run with."""

    precision: str = "float32"
    device: str = "cpu"
    threads: int = 1
    batch_size: int | None = None
    long_passages: bool = False  # the work will be batches of those


class Engine(Protocol):
    """A loaded model."""

    name: str
    precision: str
    device: str

    def generate(self, sources: Sequence[Sequence[int]], decoding: Decoding, stop: Stop | None = None) -> list[Tokens]:
        """What the model writes for each source, with the end token if it got that far.

        The work is complete on return, on a GPU too. Under greedy decoding, `stop` sees a row's tokens after
        each step, and ends that row by returning True.
        """
        ...

    def log_probabilities(self, source: Sequence[int], target: Sequence[int]) -> list[float]:
        """The teacher-forced log-probability of each token of `target`."""
        ...


def length_buckets(lengths: Sequence[int], most_rows: int, most_tokens: int) -> list[list[int]]:
    """Indices in batches of similar length, so that little of a batch is padding."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batches and len(batches[-1]) < min(most_rows, most_tokens // max(lengths[batches[-1][0]], 1)):
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches
