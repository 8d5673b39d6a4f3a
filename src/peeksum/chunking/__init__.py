"""Exact token counts, and chunks that fit a model's window. Nothing here imports torch."""

from peeksum.chunking.counter import TokenCounter
from peeksum.chunking.peek2 import pretokenize
from peeksum.chunking.splitting import Chunk, split

__all__ = ["Chunk", "TokenCounter", "pretokenize", "split"]
