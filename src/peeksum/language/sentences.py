"""Sentence boundaries. sentencex knows abbreviations and initials; the rules here repair its kinds of fault.

It pairs quotation marks at any distance, so one stray mark or apostrophe joins a page into a sentence. It cuts at
list markers and within "a.B", where no sentence ends. Outside ASCII its time is quadratic, and a wide space before a
full stop makes it panic. So it is shown short ASCII windows without quotation marks or brackets, and is asked only
about real stops.
"""

import re
from bisect import bisect_right

import sentencex

_WINDOW = 2000
_CONTEXT = 60
_HIDDEN = re.compile(r"""["()\[\]{}`*_\n\r'](?!(?<=\w')\w)""")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_STOP = re.compile(
    r"""(?=[.!?…。！？।॥؟۔።])(?:
        (?<![.!?…]) (?P<stop>[.!?…]++) (?P<closers>["”’'»)\]*_]*+)
        (?: (?P<note>[\d⁰¹²³⁴-⁹]{1,3}(?:[,–]\d{1,3})*+)
          | \ ?\[\d[\d,–-]*+\] (?:[,–]?\ ?\[\d[\d,–-]*+\])*+ (?=\s+[A-Z]|\s*$)  # citations
        )? (?!\S)
      | [。！？।॥؟۔።]++ [”’」』）》]*+
    )""",
    re.VERBOSE,
)
_NEXT_WORD = re.compile(r"""\s*+["“‘'«(\[*_]*+(\w*+)(.?)""")
_LAST_WORD = re.compile(r"[\w.]*$")
_ENUMERATOR = re.compile(r"[\W_]*+(?:\d{1,3}(?:\.\d+)*|[a-z]|[ivxIVX]{1,4})?")
# A short quotation or aside stays in one piece. A long one is several sentences, or a stray mark.
_ENCLOSED = re.compile(
    r"""(?=["“(「])(?:(?<![^\s(\[—–-])"(?=\S)[^"]{1,300}+(?<=\S)"|“[^“”]{1,300}+”|\([^()]{1,300}+\)|「[^「」]{1,150}+」)"""
)
_TITLES = frozenset("Dr Drs Gen Gov Hon Messrs Mr Mrs Ms Prof Rep Reps Rev Sen Sens cf e.g i.e v viz vs".split())  # noqa: SIM905
_BEFORE_NUMBERS = frozenset(
    "al app approx art ca ch chap ed eq eqn eqns eqs fig figs no nos p para pp ref refs sec secs sect stat suppl tab "  # noqa: SIM905
    "vol vols h.rept s.rept".split()
)
# sentencex takes these for Maine, Oklahoma, number and so on. Before a capital they are far more often words.
_ORDINARY_WORDS = frozenset({"art", "me", "min", "miss", "mm", "no", "ok"})


def sentence_spans(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """The sentences of the paragraph `text[start:end]`, as offsets into `text`, trimmed of white space.

    A newline counts as a space. Together the sentences hold every other character of the paragraph.
    """
    paragraph = text[start:end].rstrip()
    first = len(paragraph) - len(paragraph.lstrip())
    spans = []
    if stops := list(_STOP.finditer(paragraph)):
        proposed = _proposed_stops(paragraph) if any(stop["stop"] for stop in stops) else set()
        enclosed = [offset for match in _ENCLOSED.finditer(paragraph) for offset in (match.start() + 1, match.end())]
        for stop in stops:
            last = stop.end()
            is_enclosed = bisect_right(enclosed, last) % 2
            if last < len(paragraph) and not is_enclosed and _ends_sentence(paragraph, first, stop, proposed):
                spans.append((start + first, start + last))
                first = last
                while paragraph[first].isspace():
                    first += 1
    if first < len(paragraph):
        spans.append((start + first, start + len(paragraph)))
    return spans


def _proposed_stops(paragraph: str) -> set[int]:
    """Where sentencex ends its sentences."""
    shown = _HIDDEN.sub(" ", paragraph if paragraph.isascii() else _NOT_ASCII.sub(_stand_in, paragraph))
    stops = set()
    for low in range(0, len(shown), _WINDOW):
        offset = max(0, low - _CONTEXT)
        for found in sentencex.get_sentence_boundaries("en", shown[offset : low + _WINDOW + _CONTEXT]):
            stop = offset + found["start_index"] + len(found["text"].rstrip())
            if low < stop <= low + _WINDOW:
                stops.add(stop)
    return stops


def _stand_in(match: re.Match[str]) -> str:
    character = match[0]
    if character.isalnum():
        return "x" if character.islower() else "X"
    return {"’": "'", "…": ".", "–": "-", "—": "-"}.get(character, " ")


def _ends_sentence(paragraph: str, first: int, stop: re.Match[str], proposed: set[int]) -> bool:
    if not stop["stop"]:
        return True
    before = _LAST_WORD.search(paragraph, max(first, stop.start() - 12), stop.start())
    after = _NEXT_WORD.match(paragraph, stop.end())
    assert before and after  # both patterns match the empty string
    word, following = before[0], after[1]
    if not following and after[2] in tuple(".,;:!?)]—"):
        return False
    if stop.start() - first < 12 and _ENUMERATOR.fullmatch(paragraph, first, stop.start()):
        return False
    is_bare = stop["stop"] == "." and not stop["closers"]
    if is_bare and (word in _TITLES or (word.lower() in _BEFORE_NUMBERS and (_is_number(following) or stop[0] != "."))):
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
    if is_opening and (_is_no_abbreviation(word) or stop["closers"] not in ("", ")")):
        return True
    return stop.end("stop") in proposed


def _is_no_abbreviation(word: str) -> bool:
    """A bracket, a number, or a unit or variable of one small letter, all of which sentencex can take for initials."""
    return not word or word[-1].isdigit() or (len(word) == 1 and word.islower()) or word.lower() in _ORDINARY_WORDS


def _is_number(word: str) -> bool:
    """Also "S1" and "3A"."""
    return word[:1].isdigit() or word[1:2].isdigit()
