"""When to stop a greedy decoder early: at the deadline, in a loop, or when it has said enough."""

import re
import time
from collections.abc import Callable, Sequence

from peeksum.language import Language
from peeksum.models.engines.protocol import Stop

_LOOP = 12  # this many tokens, twice, are a model going round in circles
_PLAINLY_OVER = re.compile(r" (?!approx|dept|resp|subsp)[a-z]{4,}\.$")
_SENTENCE_END = re.compile(r"[.!?][\"”')]?\s+\S+$")

Decode = Callable[[Sequence[int]], str]


def is_plainly_over(tokens: Sequence[int], decode: Decode) -> bool:
    """Whether an output ends with a finished sentence. One that was cut at "3." only seems to."""
    return bool(_PLAINLY_OVER.search(decode(tokens[-5:])))


def stopping_rule(decode: Decode, language: Language, least: int, stop_after: int | None, until: float) -> Stop:
    """Beyond the `least` tokens, it ends a loop, and the first sentence that passes `stop_after`."""

    def stop(tokens: list[int]) -> bool:
        if time.perf_counter() >= until:
            return True
        if len(tokens) <= least:
            return False
        tail = tokens[-_LOOP:]
        if any(tokens[at : at + _LOOP] == tail for at in range(len(tokens) - 2 * _LOOP + 1) if tokens[at] == tail[0]):
            return True
        if not stop_after or len(tokens) < stop_after:
            return False
        # A full stop may close "U.S", and then a sentence is known to be over only when the next has begun.
        return is_plainly_over(tokens, decode) or (
            bool(_SENTENCE_END.search(decode(tokens[-5:])))
            and len(language.sentence_spans(decode(tokens))) > len(language.sentence_spans(decode(tokens[:-1])))
        )

    return stop
