"""The check that a shortened sentence still says what its source did: no splice, and nothing lost that limits it."""

import re

from peeksum.language.signals import FIGURE
from peeksum.summarize.checks.alignment import Alignment, Gap
from peeksum.summarize.checks.protocol import Claim, Context

_SAYING = (
    r"said|says?|told|claim(?:s|ed)?|argue[sd]?|allege[sd]?|believe[sd]?|contend(?:s|ed)?|assert(?:s|ed)?|insist\w+"
)
_EXCEPTION = re.compile(
    r"\b(?:except|excluding|excludes?|other than|apart from|but not|not including|aside from|net of)\b"
)
_CONDITION = re.compile(
    r"\b(?:unless|(?<!even )(?<!as )if|provided that|as long as|only (?:when|after|where)|subject to|assuming)\b"
)
_HEDGE = re.compile(
    r"\b(?:may(?! \d)|might|could|reportedly|allegedly|possibly|perhaps|probably|likely|unlikely|potentially|apparently"
    r"|(?:appears?|seems?|expected|estimated|thought|plans?|planned|proposed|hopes?|aims?|intends?) to)\b"
)
_BOUND = re.compile(
    r"\b(?:up to|at (?:least|most)|(?:more|less|fewer) than|as (?:many|much) as|nearly|almost|over|under)$"
)
_FRAME = re.compile(
    rf"\b(?:{_SAYING}|suggest\w*|hypothesi[sz]\w+|propose[sd]?|predict\w*|estimate[sd]?|assume[sd]?|fear\w*|den(?:y|ies|ied)"
    r"|doubt\w*|possible|unclear|whether|according to|thinks?|thought|expects?|hopes?|worr\w+|concern\w*)\b"
)
_ATTRIBUTION = re.compile(rf"\b(?:{_SAYING}|according to)\b")
_PART = re.compile(r"\b(?:segments?|divisions?|regions?|units?|subsidiar\w+|subgroups?|mice|rats|vitro|among)\b")
_OPENING_SCOPE = re.compile(
    r"(?:in|for|among|within|at|across) "
    r"(?!(?:addition|fact|contrast|general|particular|example|instance|this|summary|total|turn|order)\b)"
)
_CLAUSE = re.compile(r"\b(?:that|but|while|whereas|although|because|when|after|is|was|are|were|has|have|had|will)\b")
_GOES_ON = re.compile(
    r"(?:is|are|was|were|has|have|had|will|would|can|could|may|might"
    r"|\w{3,}ed(?! (?:by|in|to|on|with|from|for|as|at|under|during|through|between|using)\b)) "
)
_DENIAL = re.compile(r"\b(?:is|was|['’]s) (?:\w+ )?(?:incorrect|wrong|false|untrue|not (?:true|correct|so|the case))\b")
_PRONOUNS = frozenset({"he", "she", "it", "they", "his", "her", "its", "their", "we", "our", "this", "these", "i"})


def fault(claim: Claim, context: Context) -> str | None:
    """Only a model that copies is held to this: in a paraphrase, what seems lost may be there in other words."""
    return distortion(claim, strict=True) if context.profile.copies else None


def distortion(claim: Claim, *, strict: bool) -> str | None:
    """How a sentence that was cut from its source misstates it. Unless `strict`, only what is nearly sure counts."""
    alignment = claim.alignment
    if strict and (reason := _splice(alignment)):
        return reason
    if alignment.language.code != "en" or not alignment.is_shortening:
        return None
    written = " ".join(alignment.written)
    return next(filter(None, (_loss(gap, written, strict) for gap in alignment.gaps)), None)


def _splice(alignment: Alignment) -> str | None:
    for gap in alignment.gaps:
        added = alignment.content(alignment.language.stem_words(gap.added.split()))
        dropped = alignment.content(alignment.language.stem_words(gap.dropped.split()))
        names_a_pronoun = not gap.before and not dropped and _PRONOUNS & set(gap.dropped.split())
        if len(added) > 1 and not names_a_pronoun:
            return "spliced from two sentences"
        if added and dropped and gap.before and gap.after:
            return f"has “{gap.added}” for “{gap.dropped}”"
        if _ATTRIBUTION.search(gap.added) and not _ATTRIBUTION.search(" ".join(alignment.source)):
            return "gives a speaker that the source does not"
    return None


def _loss(gap: Gap, written: str, strict: bool) -> str | None:
    """What the dropped words said of the ones that were kept. An aside or a further clause has its own limits."""
    dropped = gap.dropped
    if gap.before:
        dropped = re.split(r"(?:^| )(?:[;:]|, (?:and|but|which|who|while|with|so)|which|who) ", dropped + " ")[
            0
        ].strip()
    near = dropped if not gap.before or len(dropped.split()) < 4 else ""

    def lost(pattern: re.Pattern[str], text: str) -> bool:
        return bool(pattern.search(text)) and not pattern.search(written)

    is_frame = not gap.before and bool(re.search(r"(?:that|whether|according to .*|, )$|^according to", dropped))
    if not gap.after and _DENIAL.search(gap.dropped) and not _DENIAL.search(written):
        return "leaves out a denial"
    if lost(_EXCEPTION, dropped):
        return "leaves out an exception"
    if lost(_CONDITION, dropped):
        return "leaves out a condition"
    if gap.after and lost(_HEDGE, " ".join(near.split()[-3:])):
        return "leaves out a hedge"
    if gap.after[:1].isdigit() and _BOUND.search(dropped) and not gap.added:
        return "gives a limit as a figure"
    has_figure = bool(re.search(r"\d", written))
    if has_figure and lost(_PART, dropped) and (not gap.before or len(dropped.split()) < 8):
        return "leaves out its scope"
    if not strict:
        return None
    if (is_frame and lost(_FRAME, dropped)) or (not gap.after and re.match(", according to", dropped)):
        return "leaves out who says so, or how surely"
    if has_figure and not gap.before and _OPENING_SCOPE.match(dropped):
        return "leaves out its scope"
    if not gap.before and lost(FIGURE, dropped):
        return "leaves out the figure that the sentence is about"
    if gap.before and not gap.after and _GOES_ON.match(gap.dropped):
        return "stops before its verb"
    is_aside = gap.dropped[:1] in ",(—–" or gap.dropped.startswith(("and ", "or ", "which ", "who "))
    if gap.before and gap.after and not is_aside and len(gap.dropped.split()) > 3 and _CLAUSE.search(gap.dropped):
        return "joins parts of two clauses"
    return None
