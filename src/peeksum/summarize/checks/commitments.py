"""The check that a sentence about a meeting keeps to who said what, and to what was settled."""

import re

from peeksum.language.cues import DECISION
from peeksum.selection.prose import Sentence
from peeksum.summarize.checks.protocol import Claim, Context

_SETTLED = re.compile(
    r"\b(?:decided|agreed|resolved|approved|adopted|settled on|chose|decision (?:was|is) (?:made|to))\b"
)
_ASSENT = re.compile(r"^(?:Agreed|I agree|Yes|Sure|Fine|Done|Sounds good|Good idea|That['’]s (?:fine|good|right))\b")
_TAKING_ON = re.compile(rf"{_ASSENT.pattern}|Okay|Will do|I(?:['’]ll| will| can) (?:do|take|handle) (?:that|it|this)")
_OWNER = re.compile(r"(?:The )?(?!The )((?:[A-Z]\w+ ){0,3}[A-Z]\w+) (?:will|is to|agreed to) ")
_COLLECTIVE = re.compile(r"I|We|You|He|She|It|They|Th(?:is|at|ese|ere)|(?:Some|Every)(?:one|body)|Committee|Members")
_DUE = re.compile(r"\b(?:by|before|within) (?:\w+ ){0,4}?(tomorrow|day|week|month|quarter|year|meeting)\b")
_ATTENDING = re.compile(r"\b(?:attend(?:ed|ees|ing|ance)|participants|(?:were|was) present)\b", re.IGNORECASE)
_REACH = 3  # sentences on each side of the evidence, in which a name or an agreement may stand


def fault(claim: Claim, context: Context) -> str | None:
    sentences = claim.evidence.sentences
    speakers = {one.speaker for one in sentences if one.speaker}
    if not (context.profile.composes and speakers):
        return None
    named = re.compile("|".join(map(re.escape, sorted(speakers, key=len, reverse=True))))
    grounds = claim.evidence.index.find(
        named.sub("", claim.text)
    )  # that someone spoke is no evidence of what they said
    near = [one for at, one in enumerate(sentences) if any(abs(at - ground) <= _REACH for ground in grounds)]
    for speaker in sorted(speakers):
        if _names(claim.text, speaker) and not any(_involves(one, speaker) for one in near):
            return f"credits {speaker}, who has no part in it"
    if context.language.code != "en":
        return None
    if grounds and (owner := re.match(rf"(?:The )?({named.pattern}) (?:will|is to|agreed to) ", claim.text)):
        task, *reply = sentences[grounds[0] : grounds[0] + 2]
        accepts = any(one.speaker == owner[1] and _TAKING_ON.match(one.body) for one in reply)
        if not (accepts or _involves(task, owner[1]) or re.search(r"\byou\b", task.body, re.IGNORECASE)):
            return f"gives {owner[1]} a task that another spoke of"
    elif (owner := _OWNER.match(claim.text)) and not _COLLECTIVE.fullmatch(owner[1]):
        at = claim.evidence.index.find(claim.text[owner.end() :])[0]
        said = sentences[max(at - 1, 0) : at + 1]
        if not any(_names(f"{one.speaker} {one.body}".lower(), owner[1].split()[-1].lower()) for one in said):
            return f"gives {owner[1]} a task that names no such owner"
    if (due := _DUE.search(claim.text)) and not any(due[1] in one.body.lower() for one in near):
        return f"sets a time, “{due[0]}”, that nobody gave"
    if _ATTENDING.search(claim.text) and not _ATTENDING.search(claim.evidence.text):
        names = set(re.findall(r"(?<=[\w,] )[A-Z][a-z]+", claim.text)) - set(" ".join(speakers).split())
        if names:
            return f"has {min(names)} attending, who is only mentioned"
    is_settled = any(DECISION.shown.search(one.body) or _ASSENT.match(one.body) for one in near)
    return "gives a proposal as a decision" if _SETTLED.search(claim.text) and not is_settled else None


def _involves(sentence: Sentence, speaker: str) -> bool:
    return sentence.speaker == speaker or any(
        _names(sentence.body.title(), one) for one in (speaker.title(), speaker.split()[0].title())
    )


def _names(text: str, speaker: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(speaker)}(?!\w)", text))
