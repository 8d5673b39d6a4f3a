"""Exact token counts, for cl100k and for a model's own tokenizer."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from peeksum.chunking import cl100k
from peeksum.chunking.ranks import rank_counter
from peeksum.chunking.tokenizer import ModelTokenizer, well_formed
from peeksum.chunking.words import word_counter
from peeksum.errors import ModelError
from peeksum.hub import model_folder

# A rank file does not say which pattern goes with it, and with these the cl100k pattern would count wrongly.
_OTHER_ENCODINGS = {
    "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930": "r50k_base",
    "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069": "p50k_base",
    "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d": "o200k_base",
}


class TokenCounter:
    """Counts the tokens of a text, without special tokens. One counter can serve many threads."""

    def __init__(self, count: Callable[[str], int]) -> None:
        self._count = count

    @classmethod
    def load(cls, name: str | Path) -> "TokenCounter":
        """The counter for "cl100k_base", a .tiktoken file, a tokenizer.json file, a model folder or a hub model."""
        if name == cl100k.NAME:
            return cls(rank_counter(cl100k.rank_file()))
        path = Path(name).expanduser()
        if not path.is_dir() and (path.is_file() or path.suffix in {".json", ".tiktoken"}):
            return cls._from_file(path)
        if name in _OTHER_ENCODINGS.values():
            raise ModelError(f"{name}: not supported. Use {cl100k.NAME}, or a model that has a tokenizer.json.")
        return cls.from_tokenizer(ModelTokenizer.load(model_folder(str(name), weights=False)))

    @classmethod
    def from_tokenizer(cls, tokenizer: ModelTokenizer) -> "TokenCounter":
        """A counter for which `count(text) == len(tokenizer.encode(text))`."""
        return cls(word_counter(tokenizer))

    def count(self, text: str) -> int:
        """The number of tokens in `text`. `<|endoftext|>` or `</s>` is counted as the ordinary text that it is."""
        try:
            return self._count(text)
        except UnicodeEncodeError:
            return self._count(well_formed(text))

    __call__ = count

    @classmethod
    def _from_file(cls, path: Path) -> "TokenCounter":
        try:
            content = path.read_bytes()
        except OSError as error:
            raise ModelError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
        if path.suffix == ".json":
            return cls.from_tokenizer(ModelTokenizer.load(path))
        if other := _OTHER_ENCODINGS.get(hashlib.sha256(content).hexdigest()):
            raise ModelError(f"{path}: holds {other}, which has a pattern of its own. Use {cl100k.NAME}.tiktoken.")
        try:
            return cls(rank_counter(content))
        except ValueError as error:
            raise ModelError(
                f"{path}: not a rank file ({error}). Pass a .tiktoken file, a tokenizer.json or a model folder."
            ) from error
