"""Counting a model's tokens word by word, so that the tokenizer sees each word once."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from peeksum.chunking import extension
from peeksum.chunking.additivity import AT_SPACES_AND_NEWLINES, word_cuts
from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.chunking.vocabulary import Vocabulary, vocabulary

_CACHED_WORDS = 1 << 16
_LONGEST_CACHED = 64


def word_counter(tokenizer: ModelTokenizer, *, bulk: bool = True) -> Callable[[str], int]:
    """A function that gives `len(tokenizer.encode(text))`, by the fastest way that is exact for this tokenizer.

    Loading the vocabulary into C takes a fifth of a second, which pays only for text in `bulk`.
    """
    cuts = word_cuts(tokenizer)
    if cuts is None:
        return lambda text: len(tokenizer.encode(text))
    count_words = partial(_count_words, tokenizer)
    if extension.native:
        counter = extension.native.WordCounter(
            cuts is AT_SPACES_AND_NEWLINES, *(vocabulary(tokenizer) if bulk else Vocabulary())
        )
        return partial(counter.count, count_words)
    return _WordCounter(cuts, count_words).count


def _count_words(tokenizer: ModelTokenizer, words: list[str]) -> list[int]:
    return list(map(len, tokenizer.raw.encode_batch_fast(words, add_special_tokens=False)))


class _WordCounter:
    """The readable twin of native/words.c."""

    def __init__(self, cuts: re.Pattern[str], count_words: Callable[[list[str]], list[int]]) -> None:
        self._cuts, self._count_words = cuts, count_words
        self._known: dict[str, int] = {}

    def count(self, text: str) -> int:
        text.encode()  # refuses surrogates, as the C code does
        times = Counter(self._cuts.split(text))
        # A full cache is replaced, never emptied, because another thread may be reading it.
        known = self._known
        new = [word for word in times if word not in known]
        counts = dict(zip(new, self._count_words(new), strict=True))
        known.update((word, count) for word, count in counts.items() if len(word) <= _LONGEST_CACHED)
        if len(known) > _CACHED_WORDS:
            self._known = {}
        return sum(number * (counts[word] if word in counts else known[word]) for word, number in times.items())
