"""Words, in any script."""

import re

IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
IDEOGRAPH = re.compile(f"[{IDEOGRAPHS}]")
WORD = re.compile(rf"[{IDEOGRAPHS}]|[^\W_{IDEOGRAPHS}]+")
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")


def count_words(text: str) -> int:
    """Words between spaces. Where there are none, two ideographs make a word, as do five letters of Thai."""
    words = len(text.split())
    if text.isascii():
        return words
    return words + len(IDEOGRAPH.findall(text)) // 2 + sum(len(run[1:]) // 5 for run in _UNSPACED_RUN.findall(text))


def capitalized(text: str) -> str:
    """`text` with a capital, unless it opens with a term such as mRNA or p53."""
    return text[0].upper() + text[1:] if re.match(r"[^\W\d]+(?!\w)", text) and text.split()[0].islower() else text
