"""English, and what makes its sentences readable away from their document: no fillers, debris or loose pronouns."""

import re

from peeksum.language.abbreviations import ENGLISH_ABBREVIATIONS
from peeksum.language.cues import ENGLISH_CUES
from peeksum.language.language import CLOSERS, Language
from peeksum.language.signals import (
    BACK_CHANNEL,
    BASELINE,
    CAPTION,
    CHAIRING,
    FIGURE,
    FINDING,
    PROCEDURE,
    SIGNPOST,
    STATE_OF_AFFAIRS,
    VAGUE,
)
from peeksum.language.words import IDEOGRAPH, WORD, capitalized, count_words

_STOP_WORDS = """a about above after again all also am an and any are as at be because been before being below between
both but by can could d did do does doing don down during each few for from further had has have having he her here
hers him his how i if in into is it its just ll m may me might more most must my no nor not now of off on once only or
other our out over own re s said same says shall she should so some such t than that the their them then there these
they this those through to too under until up us ve very was we were what when where which while who whom why will with
would you your"""
_ASKING = """summarize summarise summary describe explain discuss discussion think thought say talk regarding concerning
tell give list mention happen happened many much didn doesn whose please main key overview document text author opinion
view comment remain questions anything something kind type done going"""
_CUT_OFF = re.compile(
    rf"(?:\.\s?\.\s?\.|…|\b(?:and|or|but|the|an|because|than|e\.g|i\.e|vs|Mrs?|Dr|Fig|et)\.)"
    rf"[{CLOSERS}]*$"
)
_CITATION = re.compile(
    r"""\s?\((?:see\s(?:also\s)?)?(?:(?:Supplementary|Additional|S\d+)\s)?
        (?:Fig(?:ure)?s?|Tables?|Appendix)\b[^()]{0,50}\)
    | \s?\((?:see\s|e\.g\.,?\s)?[A-Z][^()\d]{1,50}
        (?:et\ al\.,?|,)\s(?<!\d,\s)(?:19|20)\d\d[a-z]?(?:;[^()]{1,200})?\)
    """,
    re.VERBOSE,
)
_DEBRIS = re.compile(
    r"\b(?:Fig(?:ure)?s?\.?|Tables?|Listing|Appendix) [A-Z]?-?\d|\bIbid\b"
    r"|\b(?:the following|as follows|(?:shown|listed|described|discussed|see)"
    r" (?:above|below|in the (?:figure|table)))\b|\bS\d+[a-zA-Z]? (?i:Fig|Table|Text|File|Data|Appendix)"
    r"|\b(?:Text|Dataset) S\d"
    r"|\b[Ss]upp(?:lementary|lemental|orting) (?:[Mm]aterial|[Ii]nformation)|^(?:On|To) the (?:left|right) (?:is|are) "
    r"|\b(?:previous|preceding|next) (?:section|chapter)\b|\b(?:later|earlier) in this (?:section|chapter|report|paper)"
    r"|\b(?:discussed|described|covered|shown|see) (?:in )?(?:Section|Chapter) \d",
)
_FILLER = re.compile(
    r"""(?:,\s)?(?<![\w'’-])(?=[UuMmEeHhAaYyIlwsk])(?:
        (?:[Uu]h|[Mm]m)\s?-\s?(?:huh|hmm|oh) | [Uu]h+m? | [Uu]m+h? | [Ee]rm? | [Hh]m+ | (?<!\d\s)[Mm]m+ | [Ee]h | [Aa]h
      | (?<!do\s)(?<!Do\s)(?<!if\s)(?<!as\s)(?<!As\s)(?:[Yy]ou\sknow|I\smean)
        (?=,|\.|\s(?:I|it|we|you|they|like|uh|um)\b)
      | (?<=,\s)(?:like|well|sort\sof|kind\sof)(?=,) | yeah(?:\swell)?
    )(?![\w'’-]),?""",
    re.VERBOSE,
)
_WARM_UP = re.compile(
    r"^(?:(?:so|and|but|well(?! [a-z]+ed\b)|ok|okay|'kay|yeah|yep|yes|oh|right(?=,)|alright|all right|anyway|now(?=,)"
    r"|like(?=,)|I mean|you know)\b(?![-'’]| far| that | long| many| much)[,.]?\s+)+",
    re.IGNORECASE,
)
_STUTTER = re.compile(r"(?<![\w'’])([^\W\d][\w'’]*+(?:\s[^\W\d][\w'’]*+){0,3})(?:,?\s\1(?![\w]))+", re.IGNORECASE)
_FALSE_START = re.compile(r"(?<![\w'’.&-])([b-z]|th|wh|sh)\s(?=(?i:\1))")
# Transcribers mark a fresh start with a capital ("we find that We want"), and a broken word by its first letter or a
# dash. Unmarked, it shows as a second subject ("they're they never"). A sentence may also just trail off.
_RESTART = re.compile(
    r"[a-z,] (?:So|And|But|We|It|You|They|That|This|There|What|If|Is|Do|OK|Yeah|Well|Oh|No)\b| [b-z] "
    r"|\b(\w{1,4})-(?i:\1)|\b(?:I|[Ww]e|[Tt]hey|he|she|\w+['’](?:re|m|ve|ll)|[Ii]t['’]s|the|a|an),?"
    r" (?:I|we|they|he|she|it['’]s|you['’]re|that['’]s|there['’]s)\b|\b(?:a|an|the) (?:a|an|the)\b"
    r"|\b(?:or whatever|or something|(?:stuff|things|something) like that)\b"
)
_CONNECTIVE = re.compile(
    r"^(?:(?:However|Moreover|Furthermore|Further|Therefore|Thus|Hence|Also|Additionally|In addition|Nevertheless"
    r"|Nonetheless|Consequently|Similarly|Likewise|Conversely|In contrast|By contrast|On the other hand|Instead"
    r"|Later|Meanwhile|Finally|Lastly|Next|Then|First|Second|Third|Fourth|Firstly|Secondly"
    r"|Thirdly|Indeed|Still|Again|Rather"
    r"|Accordingly|As a result|As such|For example|For instance|In fact|In other words|That is|In particular|Yet|So"
    r"|Specifically|Besides|In turn|At the same time|To this end|Taken together|Together),"
    r"|(?:But|And|Yet|Thus|Therefore|Moreover|Furthermore|Hence|Then|Instead(?! of))(?! far\b),?)\s+"
)
_LEANING = re.compile(
    r"^(?:(?:In|For|With|By|Under|Despite|To|Of|From|Because of|Given|At|On|All of|Some of|Many of|Each of) )?"
    r"(?:[Tt]his(?! (?:report|paper|study|article|work|review|book|chapter|document|meeting|project|post|guide|year"
    r"|week|month|morning|research|brief|handbook|video|talk)\b)|[Tt]hese|[Tt]hose(?! who)|[Ss]uch|That|They|Their"
    r"|The (?:first|second|third|other|last) (?:one|is|was)"
    r"|Here(?![,]? we)"
    r"|He|She|His|Her|Its|Both(?! \w+ and)|The (?:former|latter|same)|Another|Others|So that"
    r"|Otherwise|Alternatively|Which|Or|Because|However"
    r"|It(?!(?:['’]s| is| was| has been| would be| may be) (?:\w+ ){1,2}(?:that|to|whether)\b))\b"
)
# "It exports these products": nothing earlier in the sentence can be what is meant.
_POINTING = re.compile(
    r"^(?:(?!\b(?:and|but|that|which|when|if)\b)[^,;:]){1,90}?"
    r"\b(?:these |this (?:kind|type|sort) |(?:of|do|does|did|doing) (?:this|so)(?: is | was |[,.]))"
    r"|^(?:In|Since|By|From|Until|After) (?:\w+ )?\d{4}, (?:these|they|their|he|she)\b|^Despite (?:all )?(?:this|that),"
    r"|^(?:All|Now|As|If|When|While|Since|Although|After|Before|Once|In|On|At|To|For|With)(?: of)?"
    r" (?:they|their|them|he|his|him|she|her|this (?:is|was))\b"
)
# "Such benefits are rare": nothing earlier in the sentence says which.
_SUCH = re.compile(r"^(?:(?!\b(?:and|but|which|if)\b)[^,;:])*?\bsuch (?!as\b|that\b|an? \w+ (?:\w+ )?(?:as|that)\b)")
_UNNAMED = re.compile(
    r"\b[Tt]h(?:e|is|at) (?:segment|division|subsidiary|latter|former(?=[,.]| is| was| has))\b(?! of)"
)
_SMALL_WORDS = frozenset({"a", "an", "and", "for", "in", "of", "on", "the", "to"})


class English(Language):
    """The language for which peeksum has the most rules."""

    def words(self, text: str) -> list[str]:
        return WORD.findall(text)

    def without_citations(self, text: str) -> str:
        if "(" not in (text := super().without_citations(text)):
            return text
        return _CITATION.sub(lambda match: match[0] if _is_date(match[0]) else "", text)

    def without_fillers(self, text: str) -> str:
        text = " ".join(_FALSE_START.sub("", _FILLER.sub("", text)).split())
        text = _WARM_UP.sub("", _STUTTER.sub(r"\1", text.lstrip(",. ")))
        return capitalized(re.sub(r",? ?([.?!])$", r"\1", text.replace(" - ", "-")))

    def without_connective(self, text: str) -> str:
        bare = _CONNECTIVE.sub("", _CONNECTIVE.sub("", text))
        return text if bare == text else capitalized(bare)

    def needs_previous_sentence(self, text: str) -> bool:
        bare = self.without_connective(text.lstrip('"“'))
        return bool(_LEANING.match(bare) or _POINTING.match(bare) or _SUCH.match(bare) or _UNNAMED.search(bare))

    def is_statement(self, text: str) -> bool:
        return (
            super().is_statement(text)
            and not _CUT_OFF.search(text[-16:])
            and not _DEBRIS.search(text)
            and not _is_title(text)
            and not (SIGNPOST.match(text) or CAPTION.match(text) or CHAIRING.search(text))
        )

    def interest(self, text: str) -> float:
        finding, figure, present = (bool(pattern.search(text)) for pattern in (FINDING, FIGURE, STATE_OF_AFFAIRS))
        is_thin = count_words(text) < 10 or bool(VAGUE.search(text) or (PROCEDURE.match(text) and not finding))
        return 1 + 0.08 * finding + 0.05 * figure + 0.03 * present - 0.08 * is_thin

    def is_baseline(self, text: str) -> bool:
        return bool(BASELINE.match(text))

    def is_back_channel(self, speech: str) -> bool:
        return bool(BACK_CHANNEL.fullmatch(speech))

    def without_neighbour(self, before: str, text: str) -> str:
        subject = re.match(r"The (?:group|team|committee|meeting|participants|authors|researchers) ", before)
        text = re.sub(r"^They (?=(?:also )?\w+ed )", subject[0], text) if subject else text
        return re.sub(r"^((?:\w+ ){1,3})also ", r"\1", text)

    def unnamed(self, text: str) -> str | None:
        return found[0].split()[-1] if (found := _UNNAMED.search(text)) and "er" not in found[0][-2:] else None

    def is_fluent(self, speech: str) -> bool:
        return bool(FIGURE.search(speech)) or (count_words(speech) >= 7 and not _RESTART.search(speech))


def _is_date(bracketed: str) -> bool:
    return bool(re.search(r"(?:uary|March|April|May|June|July|August|ber),? \d", bracketed))


def _is_title(text: str) -> bool:
    """Whether every word of any weight has a capital, as in a name or a heading."""
    words = text.split()
    return (
        words[0].istitle()
        and all(word in _SMALL_WORDS or word[0].isupper() or not word[0].isalpha() for word in words)
        and not IDEOGRAPH.search(text)
    )


ENGLISH = English(
    "en",
    "English",
    "porter",
    _STOP_WORDS,
    ENGLISH_ABBREVIATIONS,
    asking=_ASKING,
    question_words="who whom whose what when where which why how is are was were does do did can will",
    cues=ENGLISH_CUES,
)
