"""What the C code needs to count a word without the tokenizer, for the two kinds of vocabulary that it knows."""

import json
import unicodedata
from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple

from tokenizers import models, pre_tokenizers

from peeksum.chunking.additivity import SAMPLES, normalized, pretokens
from peeksum.chunking.tokenizer import ModelTokenizer

# Latin, Greek, Cyrillic, punctuation, mathematical signs, and the punctuation and kana of East Asia.
_COMMON = [(0x21, 0x180), (0x391, 0x3CA), (0x410, 0x450), (0x2010, 0x2027), (0x2190, 0x2300), (0x3001, 0x30FF)]
_WIDE = [*map(chr, range(0xFF01, 0xFF5F)), "…"]  # normalizers turn these into ASCII
_IDEOGRAPHS = range(0x4E00, 0x9FA6)
_ORDINARY = {"Lu", "Ll", "Nd", "Pc", "Pd", "Ps", "Pe", "Pi", "Pf", "Po", "Sm", "Sc"}  # they combine with no neighbour


class Vocabulary(NamedTuple):
    """Without an alphabet, every word is left to the tokenizer."""

    merges: bool = False
    pieces: Sequence[Any] = []  # [piece, score], or else "left right" in order of rank
    alphabet: Mapping[str, str] = {}  # what each character reaches the model as
    foreign: Set[str] = frozenset()  # characters that no piece holds


def vocabulary(tokenizer: ModelTokenizer) -> Vocabulary:
    """That of a Unigram model that splits at spaces (PEGASUS, T5), or of merges under GPT-2's pattern (BART)."""
    model, stage = tokenizer.raw.model, tokenizer.pre_tokenizer
    if isinstance(model, models.Unigram) and all(
        pretokens(tokenizer, sample) == [f"▁{word}" for word in sample.split()] for sample in map(str.rstrip, SAMPLES)
    ):
        return _unigram(tokenizer, json.loads(model.__getstate__()))
    is_gpt2 = isinstance(stage, pre_tokenizers.ByteLevel) and stage.use_regex and not stage.add_prefix_space
    if is_gpt2 and isinstance(model, models.BPE) and tokenizer.raw.normalizer is None:
        return _merges(tokenizer, json.loads(model.__getstate__()))
    return Vocabulary()


def _unigram(tokenizer: ModelTokenizer, model: dict[str, Any]) -> Vocabulary:
    pieces = model["vocab"]
    single = {piece for piece, _ in pieces if len(piece) == 1}
    own = {one for one in single if unicodedata.category(one) in _ORDINARY} | _common()
    alphabet = {one: one for one in own if normalized(tokenizer, one) == one}
    alphabet |= {one: plain for one in _WIDE if set(plain := normalized(tokenizer, one)) <= alphabet.keys()}
    ideographs = "".join(map(chr, _IDEOGRAPHS))
    if pretokens(tokenizer, ideographs) == [f"▁{ideographs}"]:
        alphabet |= zip(ideographs, ideographs, strict=True)
    unfit = _reserved(tokenizer)
    if model["unk_id"] is None or model["byte_fallback"]:
        unfit |= alphabet.keys() - single
    alphabet = {one: plain for one, plain in alphabet.items() if unfit.isdisjoint(one + plain)}
    return Vocabulary(False, pieces, alphabet, alphabet.keys() - set("".join(piece for piece, _ in pieces)))


def _merges(tokenizer: ModelTokenizer, model: dict[str, Any]) -> Vocabulary:
    is_plain = not (model["continuing_subword_prefix"] or model["end_of_word_suffix"] or model["ignore_merges"])
    if not (is_plain and model["merges"] and set(pre_tokenizers.ByteLevel.alphabet()) <= model["vocab"].keys()):
        return Vocabulary()
    characters = {*" \t\r\n", *_common(), *_WIDE, *map(chr, _IDEOGRAPHS)} - _reserved(tokenizer)
    return Vocabulary(True, list(map(" ".join, model["merges"])), {one: one for one in characters})


def _common() -> set[str]:
    characters = (chr(code) for low, high in _COMMON for code in range(low, high))
    return {one for one in characters if unicodedata.category(one) in {*_ORDINARY, "Lo"}}


def _reserved(tokenizer: ModelTokenizer) -> set[str]:
    """Added tokens are found before the model sees the text, or are hidden from it."""
    added = [token.content for token in tokenizer.raw.get_added_tokens_decoder().values()]
    return {spelling[:1] for token in added for spelling in (token, normalized(tokenizer, token))}
