"""From what the model wrote for a passage to sentences that a summary can use."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from peeksum.language import wording
from peeksum.language.sentences import sentence_spans
from peeksum.models.engines.protocol import Tokens
from peeksum.selection.choice import Candidate
from peeksum.selection.passages import Passage
from peeksum.selection.prose import attributed, close_quotes
from peeksum.selection.terms import STOP_STEMS, WORD, content_stems, stems
from peeksum.summarize.brief import Material
from peeksum.summarize.checks.bans import disguises, fold
from peeksum.summarize.checks.shortening import distortion, with_opening, without_invented_speaker
from peeksum.summarize.checks.support import LEAST_OVERLAP, LEAST_OVERLAP_OF_A_COPY, Source
from peeksum.summarize.writers.seq2seq import UNKNOWN, Writer


@dataclass
class Draft:
    """One passage's output, sorted into what passed and what did not."""

    passage: Passage
    output: str
    candidates: list[Candidate] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
    offences: list[str] = field(default_factory=list)  # banned or disguised stretches, folded


class Reviewer:
    """Checks the model's sentences against one document."""

    def __init__(self, material: Material, writer: Writer, supported: bool) -> None:
        self._material, self._writer, self._supported = material, writer, supported

    def review(self, passage: Passage, tokens: Tokens) -> Draft:
        """Each sentence of the output as a candidate, or the source sentence that replaces it."""
        material = self._material
        draft = Draft(passage, self._writer.decode(tokens))
        source = Source(passage.text, self._writer.is_common)
        steered = material.bans.offences(passage.text) + material.bans.always_steered
        previous = None
        for text in _sentences(draft.output, self._writer.ends_whole(tokens), passage.text):
            first, last, best = self._support(text, passage)
            speaker, original = material.sentences[best].speaker, material.sentences[best].body
            body = without_invented_speaker(text, passage.text)
            body = wording.without_fillers(body) if speaker else wording.capitalized(body)
            body = with_opening(body, original)
            offences = material.bans.offences(text) or (disguises(text, steered, self._words) if steered else [])
            draft.offences += offences
            if offences or material.bans.find(attributed(body, speaker)):
                fault: str | None = "banned"
            elif self._mixes_speakers(text, best, passage):
                fault = "mixes two speakers' words"
            else:
                fault = self._fault(body, original, passage, source)
            if fault:
                draft.rejected.append(f"{fault}: {text}")
                previous = None
                if stand_in := material.readable.get(best):
                    draft.candidates.append(stand_in)
                continue
            score = material.relevance.score(attributed(body, speaker), best)
            context = previous if previous and previous.first <= first else None
            previous = Candidate(
                body, speaker, first, last, score, generated=True, previous=context, place=len(draft.candidates)
            )
            draft.candidates.append(previous)
        return draft

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(WORD.findall(fold(self._material.document.text)))

    def _fault(self, text: str, original: str, passage: Passage, source: Source) -> str | None:
        if UNKNOWN in text or not wording.is_statement(text):
            return "not a whole sentence"
        if wording.tag_lines(text) - wording.tag_lines(passage.text):
            return "a news site's tag line"
        if _loops(text) - _loops(passage.text):
            return "a loop"
        if not self._supported:
            return None
        if missing := source.unsupported(text) or [word for word in source.misspelt(text) if word not in self._words]:
            return f"not in the source ({', '.join(missing)})"
        least = LEAST_OVERLAP_OF_A_COPY if self._writer.card.copies else LEAST_OVERLAP
        if source.overlap(text) < least:
            return "too little of it is in the source"
        return distortion(text, original)

    def _mixes_speakers(self, text: str, best: int, passage: Passage) -> bool:
        sentences = self._material.sentences
        own = [index for index in passage.sources if sentences[index].speaker == sentences[best].speaker]
        if len(own) == len(passage.sources):
            return False
        said = content_stems(" ".join(sentences[index].body for index in own))
        return len(content_stems(text) & content_stems(passage.text) - said) > 1

    def _support(self, text: str, passage: Passage) -> tuple[int, int, int]:
        """The first, last and best of the source sentences that a sentence draws on."""
        wanted = _grams(text)
        shared = {index: wanted & _grams(self._material.sentences[index].body) for index in passage.sources}
        best = max(shared, key=lambda index: len(shared[index]))
        gain = {index: len(shared[index] - shared[best]) for index in (best - 1, best + 1) if index in shared}
        span = [best, *(index for index, more in gain.items() if more >= max(4, len(wanted) // 5))]
        return min(span), max(span), best


def _sentences(output: str, finished: bool, passage: str) -> list[str]:
    """The whole sentences of an output. T5 writes "like this . in lower case ."; BART may leave out a space."""
    output = re.sub(r"(?<=[a-z]{2}[.!?])(?=[A-Z][a-z])", lambda gap: _space(gap, passage), output)
    output = re.sub(r'(?<=\w)"$', '."', output) if finished else output  # news style leaves this full stop out
    parts = re.split(r"(?<= [.!?]) ", output)
    texts = [part[start:end] for part in parts for start, end in sentence_spans(part)]
    if not finished:
        texts = texts[:-1]
    elif texts and texts[-1][-1].isalnum() and stems(texts[-1])[-1] not in STOP_STEMS:
        texts[-1] += "."
    words = WORD.findall(passage)
    cased = {word.lower(): word for word in re.findall(r"(?<=[a-z,] )[A-Z]\w+", passage)}
    cased = {lower: word for lower, word in cased.items() if lower not in words}
    tidy = []
    for text in texts:
        text = WORD.sub(lambda word: cased.get(word[0], word[0]), re.sub(r" (?=[.,!?](?: |$))", "", text))
        text = wording.capitalized(wording.without_citations(text))
        tidy.append(close_quotes(text, '"' if re.match(r'[^"“]*\S"(?!\w)', text) else "")[0])
    return [text for text in tidy if WORD.search(text)]


def _space(gap: re.Match[str], passage: str) -> str:
    """A space, unless the passage has none there either, as in a dotted name."""
    return "" if gap.string[gap.start() - 3 : gap.start() + 2] in passage else " "


def _grams(text: str) -> set[str | tuple[str, str]]:
    found = stems(text)
    return {*(stem for stem in found if stem not in STOP_STEMS), *pairwise(found)}


def _loops(text: str) -> set[tuple[str, ...]]:
    """Runs of words that follow themselves at once, or that come three times."""
    words = WORD.findall(text.lower())
    runs = Counter(zip(words, words[1:], words[2:], strict=False))
    echoes = {
        tuple(words[at : at + size])
        for size in range(1, 9)
        for at in range(len(words) - 2 * size + 1)
        if words[at] == words[at + size] and words[at : at + size] == words[at + size : at + 2 * size]
    }
    return echoes | {run for run, count in runs.items() if count > 2}
