"""The check that a sentence about a meeting keeps to who said what, and to what was settled."""

import re
from dataclasses import replace

from peeksum.language.cues import DECISION, SETTLED
from peeksum.selection.prose import Sentence
from peeksum.summarize.checks.protocol import Claim, Context

_ASSENT = re.compile(r"^(?:Agreed|I agree|Yes|Sure|Fine|Done|Sounds good|Good idea|That['’]s (?:fine|good|right))\b")
_TAKING_ON = re.compile(rf"{_ASSENT.pattern}|Okay|Will do|I(?:['’]ll| will| can) (?:do|take|handle) (?:that|it|this)")
_OWNER = re.compile(r"(?:The )?(?!The )((?:[A-Z]\w* ){0,3}[A-Z]\w*)(?: (?:will|is to|agreed to)|:) ")
_COLLECTIVE = re.compile(r"I|We|You|He|She|It|They|Th(?:is|at|ese|ere)|(?:Some|Every)(?:one|body)|Committee|Members")
_DUE = re.compile(r"\b(?:by|before|within) (?:\w+ ){0,4}?(tomorrow|date|day|week|month|quarter|year|meeting)\b")
_ATTENDING = re.compile(
    r"\b(?:attend(?:ed|ees|ing|ance)|participants,? (?:were|includ\w+)|(?:were|was) present)\b", re.IGNORECASE
)
_UNDECIDED = re.compile(r"(?:\bnot|n['’]t) (?:\w+ ){0,2}(?:decided|agreed)\b|\bundecided\b")
_ALL_DECIDED = re.compile(r"^((?:The (?:group|team|meeting|committee)|They)(?: also)?) (?:decided|agreed) to ")
_REPORTS = re.compile(
    r"(?:They|He|She) (?:also )?(?:(?P<fixed>\w+ed|said|thought|felt|\w+[^s]s(?= that ))|"
    r"(?P<plural>say|think|feel|believe|suggest|propose|argue|note|mention|highlight|explain|emphasi[sz]e|want)) "
)
_ONLY_PROPOSED = "gives a proposal as a decision"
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
    if reason := _wrong_subject(claim, named):
        return reason
    if (due := _DUE.search(claim.text)) and not any(due[1] in one.body.lower() for one in near):
        return f"sets a time, “{due[0]}”, that nobody gave"
    if _ATTENDING.search(claim.text) and not _ATTENDING.search(claim.evidence.text):
        names = set(re.findall(r"(?<=[\w,] )[A-Z][a-z]+", claim.text)) - set(" ".join(speakers).split())
        if names:
            return f"has {min(names)} attending, who is only mentioned"
    is_open = any(_UNDECIDED.search(one.body) for one in near)
    if _UNDECIDED.search(claim.text) and not is_open and any(SETTLED.search(sentences[at].body) for at in grounds):
        return "gives a decision as open"
    is_settled = any(DECISION.is_shown_by(one.body) or _ASSENT.match(one.body) for one in near)
    return _ONLY_PROPOSED if SETTLED.search(claim.text) and not is_settled else None


def as_proposed(claim: Claim, context: Context) -> Claim:
    """The claim, as a proposal if that is all that the meeting's words show."""
    if not _ALL_DECIDED.match(claim.text) or fault(claim, context) != _ONLY_PROPOSED:
        return claim
    return replace(claim, text=_ALL_DECIDED.sub(r"\1 discussed a proposal to ", claim.text))


def with_speaker(claim: Claim, lost: str, context: Context) -> str:
    """The claim's text, with the speaker of the `lost` sentence before it for its pronoun, if the words are theirs."""
    sentences = claim.evidence.sentences
    if not (told := _REPORTS.match(claim.text)):
        return claim.text
    rest = claim.text[told.end() :]
    for speaker in filter(None, (sentences[at].speaker for at in claim.evidence.index.find(rest)[:2])):
        if subject := re.match(rf"(?:The )?{re.escape(speaker)}(?=['’]s | (?!and ))", lost, re.IGNORECASE):
            named = f"{subject[0]} {told['fixed'] or told['plural'] + 's'} {rest}"
            return claim.text if context.bans.find(named) else named
    return claim.text


def _wrong_subject(claim: Claim, speakers: re.Pattern[str]) -> str | None:
    """Why the person whom a sentence opens with did not say that, or was not given that task."""
    sentences, index = claim.evidence.sentences, claim.evidence.index
    if told := re.match(
        rf"(?:The )?({speakers.pattern})(?: [A-Z]\w+)? (?:also )?(?:said|(?!agreed)\w+ed) ", claim.text
    ):
        is_theirs = any(_involves(sentences[at], told[1]) for at in index.find(claim.text[told.end() :])[:2])
        return None if is_theirs else f"credits {told[1]} with what another said"
    owner = re.match(rf"(?:The )?({speakers.pattern})(?: (?:will|is to|agreed to)|:) ", claim.text)
    owner = owner or _OWNER.match(claim.text)
    if not owner or _COLLECTIVE.fullmatch(name := owner[1]):
        return None
    at = index.find(claim.text[owner.end() :])[0]
    before, task, reply = sentences[max(at - 1, 0)], sentences[at], sentences[min(at + 1, len(sentences) - 1)]
    if not speakers.fullmatch(name):
        is_named = _names(
            f"{before.speaker} {before.body} {task.speaker} {task.body}".lower(), name.split()[-1].lower()
        )
        return None if is_named else f"gives {name} a task that names no such owner"
    accepts = reply.speaker == name and _TAKING_ON.match(reply.body)
    others = [
        next((one.speaker for one in side if one.speaker != task.speaker), None)
        for side in (sentences[at::-1], sentences[at:])
    ]
    is_asked = re.search(r"\byou\b", task.body, re.IGNORECASE) and (name in others or _involves(before, name))
    return None if accepts or is_asked or _involves(task, name) else f"gives {name} a task that another spoke of"


def _involves(sentence: Sentence, speaker: str) -> bool:
    return sentence.speaker == speaker or any(
        _names(sentence.body.title(), one) for one in (speaker.title(), speaker.split()[0].title())
    )


def _names(text: str, speaker: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(speaker)}(?!\w)", text))
