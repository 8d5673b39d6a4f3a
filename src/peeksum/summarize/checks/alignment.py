"""A sentence laid beside the source sentence that it is closest to: what it kept, dropped and added."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from peeksum.language import Language
from peeksum.language.words import WORD

_TOKEN = re.compile(rf"{WORD.pattern}|[,;:](?!\d)|[()—%]|(?<= )–(?= )")
_SHORTENING = 0.7  # of a sentence's words come from one source sentence, in order


@dataclass(frozen=True)
class Gap:
    """Words of the source that are gone. All four texts are lower-case tokens with a space between them."""

    before: str  # the source up to here; empty if nothing before the gap was kept
    dropped: str
    after: str  # the rest of the source; empty if nothing after the gap was kept
    added: str  # what stands in their place


class Alignment:
    """`text` against `source`, word by word."""

    def __init__(self, text: str, source: str, language: Language) -> None:
        self.language = language
        self.written, self.source = _TOKEN.findall(text.lower()), _TOKEN.findall(source.lower())
        self.written_stems, self.source_stems = map(language.stem_words, (self.written, self.source))
        runs = SequenceMatcher(None, self.source_stems, self.written_stems, autojunk=False).get_matching_blocks()
        # A lone "the" or comma matches by chance.
        self._runs = [run for run in runs if run.size > 1 or self.content(self.source_stems[run.a : run.a + run.size])]

    def content(self, stems: list[str]) -> list[str]:
        """The `stems` that carry meaning."""
        return [stem for stem in stems if stem[0].isalnum() and stem not in self.language.stop_stems]

    @cached_property
    def kept(self) -> float:
        """The share of the text that is the source's, in the source's order."""
        return sum(run.size for run in self._runs) / max(len(self.written), 1)

    @property
    def is_shortening(self) -> bool:
        return self.kept >= _SHORTENING

    @cached_property
    def new(self) -> list[str]:
        """The content words of the text that the source does not have."""
        lacking = set(self.content(self.written_stems)) - set(self.source_stems)
        return [word for word, stem in zip(self.written, self.written_stems, strict=True) if stem in lacking]

    @cached_property
    def gaps(self) -> list[Gap]:
        gaps, start, written = [], 0, 0
        for end, resumed, size in [*self._runs, (len(self.source), len(self.written), 0)]:
            parts = self.source[:start], self.source[start:end], self.source[end:], self.written[written:resumed]
            if parts[1] or parts[3]:
                gaps.append(Gap(*map(" ".join, parts)))
            start, written = end + size, resumed + size
        return gaps
