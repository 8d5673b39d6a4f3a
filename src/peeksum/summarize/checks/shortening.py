"""A model that copies shortens sentences, and now and then leaves out what made them true."""

import re
from difflib import SequenceMatcher

from peeksum.language import ENGLISH
from peeksum.summarize.checks.protocol import Claim, Context

_WORD = re.compile(r"\w+(?:['’]t)?")
_NEGATION = re.compile(r"not|no|never|neither|nor|cannot|without|\w+n['’]t")
_NO_NEGATION = re.compile(r"\b(?:not (?:only|just|surprisingly)|or not|no doubt|no\.? (?=\d)|^no,)")
_ABBREVIATION = re.compile(r"\b(?:[A-HJ-Z]|[A-Z][a-z]|Mrs|vs)\.$")
_CONDITION = re.compile(
    r"(?:If|Unless|Assuming|Provided|Without|Before|After|Until|When|Under|According to|In the absence of|Prior to) "
    r"|(?:In|By|From|Between|During|Since|As of) [^,]*(?:1[6-9]|20)\d\d"
)
# A news model credits a plain statement to someone: "..., study says."
_VERB = "(?:said|says?|adds|added)"
_SAID = re.compile(
    rf", (?:{_VERB}(?: [\w.'’-]+){{1,8}}|(?:[\w.'’-]+ ){{1,5}}{_VERB})(?=\.$)|^(?:He|She) {_VERB}:? (?:that )?"
)


def without_invented_speaker(text: str, passage: str) -> str:
    """`text` without a "he said" where nobody in the passage says anything."""
    return text if re.search(rf"\b{_VERB}\b", passage) else _SAID.sub("", text)


def with_opening(text: str, source: str) -> str:
    """`text` with the source sentence's opening "The", or its opening condition or time, if that was dropped."""
    if not text[:1].isalnum():
        return text
    start = r"\W+".join(map(re.escape, _WORD.findall(text)[:3]))
    found = re.search(rf"(?:^The |, (?:the )?)(?={start}\b)", source, re.IGNORECASE)
    if not found:
        return text
    opening = source[: found.end()]
    restored = opening + source[found.end()] + text[1:]
    if found.start() == 0:
        return restored
    is_lost = _CONDITION.match(opening) and ENGLISH.content_stems(opening) - ENGLISH.content_stems(text)
    return restored if is_lost and not ENGLISH.needs_previous_sentence(restored) else text


def fault(claim: Claim, context: Context) -> str | None:
    return distortion(claim.text, claim.source.body)


def distortion(text: str, source: str) -> str | None:
    """How `text` misstates the source sentence that it was cut from, if it does."""
    ending = " ".join(text.split()[-2:])
    goes_on = r" \S" if _ABBREVIATION.search(ending) else r" [a-z\d(]"
    if ending.endswith(".") and re.search(re.escape(ending) + goes_on, source):
        return "cut off at an abbreviation"
    return "leaves out a negation" if _drops_negation(text, source) else None


def _drops_negation(text: str, source: str) -> bool:
    """Whether a "not" is gone from just before words that were kept."""
    before, after = (_WORD.findall(_NO_NEGATION.sub("", one.lower())) for one in (source, text))
    negations = [at for at, word in enumerate(before) if _NEGATION.fullmatch(word)]
    if sum(bool(_NEGATION.fullmatch(word)) for word in after) >= len(negations):
        return False
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    kept = {at for start, _, size in blocks if size > 1 for at in range(start, start + size)}
    return any(at not in kept and kept & {at + 1, at + 2} for at in negations)
