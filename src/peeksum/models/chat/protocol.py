"""What a chat model is: messages in, text out."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Message = dict[str, str]
USUAL_CONTEXT = 4096


@dataclass
class Reply:
    """An answer, as far as it has come."""

    text: str = ""
    stop: Literal["finished", "cut", "too long"] = (
        "cut"  # the model ended it; something else did; the prompt did not fit
    )
    tokens_read: int = 0
    tokens_written: int = 0
    is_broken_off: bool = False  # the stream ended, and nobody said why


@dataclass(frozen=True)
class Ask:
    """One answer to get."""

    messages: Sequence[Message]
    max_tokens: int
    goes_on: Callable[[Reply], bool] = lambda _: True  # asked at every sign of progress
    until: float = math.inf  # give up at this reading of `time.perf_counter`
    suppress: Callable[[Any], Iterable[tuple[int, ...]]] = field(default=lambda _: ())  # banned ids, given a tokenizer


class Chat(Protocol):
    """A model that follows instructions. It decodes greedily."""

    name: str
    engine_name: str
    identity: str  # changes whenever its answers may
    context: int  # tokens, of the prompt and the answer together

    def answer(self, ask: Ask) -> Reply: ...


def request_body(ask: Ask) -> dict[str, Any]:
    """A streamed request in OpenAI's form."""
    return {
        "messages": list(ask.messages),
        "max_tokens": ask.max_tokens,
        "temperature": 0,
        "stream": True,
        "stream_options": {"include_usage": True},
    }


def absorb(reply: Reply, chunk: Mapping[str, Any]) -> None:
    """Add one piece of a stream in OpenAI's form. Reasoning comes in a field of its own, and is left there."""
    for choice in chunk.get("choices") or ():
        text = (choice.get("delta") or {}).get("content") or ""
        reply.text += text
        reply.tokens_written += bool(text)
        if reason := choice.get("finish_reason"):
            reply.stop, reply.is_broken_off = "finished" if reason == "stop" else "cut", False
    reply.tokens_read = (chunk.get("prompt_progress") or {}).get("processed", reply.tokens_read)
    usage = chunk.get("usage") or {}
    reply.tokens_read = usage.get("prompt_tokens") or reply.tokens_read
    reply.tokens_written = usage.get("completion_tokens") or reply.tokens_written
