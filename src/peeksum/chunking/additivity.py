"""Whether a tokenizer's counts add up word by word.

Samples cannot show that a rule is absent, and a list of parts cannot show how they combine. So a tokenizer has to be
built from parts that are known to look no further than a word, and then has to pass the samples too.
"""

import json
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from peeksum.chunking.tokenizer import ModelTokenizer

# A word takes the white space before it. These cut at some of the places where native/words.c cuts.
AT_SPACES = re.compile(r"(?<=[!-~])(?= )")
AT_SPACES_AND_NEWLINES = re.compile(r"(?<=[!-~])(?=[ \n])")

_LOCAL_PARTS = {
    *("BertNormalizer", "Lowercase", "NFC", "NFD", "NFKC", "NFKD", "Nmt", "Precompiled", "Strip", "StripAccents"),
    *("BertPreTokenizer", "ByteLevel", "Digits", "Metaspace", "Punctuation", "Whitespace", "WhitespaceSplit"),
}
_WHITE_SPACE_PATTERNS = {" {2,}", r"\s+", "\n", r"\n", r"\s{2,}|[\n\r\t]"}
_CL100K_PATTERNS = {
    rf"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{{L}}\p{{N}}]?\p{{L}}+|\p{{N}}{digits}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    for digits in ("", "{1,3}")
}
_GAPS = [" ", "  ", "\n", "\n\n", " \n", "\n ", " \t", "\r\n", "\t", "   \n  "]
_WORDS = ["It's", "(2,048).", "x=y-z", "café"]
SAMPLES = ["".join(left + gap + right + " " for left, right in product(_WORDS, repeat=2)).rstrip() for gap in _GAPS] + [
    f"{gap}one two{gap}" for gap in _GAPS
]


def word_cuts(tokenizer: ModelTokenizer) -> re.Pattern[str] | None:
    """Where a text can be cut so that the counts of its parts add up to its own, if anywhere."""
    if not _is_local(tokenizer):
        return None
    return next((cuts for cuts in (AT_SPACES_AND_NEWLINES, AT_SPACES) if _adds_up(tokenizer, cuts)), None)


def _is_local(tokenizer: ModelTokenizer) -> bool:
    raw = tokenizer.raw
    added = [token for token in raw.get_added_tokens_decoder().values() if not token.special]
    return (
        not getattr(raw.model, "dropout", None)
        and not any(token.rstrip or re.search(r"\s", token.content) for token in added)
        and all(map(_is_local_part, [*_parts(raw.normalizer), *_parts(tokenizer.pre_tokenizer)]))
    )


def _parts(stage: Any) -> Iterator[dict[str, Any]]:
    pending = [] if stage is None else [json.loads(stage.__getstate__())]
    while pending:
        part = pending.pop()
        if part["type"] == "Sequence":
            pending += part.get("normalizers", part.get("pretokenizers"))
        else:
            yield part


def _is_local_part(part: dict[str, Any]) -> bool:
    pattern = part.get("pattern", {})
    if part["type"] == "Replace":
        return pattern.get("Regex", pattern.get("String")) in _WHITE_SPACE_PATTERNS
    if part["type"] == "Split":
        return pattern.get("Regex") in _CL100K_PATTERNS
    return part["type"] in _LOCAL_PARTS


def _adds_up(tokenizer: ModelTokenizer, cuts: re.Pattern[str]) -> bool:
    """What reaches the model is compared, since counts may agree by the luck of a vocabulary."""
    words = {word: pretokens(tokenizer, word) for word in {word for text in SAMPLES for word in cuts.split(text)}}
    return all(
        pretokens(tokenizer, text) == [piece for word in cuts.split(text) for piece in words[word]] for text in SAMPLES
    )


def normalized(tokenizer: ModelTokenizer, text: str) -> str:
    normalizer = tokenizer.raw.normalizer
    return text if normalizer is None else normalizer.normalize_str(text)


def pretokens(tokenizer: ModelTokenizer, text: str) -> list[str]:
    text = normalized(tokenizer, text)
    if tokenizer.pre_tokenizer is None:
        return [text]
    return [piece for piece, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text)]
