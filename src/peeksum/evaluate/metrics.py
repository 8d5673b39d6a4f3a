"""ROUGE, as rouge-score computes it, and measures of a summary's wording."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.metadata import version

import regex
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer

from peeksum.language.sentences import sentence_spans

ROUGE = ("rouge1", "rouge2", "rougeL", "rougeLsum")

# These scripts put no spaces between words, so each character is a token.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(rf"(?V1){_UNSPACED}|[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+")
# Greek symbols and accented names in English stay well below this, and so keep the published way of scoring.
_FOREIGN_LETTERS = 0.1
_STEMMING = DefaultTokenizer(use_stemmer=True)


def words(text: str) -> list[str]:
    """Case-folded words of any script."""
    return _WORD.findall(text.casefold())


@lru_cache(maxsize=100_000)
def _stems(word: str) -> tuple[str, ...]:
    return tuple(_STEMMING.tokenize(word))


class _Tokenizer:
    """rouge-score's own tokens, stemmed once per word. With `unicode`, also the words that it would drop."""

    def __init__(self, unicode: bool) -> None:
        self._unicode = unicode

    def tokenize(self, text: str) -> list[str]:
        if self._unicode:
            return [token for word in words(text) for token in (_stems(word) if word.isascii() else (word,))]
        return [token for word in text.split() for token in _stems(word)]


def tokenizer_for(references: Iterable[str]) -> str:
    """`default` or `unicode`. Only the references decide, so that every strategy is scored alike."""
    letters = [character for text in references for character in text if character.isalpha()]
    return "unicode" if sum(not letter.isascii() for letter in letters) > _FOREIGN_LETTERS * len(letters) else "default"


def _best(kinds: Sequence[str], summary: str, references: Sequence[str]) -> dict[str, float]:
    scorer = RougeScorer(kinds, tokenizer=_Tokenizer(tokenizer_for(references) == "unicode"))
    return {kind: 100.0 * score.fmeasure for kind, score in scorer.score_multi(references, summary).items()}


def rouge1(summary: str, references: Sequence[str]) -> float:
    """ROUGE-1 F1 x 100, stemmed, against the best reference."""
    return _best(["rouge1"], summary, references)["rouge1"]


def rouge(summary: str, sentences: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """Each F1 x 100 against the reference that is best for it. References have a sentence per line."""
    return _best(ROUGE[:-1], summary, references) | _best(ROUGE[-1:], "\n".join(sentences), references)


def sentence_per_line(text: str) -> str:
    """The form that ROUGE-Lsum needs. A line break that is already there is kept."""
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(line[start:end] for line in lines for start, end in sentence_spans(line))


def signature(tokenizers: Iterable[str]) -> str:
    """Everything on which a ROUGE figure depends, besides the texts."""
    return f"{_libraries()}|f1|stem:porter|tok:{'+'.join(sorted(set(tokenizers)))}|refs:best|failed:0"


@cache
def _libraries() -> str:
    return "|".join(f"{name}:{version(name)}" for name in ("rouge-score", "nltk", "sentencex"))


def _ngrams(tokens: Sequence[str], n: int) -> list[tuple[str, ...]]:
    return list(zip(*(tokens[offset:] for offset in range(n)), strict=False))


def novel_share(summary: Sequence[str], document: Sequence[str], n: int) -> float:
    """The share of the summary's n-grams that the document lacks."""
    written, known = _ngrams(summary, n), set(_ngrams(document, n))
    return sum(gram not in known for gram in written) / max(len(written), 1)


def repeated_share(summary: Sequence[str], n: int) -> float:
    """The share of the summary's n-grams that it has already used."""
    written = _ngrams(summary, n)
    return (len(written) - len(set(written))) / max(len(written), 1)
