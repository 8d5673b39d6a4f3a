"""Quoting with ">" and double spacing, undone with spaces so that every offset stays."""

import re
from collections import Counter
from itertools import pairwise

from peeksum.reading.punctuation import dangles, ends_sentence, is_running_prose, starts_lower

_QUOTED_OR_FENCED = re.compile(r"^(?:```(?s:.*?)^```|(?:[ \t]*+>.*(?:\n|\Z))++)", re.MULTILINE)
_QUOTE_MARKS = re.compile(r"^(?:[ \t]*+>)++", re.MULTILINE)
_GAP = re.compile(r"(\r?\n(?:[ \t\r]*+\n)*+)")
_NUMBER = re.compile(r"[ \t]*>[ =]*[-$€£.]?\d")


def plainly_typed(text: str) -> str:
    return _single_spaced(_unquoted(text) if ">" in text else text)


def _unquoted(text: str) -> str:
    runs = [run for run in _QUOTED_OR_FENCED.finditer(text) if run[0][0] != "`" and not _is_comparison(run[0])]
    # Prompts in a terminal session look the same, but are not followed by sentences.
    bare = [_QUOTE_MARKS.sub("", run[0]).strip() for run in runs]
    if sum(len(each) for each in bare if _is_speech(each)) * 2 <= sum(map(len, bare)):
        return text
    pieces, done = [], 0
    for run in runs:
        pieces += [text[done : run.start()], _QUOTE_MARKS.sub(lambda marks: " " * len(marks[0]), run[0])]
        done = run.end()
    return "".join(pieces) + text[done:]


def _is_comparison(lines: str) -> bool:
    """As in "> 5 mg", which wrapping can put at the head of a line, or a table at the head of several."""
    return all(map(_NUMBER.match, lines.splitlines()))


def _is_speech(text: str) -> bool:
    words = text.split()
    plain = sum(word.strip(".,;:!?\"'“”()").replace("’", "").isalpha() for word in words)
    return is_running_prose(text) or (plain * 3 > len(words) * 2 and (len(words) > 4 or ends_sentence(text)))


def _single_spaced(text: str) -> str:
    """Where lines are wrapped at one width with blank lines between them, the usual gap is only a line's end."""
    pieces = _GAP.split(text)
    lines, gaps = [line.rstrip() for line in pieces[::2]], [_breaks(gap) for gap in pieces[1::2]]
    cut = [
        (len(line), gap)
        for (line, below), gap in zip(pairwise(lines), gaps, strict=True)
        if 25 <= len(line) <= 160 and not ends_sentence(line) and (starts_lower(below.lstrip()) or dangles(line))
    ]
    if len(cut) < 2 or (usual := Counter(gap for _, gap in cut).most_common(1)[0][0]) == 1:
        return text
    width = sorted(map(len, lines))[len(lines) * 9 // 10]
    if sum(gap == usual and width * 0.8 <= length <= width * 1.2 for length, gap in cut) * 3 < max(len(gaps), 4):
        return text
    for index, gap in enumerate(gaps):
        if gap == usual:
            pieces[2 * index + 1] = "\n".rjust(len(pieces[2 * index + 1]))
    return "".join(pieces)


def _breaks(gap: str) -> int:
    return gap.count("\n") + gap.count("\r") - gap.count("\r\n")
