"""The check that no banned phrase got through, whole or in disguise."""

from collections.abc import Sequence

from peeksum.selection.prose import attributed
from peeksum.summarize.checks.bans import MASK, disguises, fold
from peeksum.summarize.checks.protocol import Claim, Context, Verdict


def check(claims: Sequence[Claim], context: Context) -> list[Verdict]:
    return [_verdict(claim, context) if context.bans else Verdict() for claim in claims]


def _verdict(claim: Claim, context: Context) -> Verdict:
    bans = context.bans
    steered = bans.offences(claim.evidence.text) + bans.always_steered
    offences = bans.offences(claim.written) or (steered and disguises(claim.written, steered, context.document_words))
    if (
        not offences
        and bans.offences(claim.evidence.text)
        and (context.language.code == "en" or not context.profile.composes)
    ):
        # Turned away in the middle of a word, a model may finish it as one that does not exist.
        offences = [word for word in context.language.words(fold(claim.written)) if _is_unheard_of(word, context)]
    printed = claim.text if context.profile.composes else attributed(claim.text, claim.source.speaker)
    is_banned = offences or bans.find(printed) or MASK[1] in claim.text
    return Verdict("banned" if is_banned else None, tuple(offences))


def _is_unheard_of(word: str, context: Context) -> bool:
    if len(word) < 4 or not word.isalpha() or word in context.document_words:
        return False
    roots = {word, *context.language.stem_words([word]), *(word[:-cut] for cut in (1, 2, 3) if len(word) - cut > 3)}
    return not any(root in context.document_words or context.is_common(root) for root in roots)
