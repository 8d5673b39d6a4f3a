"""The checks that a sentence keeps to its passage's names, numbers, words and speakers."""

import re

from peeksum.summarize.checks.protocol import Claim, Context

# The least share of a sentence's content words that its passage must have. Set from people's summaries, which
# paraphrase as PEGASUS does: see benchmarks/support.py.
LEAST_OVERLAP = 0.3
_LEAST_OVERLAP_OF_A_COPY = 0.8  # for a model that copies, new words are a sign of invention
_SPELT_OUT = re.compile(r"([^\W\d]+)[ -]([^\W\d]{3,}?)s? \(([A-Z]{2,6})s?\)")


def inventions(claim: Claim, context: Context) -> str | None:
    source = claim.evidence.words
    missing = source.unsupported(claim.text) or [
        word for word in source.misspelt(claim.text) if word not in context.document_words
    ]
    missing = missing or [match[0] for match in _SPELT_OUT.finditer(claim.text) if _is_guessed(match, context)]
    return f"not in the source ({', '.join(missing)})" if missing else None


def _is_guessed(spelt_out: re.Match[str], context: Context) -> bool:
    """Whether words that end as an abbreviation does, and stand before it, are nowhere in the document."""
    one, other, letters = spelt_out.groups()
    together = rf"{one}\W*{other}"
    return other[0].upper() == letters[-1] and not re.search(together, context.document, re.IGNORECASE)


def thin_overlap(claim: Claim, context: Context) -> str | None:
    least = _LEAST_OVERLAP_OF_A_COPY if context.profile.copies else LEAST_OVERLAP
    return "too little of it is in the source" if claim.evidence.words.overlap(claim.text) < least else None


def mixed_speakers(claim: Claim, context: Context) -> str | None:
    """A sentence that is printed after one speaker's name must hold that speaker's words alone."""
    if context.profile.composes:
        return None
    own = [sentence.body for sentence in claim.evidence.sentences if sentence.speaker == claim.source.speaker]
    if len(own) == len(claim.evidence.sentences):
        return None
    written, read, said = map(context.language.content_stems, (claim.written, claim.evidence.text, " ".join(own)))
    return "mixes two speakers' words" if len(written & read - said) > 1 else None
