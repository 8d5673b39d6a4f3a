"""The check that what a model wrote is a sentence, and not a fragment, a loop or boilerplate."""

from collections import Counter

from peeksum.language.words import WORD
from peeksum.summarize.checks.protocol import Claim, Context
from peeksum.summarize.writers.protocol import UNKNOWN


def fault(claim: Claim, context: Context) -> str | None:
    text, passage = claim.text, claim.evidence.text
    if UNKNOWN in text or not context.language.is_statement(text):
        return "not a whole sentence"
    if pattern := context.profile.boilerplate:
        written, read = ({phrase.lower() for phrase in pattern.findall(one)} for one in (text, passage))
        if written - read:
            return "a news site's tag line"
    return "a loop" if _loops(text) and _loops(text) - _loops(passage) else None


def _loops(text: str) -> set[tuple[str, ...]]:
    """Runs of words that follow themselves at once, or that come three times."""
    words = WORD.findall(text.lower())
    runs = Counter(zip(words, words[1:], words[2:], strict=False))
    echoes = {
        tuple(words[at : at + size])
        for size in range(1, 9)
        for at in range(len(words) - 2 * size + 1)
        if words[at] == words[at + size] and words[at : at + size] == words[at + size : at + 2 * size]
    }
    return echoes | {run for run, count in runs.items() if count > 2}
