"""One document's time: what each stage took, and how long the model may go on."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

STAGES = ("read", "count", "select", "tokenize", "generate", "merge")


class Clock:
    """Only time spent on this document counts: not loading, and not the others in its batch."""

    def __init__(self, read: float, deadline: float | None) -> None:
        self._seconds = dict.fromkeys(STAGES, 0.0) | {"read": read}
        self._deadline = deadline or math.inf

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time a block as part of a stage."""
        began = time.perf_counter()
        yield
        self.add(name, time.perf_counter() - began)

    def add(self, name: str, seconds: float) -> None:
        """Count time that was measured elsewhere."""
        self._seconds[name] += seconds

    def generate_until(self) -> float:
        """When generation has to stop. Checking and merging take about as long as selection did."""
        left = self._deadline - sum(self._seconds.values())
        return time.perf_counter() + left - self._seconds["select"] - 0.05

    def seconds(self) -> dict[str, float]:
        """Each stage's time, and the total."""
        return self._seconds | {"total": sum(self._seconds.values())}
