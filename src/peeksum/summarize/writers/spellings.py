"""From phrases to the token sequences that steer a decoder."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.models.engines.protocol import Tokens
from peeksum.summarize.checks.bans import fold

_TELLING_LETTERS = 4


def spellings(tokenizer: ModelTokenizer, phrase: str) -> list[Tokens]:
    """How the model would write `phrase`: in each usual case, after a space or at the start.

    A spelling with the unknown token is left out, since it would stand for every other unknown word too.
    """
    plain = unicodedata.normalize("NFC", " ".join(phrase.split()))
    cases = [plain, plain.lower(), plain[:1].upper() + plain[1:], plain.capitalize(), plain.title(), plain.upper()]
    forms = dict.fromkeys(case.replace("’", "'").replace("'", mark) for case in cases for mark in "'’")
    # Without its space, a word in lower case is only ever the end of another word.
    texts = [f" {form}" for form in forms] + [form for form in forms if not form[:1].islower()]
    sequences = dict.fromkeys(tuple(ids) for ids in tokenizer.encode_batch(texts))
    return [ids for ids in sequences if ids and tokenizer.unknown_id not in ids]


def ban_sequences(tokenizer: ModelTokenizer, phrases: Iterable[str]) -> list[Tokens]:
    """Sequences to suppress so that the phrases are not written."""
    plain = [phrase.rstrip("*") for phrase in phrases]
    found = (ids for phrase in plain if "*" not in phrase for ids in spellings(tokenizer, phrase))
    return [_into_last_word(tokenizer, ids) for ids in found]


def bias_sequences(tokenizer: ModelTokenizer, bias: Mapping[str, float]) -> list[tuple[Tokens, float]]:
    """Each spelling of each phrase, with the phrase's bias."""
    return [(ids, amount) for phrase, amount in bias.items() if phrase.strip() for ids in spellings(tokenizer, phrase)]


def written_as(tokenizer: ModelTokenizer, output: Tokens, offence: str) -> Tokens:
    """What to suppress so that the folded text `offence` does not come again as it did in `output`."""
    pattern = re.compile(rf"(?<![^\W_]){re.escape(offence)}")

    def holds(ids: Tokens) -> bool:
        return bool(pattern.search(fold(tokenizer.decode(ids))))

    end = next((end for end in range(1, len(output) + 1) if holds(output[:end])), 0)
    start = next((start for start in reversed(range(end)) if holds(output[start:end])), 0)
    return _into_last_word(tokenizer, output[start:end], letters=2)


def _into_last_word(tokenizer: ModelTokenizer, ids: Tokens, letters: int = _TELLING_LETTERS) -> Tokens:
    """`ids` up to the first few letters of the last word. Stopped any later, a model finishes the word misspelt."""
    words = tokenizer.decode(ids).split()
    for end in range(1, len(ids)):
        begun = tokenizer.decode(ids[:end]).split()
        if begun and len(begun) == len(words) and len(begun[-1]) >= letters and words[-1].isalpha():
            return ids[:end]
    return ids
