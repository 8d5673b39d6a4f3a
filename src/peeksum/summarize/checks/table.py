"""The checks, cheapest first. Each sees only the sentences that those before it passed."""

from collections.abc import Sequence
from typing import NamedTuple

from peeksum.summarize.checks import commitments, form, leaks, meaning, shortening, splices, support
from peeksum.summarize.checks.protocol import Check, Claim, Context, Verdict, one_by_one


class CheckRow(NamedTuple):
    check: Check
    of_support: bool = False  # `constraints.supported: false` turns it off


CHECKS = {
    "bans": CheckRow(leaks.check),
    "speakers": CheckRow(one_by_one(support.mixed_speakers)),
    "form": CheckRow(one_by_one(form.fault)),
    "names and numbers": CheckRow(one_by_one(support.inventions), of_support=True),
    "overlap": CheckRow(one_by_one(support.thin_overlap), of_support=True),
    "shortening": CheckRow(one_by_one(shortening.fault), of_support=True),
    "splices": CheckRow(one_by_one(splices.fault), of_support=True),
    "commitments": CheckRow(one_by_one(commitments.fault), of_support=True),
    "meaning": CheckRow(meaning.check, of_support=True),
}


def run_checks(claims: Sequence[Claim], context: Context, *, supported: bool) -> list[Verdict]:
    """A verdict on each claim."""
    verdicts = [Verdict()] * len(claims)
    for row in CHECKS.values():
        standing = [index for index, verdict in enumerate(verdicts) if not verdict.reason]
        if standing and (supported or not row.of_support):
            for index, verdict in zip(standing, row.check([claims[index] for index in standing], context), strict=True):
                verdicts[index] = verdict if verdict != Verdict() else verdicts[index]
    return verdicts
