"""A model's own tokenizer, set up so that a document's text is only ever text."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from peeksum.errors import ModelError, first_line

_SLOW_VOCABULARIES = ("spiece.model", "sentencepiece.bpe.model", "merges.txt", "vocab.txt")


def well_formed(text: str) -> str:
    """`text` with surrogate pairs joined and lone surrogates replaced, as tiktoken does it."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class ModelTokenizer:
    """Text to the ids that a model receives, and back. Nothing is padded or truncated."""

    def __init__(self, raw: Tokenizer) -> None:
        """Take over `raw`, whose settings are changed."""
        self.raw = raw
        raw.no_padding()
        raw.no_truncation()
        raw.encode_special_tokens = True
        specials = {id: token.content for id, token in raw.get_added_tokens_decoder().items() if token.special}
        self.special_ids: frozenset[int] = frozenset(specials)
        self.unknown_id: int | None = self._find_unknown(specials)
        # The pre-tokenizer as published: a counter judges it, and need not know of the guard.
        self.pre_tokenizer = raw.pre_tokenizer
        if isinstance(raw.model, models.Unigram):
            self._guard(specials.values())
        self._before, self._after = self._find_wrapping()

    @classmethod
    def load(cls, folder: Path) -> "ModelTokenizer":
        """The tokenizer in a model folder, or in a tokenizer.json file."""
        folder = Path(folder)
        file = folder / "tokenizer.json" if folder.is_dir() else folder
        if not file.is_file():
            return cls(_convert(folder))
        try:
            raw = Tokenizer.from_file(str(file))
        except Exception as error:  # tokenizers raises nothing more specific
            raise ModelError(f"{file}: not a tokenizer ({first_line(error)}). Download it again.") from error
        return cls(raw)

    def encode(self, text: str) -> list[int]:
        """The ids of `text`, without special tokens. A literal `</s>` is spelled out like any other text."""
        return self.encode_batch([text])[0]

    def encode_batch(self, texts: Iterable[str]) -> list[list[int]]:
        """`encode` for each text."""
        encodings = self.raw.encode_batch_fast([well_formed(text) for text in texts], add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def wrap(self, ids: Sequence[int]) -> list[int]:
        """`ids` between the special tokens that the model expects."""
        return [*self._before, *ids, *self._after]

    def decode(self, ids: Sequence[int]) -> str:
        """The text of `ids`, without special tokens."""
        return self.raw.decode(list(ids), skip_special_tokens=True)

    def id_to_token(self, id: int) -> str | None:
        """The vocabulary's entry for `id`. A model may have more rows than its vocabulary has entries."""
        return self.raw.id_to_token(id)

    def _find_unknown(self, specials: dict[int, str]) -> int | None:
        if token := getattr(self.raw.model, "unk_token", None):
            return self.raw.token_to_id(token)
        return next((id for id, token in specials.items() if token.lower() in {"<unk>", "[unk]"}), None)

    def _guard(self, specials: Iterable[str]) -> None:
        """A Unigram vocabulary holds control tokens as pieces. A cut after the first character hides them from it."""
        tokens = sorted(token for token in specials if len(token) > 1)
        if not tokens:
            return
        pattern = "|".join(
            f"{re.escape(first)}(?={'|'.join(re.escape(token[1:]) for token in group)})"
            for first, group in groupby(tokens, key=lambda token: token[0])
        )
        cut = pre_tokenizers.Split(Regex(pattern), "merged_with_previous")
        self.raw.pre_tokenizer = pre_tokenizers.Sequence([self.pre_tokenizer, cut] if self.pre_tokenizer else [cut])

    def _find_wrapping(self) -> tuple[list[int], list[int]]:
        encoding = self.raw.encode("a")
        inside = [index for index, sequence in enumerate(encoding.sequence_ids) if sequence is not None]
        if not inside:
            return [], encoding.ids
        return encoding.ids[: inside[0]], encoding.ids[inside[-1] + 1 :]


def _convert(folder: Path) -> Tokenizer:
    if not any((folder / name).is_file() for name in _SLOW_VOCABULARIES):
        raise ModelError(f"{folder}: no tokenizer.json or other vocabulary here. Pass a model's folder or its name.")
    from transformers import AutoTokenizer

    try:
        converted = AutoTokenizer.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
        return Tokenizer.from_str(converted.backend_tokenizer.to_str())
    except Exception as error:  # each kind of vocabulary fails in its own way
        raise ModelError(
            f"{folder}: cannot convert the vocabulary ({first_line(error)}). Add a tokenizer.json."
        ) from error
