"""What an English question asks for beyond its topic, and how a sentence shows that it has that.

Nobody in a meeting says "this is a decision", so a question about decisions is not matched by its own words.
"""

import re
from dataclasses import dataclass

from peeksum.language.signals import FINDING, STATE_OF_AFFAIRS


@dataclass(frozen=True)
class Cue:
    """A kind of sentence. A query in which `asked` is found wants those in which `shown` is."""

    asked: re.Pattern[str]
    shown: re.Pattern[str]
    is_subject: bool = True  # a query may ask for this and nothing else. If not, it is only the answer's form
    unless: re.Pattern[str] | None = None  # marks a sentence that has the words, and is not of the kind

    def is_shown_by(self, sentence: str) -> bool:
        return bool(self.shown.search(sentence)) and not (self.unless and self.unless.search(sentence))


def _cue(asked: str, shown: str, *, is_subject: bool = True, unless: str | None = None) -> Cue:
    excluded = re.compile(unless, re.IGNORECASE) if unless else None
    return Cue(re.compile(rf"\b(?:{asked})\b", re.IGNORECASE), re.compile(shown, re.IGNORECASE), is_subject, excluded)


MONEY = r"[$€£¥]\s?\.?\d|\d\s?(?:cents|pence|dollars|euros?|pounds|yen)\b|\b(?:USD|EUR|GBP|CHF) ?\d|\beuros?\b"
_NUMBER = (
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty|sixty"
    r"|seventy|eighty|ninety|hundreds?|thousands?|millions?|billions?|dozens?|half|third|handful|twice|none)\b"
)
_DATE = (
    r"\b(?:1\d\d\d|20\d\d)s?\b|\d(?:st|nd|rd|th)\b|\d:\d\d|\b(?:january|february|march|april|(?-i:May)|june|july|august"
    r"|september|october|november|december|(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|century"
    r"|days?|weeks?|months?|years?|hours?|minutes)\b"
)
_AHEAD = (
    r"\b(?:guidance|guiding|outlook|forecast(?:s|ing)?|(?<!than )(?<!as )(?:expect|anticipat)(?:e|es|s|ing)?"
    r"|(?:is|are|now|still) (?:expected|anticipated|projected|forecasted)|we(?:['’]re| are)? (?:now )?project(?:ing)?"
    r"|on track to|next (?:year|quarter))\b"
)
_REPORTED = (
    r"\b(?:was|were|rose|grew|fell|increased?|decreased?|declined?|improved|reduced|reached|total(?:l)?ed|reported"
    r"|delivered|generated|achieved|posted|recorded|earned|came in|up|down|compared|record|found|find(?:ings?)?"
    r"|show(?:s|ed)?|results?|revealed|indicates?|suggests?|demonstrated?|conclu\w+|exceeded|totaling)\b|\bof [$€£]"
)
_WILL = r"(?:['’]ll| will| shall| (?:am|is|are) going to|['’](?:m|s|re) go(?:ing to|nna))"
_CHAIRING = (
    r"\b(?:go|going|move|moving|come|turn) (?:on|back|next|now|straight|through|over|ahead|to (?:the )?(?:next|last"
    r"|item|questions?|hono\w+|(?-i:[A-Z][a-z])))|\b(?:have|take) a (?:\w+ )?(?:look|break|presentation)"
    r"|\b(?:agenda|slides?|presentations|supplementary)\b"
)
_SUPPOSED = r"^\W*(?:\w+,? ){0,2}(?:if|what if|maybe|perhaps|whether|unless|suppose)\b|\bif we\b|\bhopefully\b"
_UNSETTLED = (
    r"\b(?:to|can|could|should|may|might|must|will|['’]ll|let['’]s) (?:\w+ )?(?:be (?:decided|agreed|approved|resolved)"
    r"|(?:make|take|reach|come to) (?:\w+ ){0,2}(?:decisions?|consensus))\b"
    r"|(?:\bnot|n['’]t) (?:\w+ ){0,2}(?:decided|agreed)|won['’]t (?:see|know)\b"
    r"|(?:will|['’]ll|gonna|going to) (?:\w+ )?(?:have (?:to|something|more|\w+ed)|make sure|keep (?:an eye|\w+ing))\b"
)

ENGLISH_CUES = (
    _cue(
        r"decide[sd]?|decisions?|agreed|settled|resolved|resolutions",
        rf"\b(?:decided|(?:the|our|my|final) decision (?:is|was|has been)"
        rf"|(?:made|took|taken|reached) (?:a|the) decision"
        rf"|decision(?=:)|agreed|in agreement|we (?:all )?agree|settled|resolve(?:d|s? to)|approved|adopted"
        rf"|carried(?! out| on)"
        rf"|rejected|voted|consensus|unanimous\w*|ruled (?:\w+ )?out|signed off|so ordered|stick(?:ing)? with"
        rf"|let['’]s (?:just )?(?:go (?:for|with)|stick|keep|make|use|drop|have|do|stay|leave|put|work on)"
        rf"|we{_WILL} (?:\w+ )?(?:go|stick|keep|use|have|make|drop|stay|leave|put|be using|move|not"
        rf"|omit|skip|scrap|remove|include|add|adopt|switch|replace|cancel)|let['’]s do (?:that|it)"
        rf"|we (?:go|are going|went) (?:for|with)|we['’]re (?:going (?:for|with)|not going|not gonna|using|keeping"
        rf"|dropping)|we won['’]t|we(?:['’]ve| have)? chose\w*|^so,? (?:no|we have|we want|we need))\b",
        unless=rf"\?\W*$|{_CHAIRING}|{_SUPPOSED}|{_UNSETTLED}",
    ),
    _cue(
        r"who (?:will|is to|is going to|should|has to|must) do what(?:,? and)?(?: by when)?|action (?:items?|points?)"
        r"|^actions|next steps|to-?dos?|follow-?ups|tasks",
        rf"\b(?:(?:I|you|he|she|we|(?-i:[A-Z][a-z]+)(?<!That)(?<!This)(?<!There)(?<!It)|designer|marketing|manager)"
        rf"(?:{_WILL}| can| needs? to| ha(?:s|ve) to| (?:is|are) to| agreed to)|(?:can|could|will|would) you|please"
        rf"|I(?:['’]d like| would like| want| need) (?:\w+ ){{1,2}}to)"
        rf" (?:(?!an? |the |continue )\w+ ){{0,2}}?(?:send|write|e-?mail|prepare|draft|check|look (?:in|at|up)\w*"
        rf"|(?:find|figure|work) out|follow up"
        rf"|work(?:ing)? (?:on|together)|circulate|share|update|contact|ask|call|talk to|get back|report|provide|set up"
        rf"|schedule|book|order|fix|finish|review"
        rf"|arrange|organi[sz]e|bring|take (?:care|on|that)|handle|put together|post|run"
        rf"|test|do (?:that|it|the))\b|\baction (?:items?|points?)\b|\bnext steps?\b|\bresponsible for\b|\bassigned\b"
        rf"|\b(?:by|before) (?:the )?(?:(?:mon|tues|wednes|thurs|fri)day|tomorrow|next (?:week|meeting)|end of)\b",
        unless=rf"{_CHAIRING}|\b(?:can|could|may|have to) (?:I )?(?:just )?ask\b|\btalk(?:ing)? to you\b",
    ),
    _cue(
        r"open (?:questions?|issues?|points?)|(?:left|remains?|still) (?:open|undecided|unclear)|unresolved|undecided",
        r"\b(?:not (?:yet )?(?:sure|clear|decided|known)|(?:do not|don['’]t) (?:yet )?know (?:yet|if|whether|how|what)"
        r"|unclear|unresolved|undecided|open (?:question|issue|point)|the question is|remains? to be|yet to"
        r"|(?:still|we) (?:have|need) to (?:decide|find|figure|work out|think|see)|(?:have|has)n['’]t (?:yet )?decided"
        r"|come back to|postpone\w*|defer\w*|to be (?:decided|determined|confirmed))\b",
    ),
    _cue(r"outlook|guidance|forecasts?", _AHEAD),
    _cue(r"(?:reported )?results|findings|conclusions?|takeaways", rf"^(?!.*{_AHEAD}).*(?:{_REPORTED})"),
    _cue(r"recommendations?", r"\b(?:recommend\w*|should|ought to|advis\w+|urges?|propos\w+|suggests?)\b"),
    _cue(
        r"what (?:has |have )?(?:happened|changed)",
        rf"{FINDING.pattern}|{STATE_OF_AFFAIRS.pattern}|\b(?:has|have) (?:\w+ )?\w+ed\b|{_DATE}",
        is_subject=False,
    ),
    _cue(r"^(?:by |since |until )?when|(?:what|which) (?:year|date|day|month|century|decade)", _DATE, is_subject=False),
    _cue(
        r"how (?:many|much|long|old|far|large|big|fast|often|high)|(?:what|which) percent\w*", _NUMBER, is_subject=False
    ),
    _cue(
        r"revenues?|earnings|income|profits?|dividends?|buybacks?|repurchases?|costs?|prices?|budget",
        MONEY,
        is_subject=False,
    ),
)
DECISION = ENGLISH_CUES[0]
SETTLED = re.compile(  # a decision in so many words
    r"\b(?:decided|agreed|resolve(?:d|s? to)|approved|adopted|settled on|chose"
    r"|decision (?:was|is|has been) (?:made|to))\b"
)
