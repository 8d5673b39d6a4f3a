"""The check that no banned phrase got through, whole or in disguise."""

from collections.abc import Sequence

from peeksum.selection.prose import attributed
from peeksum.summarize.checks.bans import disguises
from peeksum.summarize.checks.protocol import Claim, Context, Verdict


def check(claims: Sequence[Claim], context: Context) -> list[Verdict]:
    return [_verdict(claim, context) if context.bans else Verdict() for claim in claims]


def _verdict(claim: Claim, context: Context) -> Verdict:
    bans = context.bans
    steered = bans.offences(claim.evidence.text) + bans.always_steered
    offences = bans.offences(claim.written) or (steered and disguises(claim.written, steered, context.document_words))
    is_banned = offences or bans.find(attributed(claim.text, claim.source.speaker))
    return Verdict("banned" if is_banned else None, tuple(offences))
