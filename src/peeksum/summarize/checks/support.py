"""The checks that a sentence keeps to its passage's names, numbers, words and speakers."""

from peeksum.summarize.checks.protocol import Claim, Context

# The least share of a sentence's content words that its passage must have. Set from people's summaries, which
# paraphrase as PEGASUS does: see benchmarks/support.py.
LEAST_OVERLAP = 0.3
_LEAST_OVERLAP_OF_A_COPY = 0.8  # for a model that copies, new words are a sign of invention


def inventions(claim: Claim, context: Context) -> str | None:
    source = claim.evidence.words
    missing = source.unsupported(claim.text) or [
        word for word in source.misspelt(claim.text) if word not in context.document_words
    ]
    return f"not in the source ({', '.join(missing)})" if missing else None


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
