"""Words, in any script."""

import re

IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
IDEOGRAPH = re.compile(f"[{IDEOGRAPHS}]")
WORD = re.compile(rf"[{IDEOGRAPHS}]|[^\W_{IDEOGRAPHS}]+")


def count_words(text: str) -> int:
    """Words between spaces. In scripts that have no spaces, two characters make a word."""
    return len(text.split()) + (0 if text.isascii() else len(IDEOGRAPH.findall(text)) // 2)


def capitalized(text: str) -> str:
    """`text` with a capital, unless it opens with a term such as mRNA or p53."""
    return text[0].upper() + text[1:] if re.match(r"[^\W\d]+(?!\w)", text) and text.split()[0].islower() else text
