"""How well its evidence supports a sentence: an entailment model's opinion, weighed with the words that they share."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from peeksum.models.cross_encoder import CrossEncoder
from peeksum.selection.terms import Floats
from peeksum.summarize.checks.evidence import premise
from peeksum.summarize.checks.protocol import Claim, Context, Verdict

SUPPORTED = 0.5
# A chat model paraphrases as people do, and a quarter of people's own sentences score under `SUPPORTED`.
_OF_A_PARAPHRASE = 0.35
UNSUPPORTED = "does not follow from the source"
# One for each column of `features`, with and without a model. `python benchmarks/support.py` fits them.
WEIGHTS = (-2.3, -2.04, 3.6, 1.42, -0.22, 0.23, 0.02, -0.28)
WEIGHTS_OF_WORDS = (-1.08, -1.69, 3.99, 2.0, -0.19)


def check(claims: Sequence[Claim], context: Context) -> list[Verdict]:
    """Without a model, a sentence gets its score and passes: words alone cannot tell a paraphrase from an invention."""
    least = _OF_A_PARAPHRASE if context.profile.composes else SUPPORTED
    return [
        Verdict(f"{UNSUPPORTED} ({score:.2f})" if context.entailment and score < least else None, support=score)
        for score in scores(claims, context)
    ]


def scores(claims: Sequence[Claim], context: Context) -> list[float]:
    """From 0 to 1."""
    weights = WEIGHTS if context.entailment else WEIGHTS_OF_WORDS
    return [1 / (1 + math.exp(-odds)) for odds in features(claims, context.entailment) @ weights] if claims else []


def features(claims: Sequence[Claim], encoder: CrossEncoder | None) -> Floats:
    """A row for each claim. A broken run of words is a bad sign in a copied sentence, and none in a rewritten one."""
    copied, unbroken, known, unknown = np.array([_shared_words(claim) for claim in claims]).T
    columns = [np.ones(len(claims)), copied, copied * unbroken**3, known, unknown]
    if encoder:
        pairs = [(text, claim.text) for claim in claims for text in _premises(claim)]
        distinct = list(dict.fromkeys(pairs))
        logits = dict(zip(distinct, encoder.logits(distinct), strict=True))
        follows, denied = (
            _odds(np.array([logits[pair] for pair in pairs]), encoder.labels, label).reshape(len(claims), -1)
            for label in ("entail", "contradict")
        )
        columns += [copied * follows.mean(axis=1), follows.max(axis=1), denied.min(axis=1)]
    return np.column_stack(columns)


def _premises(claim: Claim) -> list[str]:
    """The closest sentence, the closest two, and all that it rests on. A small model is easily distracted."""
    return [premise([claim.evidence.sentences[at] for at in sorted(claim.grounds[:count])]) for count in (1, 2, None)]


def _odds(logits: Floats, labels: Sequence[str], label: str) -> Floats:
    """The log odds of a label. A model with two labels has none for contradiction, which is then the other one."""
    own = np.array([name.startswith(label) for name in labels])
    if not own.any():
        return -_odds(logits, labels, "entail") / 2 - 3
    return np.clip(np.logaddexp.reduce(logits[:, own], axis=1) - np.logaddexp.reduce(logits[:, ~own], axis=1), -8, 8)


def _shared_words(claim: Claim) -> tuple[float, float, float, int]:
    """How much of it is copied; its share of the source's word triples and rare words; and its new words."""
    index = claim.evidence.index
    stems = claim.evidence.context.language.stems(claim.text)
    weights = {stem: index.weight(stem) for stem in stems}
    pairs = {pair for at in claim.grounds for pair in pairwise(index.stems[at])}
    paired = sum(pair in pairs for pair in pairwise(stems)) / max(len(stems) - 1, 1)
    triples = list(zip(stems, stems[1:], stems[2:], strict=False))
    return (
        min(max((paired - 0.45) / 0.35, 0), 1),
        sum(triple in index.triples for triple in triples) / len(triples) if triples else paired,
        sum(weight for stem, weight in weights.items() if index.has(stem)) / (sum(weights.values()) or 1),
        min(4, sum(not index.has(stem) for stem, weight in weights.items() if weight)),
    )
