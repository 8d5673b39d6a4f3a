"""A chat model ends a true sentence with a reason or a comment of its own. This finds such a tail, and cuts it off."""

import re

from peeksum.language.words import count_words
from peeksum.summarize.checks.protocol import Evidence

_TAIL = re.compile(
    r"(?:, (?:(?!including|during|according|\w*thing)[a-z]{2,}ing(?= (?!and |or ))|which|thus|thereby"
    r"|likely|possibly|presumably|perhaps)|,? (?:because|due to|in order to|so that))\b"
    r"(?=[^,]*$|(?:[^,]+,){2,} (?:and|or) [^,]*$)"  # after a comma that is no list's, the sentence goes on
)
_DEPENDS = re.compile(r"(?:When|While|If|Although|After|Before|Since|Despite|During|In|At|On|For|With|As|By) [^,]*$")
_LEAST_HEAD = 6  # words
_REACH = 3  # sentences on each side of what the head rests on
_LEAST_FOUND = 0.55  # of the tail's words, by weight


def without_loose_tail(text: str, evidence: Evidence, *, on_one_subject: bool = False) -> str:
    """`text`, up to a clause whose words the source does not have near those of the rest.

    Evidence that is all `on_one_subject`, as an answer's is, may give a fact in one place and its reason in another.
    """
    index, language = evidence.index, evidence.context.language
    for tail in _TAIL.finditer(text):
        head = text[: tail.start()]
        if not _can_stand(head):
            continue
        grounds = range(len(index.stems)) if on_one_subject else index.find(head)[:2]
        near = {
            stem for at in grounds for stems in index.stems[max(at - _REACH, 0) : at + _REACH + 1] for stem in stems
        }
        weights = {stem: index.weight(stem) for stem in language.stems(text[tail.end() :])}
        if sum(weight for stem, weight in weights.items() if stem in near) < _LEAST_FOUND * sum(weights.values()):
            return f"{head}."
    return text


def _can_stand(head: str) -> bool:
    """Whether the words before a tail are a whole sentence, as far as can be told without parsing them."""
    is_open = head.count("(") != head.count(")") or head.count('"') % 2 or head.count("“") != head.count("”")
    breaks_off = _DEPENDS.match(head) or re.search(r"\b(?:is|was|are|were|be|not|that|but|and|\w+ly)$", head)
    return count_words(head) >= _LEAST_HEAD and not is_open and not breaks_off
