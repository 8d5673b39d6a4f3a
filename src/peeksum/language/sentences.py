"""Sentence boundaries. sentencex knows abbreviations and initials; the rules here repair its kinds of fault.

It pairs quotation marks at any distance, so one stray mark or apostrophe joins a page into a sentence. It cuts at
list markers and within "a.B", where no sentence ends. Outside ASCII its time is quadratic, and a wide space before a
full stop makes it panic. So it is shown short windows without quotation marks or brackets, and is asked only
about real stops.
"""

import re
from bisect import bisect_right

import sentencex

from peeksum.language.abbreviations import ENGLISH_ABBREVIATIONS, Abbreviations
from peeksum.language.words import IDEOGRAPH, IDEOGRAPHS

NOTE_MARK = (
    r"\[(?:\^?\d[\d,–\- ]{0,20}|[a-z]|(?i:note|nb|n|anm\.|nota|注|註) ?\d+|[a-z]+ needed|[a-z]+\?)\](?::\d[\d–-]*)?"
)
FULL_STOPS = "。！？।॥؟۔።։။។"  # these need no space after them, and never mark an abbreviation
_WINDOW = 2000
_WINDOW_OUTSIDE_ASCII = 400
_CONTEXT = 60
_HIDDEN = re.compile(r"""["()\[\]{}`*_\n\r'](?!(?<=\w')\w)""")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_WORD_PART = r"\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # with the accents and vowel signs that \w lacks
_NOT_ASCII_OR_WORD = re.compile(rf"[^\0-\x7f{_WORD_PART}]")
_STOP = re.compile(
    rf"""(?=[.!?…{FULL_STOPS}])(?:
        (?<![.!?…]) (?P<stop>[.!?…]++) (?P<closers>(?:["”“’‘'»«)\]*_]|\s»(?!\w))*+)
        (?: (?P<note>[\d⁰¹²³⁴-⁹]{{1,3}}(?:[,–][\d⁰¹²³⁴-⁹]{{1,3}})*+)
          | (?-x:(?:{NOTE_MARK})++)(?![,–])
          | \ ?\[\d[\d,–-]*+\] (?:[,–]?\ ?\[\d[\d,–-]*+\])*+ (?=\s+[A-Z]|\s*$)  # citations
        )? (?!\S)
      | (?:[{FULL_STOPS}]++ | (?<=[{IDEOGRAPHS}])[!?]++) [”’」』）》]*+ (?-x:(?:{NOTE_MARK})*+)
    )""",
    re.VERBOSE,
)
_NEXT_WORD = re.compile(r"""\s*+(?:«\s)?["“„‘'«»¿¡(\[*_]*+(\w*+)(.?)""")
_LAST_WORD = re.compile(rf"[{_WORD_PART}.]*$")
_WORD_BEFORE = re.compile(r"(\w*)\W*$")
_ENUMERATOR = re.compile(r"[\W_]*+(?:\d{1,3}(?:\.\d+)*|[a-z]|[ivxIVX]{1,4})?")
# A short quotation or aside stays in one piece. A long one is several sentences, or a stray mark.
_ENCLOSED = re.compile(
    r"""(?=["“(「«„])(?:(?<![^\s(\[—–-])(?:"(?=\S)[^"]{1,300}+(?<=\S)"|«[^«»]{1,300}+»)|„[^„“”]{1,300}+[“”]"""
    r"""|“[^“”]{1,300}+”|\([^()]{1,300}+\)|「[^「」]{1,150}+」)"""
)


def sentence_spans(
    text: str, start: int = 0, end: int | None = None, known: Abbreviations = ENGLISH_ABBREVIATIONS
) -> list[tuple[int, int]]:
    """The sentences of the paragraph `text[start:end]`, as offsets into `text`, trimmed of white space.

    A newline counts as a space. Together the sentences hold every other character of the paragraph.
    """
    paragraph = text[start:end].rstrip()
    first = len(paragraph) - len(paragraph.lstrip())
    spans = []
    if stops := list(_STOP.finditer(paragraph)):
        proposed = _proposed_stops(paragraph, known.code) if any(stop["stop"] for stop in stops) else set()
        enclosed = [offset for match in _ENCLOSED.finditer(paragraph) for offset in (match.start() + 1, match.end())]
        for stop in stops:
            last = stop.end()
            if last == len(paragraph) or bisect_right(enclosed, last) % 2:
                continue
            ends = _ends_sentence(paragraph, first, stop, known)
            if ends or (ends is None and stop.end("stop") in proposed):
                spans.append((start + first, start + last))
                first = last
                while paragraph[first].isspace():
                    first += 1
    if first < len(paragraph):
        spans.append((start + first, start + len(paragraph)))
    return spans


def _proposed_stops(paragraph: str, code: str) -> set[int]:
    """Where sentencex ends its sentences. Outside English it must see the letters, to know the abbreviations."""
    replaced = _NOT_ASCII if code == "en" else _NOT_ASCII_OR_WORD
    shown = _HIDDEN.sub(" ", paragraph if paragraph.isascii() else replaced.sub(_stand_in, paragraph))
    window = _WINDOW if shown.isascii() else _WINDOW_OUTSIDE_ASCII
    stops = set()
    for low in range(0, len(shown), window):
        offset = max(0, low - _CONTEXT)
        for found in sentencex.get_sentence_boundaries(code, shown[offset : low + window + _CONTEXT]):
            stop = offset + found["start_index"] + len(found["text"].rstrip())
            if low < stop <= low + window:
                stops.add(stop)
    return stops


def _stand_in(match: re.Match[str]) -> str:
    character = match[0]
    if character.isalnum():
        return "x" if character.islower() else "X"
    return {"’": "'", "…": ".", "–": "-", "—": "-"}.get(character, " ")


def _ends_sentence(paragraph: str, first: int, stop: re.Match[str], known: Abbreviations) -> bool | None:
    """None leaves it to sentencex."""
    if not stop["stop"]:
        return True
    before = _LAST_WORD.search(paragraph, max(first, stop.start() - 12), stop.start())
    after = _NEXT_WORD.match(paragraph, stop.end())
    assert before and after  # both patterns match the empty string
    word, following = before[0], after[1]
    if not following and after[2] in tuple(".,;:!?)]—"):
        return False
    if not word and stop[0] == "." and paragraph[stop.start() - 1] == " " and not following[:1].isupper():
        # Tokenized text, in which "fig . 2" and "et al . found" have a space like any full stop.
        word = _word_before(paragraph, stop.start()) if paragraph[stop.start() - 2 : stop.start() - 1].isalnum() else ""
        is_initial = len(word) == 1 and word.isalpha()
        is_decimal = word.isdecimal() and following.isdecimal()
        is_known = word in known.before_numbers and _is_number(following)
        return not (is_initial or is_decimal or is_known or word in ("al", "vs") or word.title() in known.titles)
    if stop.start() - first < 12 and _ENUMERATOR.fullmatch(paragraph, first, stop.start()):
        return False
    is_bare = stop["stop"] == "." and not stop["closers"]
    if is_bare and word in known.titles:
        return False
    if is_bare and word.lower() in known.before_numbers and (_is_number(following) or stop[0] != "."):
        return False
    # "mRNA" and "p53" begin sentences. So does any word, in a text without capitals.
    is_lower = following.islower() and following.isalpha()
    if is_lower and (stop["closers"] or (not paragraph[first].islower() and (not is_bare or len(word) <= 6))):
        return False
    if stop["note"]:
        # A footnote's number, unless it is the rest of "3.14" or "v1.2".
        is_prose = word.isalpha() and len(word) > 2
        return following[:1].isupper() and (is_prose or bool(stop["closers"]) or paragraph[stop.start() - 1] == ")")
    is_opening = following[:1].isalpha() and not is_lower
    if len(word) == 1 and word.isupper() and is_opening and _word_before(paragraph, before.start()) in known.labels:
        return after[2] != "." or following in known.titles
    if stop[0] == "." and _is_ambiguous(word, after, known):
        return following[:1].isupper() and following.lower() in known.openers and after[2] != "."
    if is_opening and (_is_no_abbreviation(word, known) or stop["closers"] not in ("", ")") or stop[0][-1] == "]"):
        return True
    return None


def _is_ambiguous(word: str, after: re.Match[str], known: Abbreviations) -> bool:
    """Whether `word` is an abbreviation or an ordinal, at which a sentence may end or go on."""
    if word in known.ambiguous or (known.ordinals and word.isdecimal() and len(word) < 4):
        return True
    is_letter = len(word.rpartition(".")[2]) == 1 and word[-1].isalpha() and not IDEOGRAPH.match(word[-1])
    if is_letter and known.initials:
        return True
    following = after[1]
    is_cited = after[2] == "." and (
        len(following) == 1 or following in known.ambiguous or following in known.also_words
    )
    is_numbered = following[:1].isdigit() or (not following and after[2] in ("§", "¶"))
    return (word in known.also_words or (is_letter and word.isupper())) and (is_cited or is_numbered)


def _word_before(paragraph: str, offset: int) -> str:
    found = _WORD_BEFORE.search(paragraph, max(0, offset - 20), offset)
    return found[1].lower() if found else ""


def _is_no_abbreviation(word: str, known: Abbreviations) -> bool:
    """A bracket, a number, or a unit or variable of one small letter, all of which sentencex can take for initials."""
    return not word or word[-1].isdigit() or (len(word) == 1 and word.islower()) or word.lower() in known.ordinary


def _is_number(word: str) -> bool:
    """Also "S1" and "3A"."""
    return word[:1].isdigit() or word[1:2].isdigit()
