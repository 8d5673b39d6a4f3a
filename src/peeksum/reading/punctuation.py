"""How lines begin and end, which is most of what unmarked text says about its structure."""

import re

_CLOSERS = "\"'”’»)]*_」』） \t"
_STOPS = tuple(".!?…。！？؟।۔։።")
_FUNCTION_WORDS = frozenset(
    "a an the of to in on at by for from with and or but nor as that which than is are was were be into".split()  # noqa: SIM905
)

BULLET = re.compile(r"(?:[-*+–•◦▪▫■□●○‣⁃·➢►✓\uf020-\uf0ff]\s+|[•◦▪●\uf020-\uf0ff])(?=\S)")
NUMBERING = re.compile(r"(?:\d{1,3}[.)]|\(\d{1,3}\)|\(?[a-z]\)|\([ivx]{1,4}\))\s+(?=\S)")


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith(_STOPS)


def dangles(text: str) -> bool:
    """Whether `text` ends in a way that no sentence or title does."""
    return text.endswith((",", "-")) or text.rpartition(" ")[2] in _FUNCTION_WORDS


def starts_lower(text: str) -> bool:
    """True of "and", but not of "mRNA" or "p53", which may open a sentence."""
    return text[:1].islower() and text[:20].partition(" ")[0].islower() and not text[1:2].isdigit()


def is_running_prose(text: str) -> bool:
    """Whether `text` reads as sentences, and not as a title, a name or a citation."""
    words = text[:600].split()
    if len(words) < 5:
        return len(text) > 20 and not text.isascii() and ends_sentence(text)  # a script without spaces
    plain = sum(word[0].isalpha() and not word[0].isupper() for word in words)
    return plain * 2 >= len(words) and (len(words) > 25 or ends_sentence(text) or text.endswith(":"))
