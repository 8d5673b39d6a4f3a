"""Exact token counts."""

from collections.abc import Callable
from pathlib import Path

from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.hub import model_folder


class TokenCounter:
    """Counts the tokens of a text, without special tokens."""

    def __init__(self, count: Callable[[str], int]) -> None:
        self.count = count

    @classmethod
    def load(cls, name: str | Path) -> "TokenCounter":
        """The counter of a hub model, a model folder or a tokenizer.json file."""
        path = Path(name).expanduser()
        return cls.from_tokenizer(ModelTokenizer.load(path if path.is_file() else model_folder(str(name), weights=False)))

    @classmethod
    def from_tokenizer(cls, tokenizer: ModelTokenizer) -> "TokenCounter":
        """A counter for which `count(text) == len(tokenizer.encode(text))`."""
        return cls(lambda text: len(tokenizer.encode(text)))

    def __call__(self, text: str) -> int:
        return self.count(text)
