"""From what the model wrote for a passage to sentences that a summary can use."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from peeksum.language import Language
from peeksum.language.words import WORD, capitalized
from peeksum.models.cross_encoder import CrossEncoder
from peeksum.selection.choice import Candidate
from peeksum.selection.passages import Passage
from peeksum.selection.prose import Sentence, attributed, close_quotes
from peeksum.selection.stretches import as_lines
from peeksum.summarize.checks.commitments import as_proposed, with_speaker
from peeksum.summarize.checks.protocol import Claim, Context, Evidence, Verdict
from peeksum.summarize.checks.shortening import with_opening, without_invented_speaker
from peeksum.summarize.checks.table import run_checks
from peeksum.summarize.checks.tails import without_loose_tail
from peeksum.summarize.prepared import PreparedDocument
from peeksum.summarize.writers.protocol import Writer, Written

# "Marketing: Ann will..." names its subject twice. Before "I" or "We", the label is all that names it.
_LABEL = re.compile(r"^[^:.,]{1,40}: (?=(?!I |We |You )[A-Z][\w ]{1,40}? (?:will|is to) )")
Span = tuple[int, int, int]  # the first, last and best of the source sentences that a sentence draws on


@dataclass
class Draft:
    """One passage's output, sorted into what passed and what did not."""

    passage: Passage
    output: str
    candidates: list[Candidate] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
    offences: list[str] = field(default_factory=list)  # banned or disguised stretches, folded
    declined: bool = False  # the model found no item in it


class Reviewer:
    """Checks the model's sentences against one document."""

    def __init__(
        self, prepared: PreparedDocument, writer: Writer, supported: bool, entailment: CrossEncoder | None
    ) -> None:
        self._prepared, self._supported, self._language = prepared, supported, prepared.language
        self._context = Context(
            prepared.document.wording, self._language, prepared.bans, writer.profile, writer.is_common, entailment
        )

    def review(self, outputs: Mapping[Passage, Written]) -> list[Draft]:
        """A draft for each passage. The sentences of all are checked as one batch."""
        found = {passage: self._claims(passage, written) for passage, written in outputs.items()}
        claims = [claim for own in found.values() for claim, _ in own]
        verdicts = iter(run_checks(claims, self._context, supported=self._supported))
        return [
            self._draft(
                Draft(passage, written.text, declined=written.declined),
                [(*pair, next(verdicts)) for pair in found[passage]],
            )
            for passage, written in outputs.items()
        ]

    def _claims(self, passage: Passage, written: Written) -> list[tuple[Claim, Span]]:
        sentences, news_style = self._prepared.sentences, self._context.profile.news_style
        own = [sentences[index] for index in passage.sources]
        if self._context.profile.composes:
            return self._composed_claims(passage, own, written)
        evidence = Evidence(passage.text, own, self._context)
        claims = []
        for text in _sentences(written, passage.text, self._language, news_style):
            span = self._span(text, passage)
            source = sentences[span[2]]
            text = _without_label(text, source)
            body = without_invented_speaker(text, passage.text) if news_style else text
            body = self._language.without_fillers(body) if source.speaker else capitalized(body)
            body = with_opening(body, source.body) if news_style else body
            claims.append((Claim(body, text, source, evidence), span))
        return claims

    def _composed_claims(self, passage: Passage, own: list[Sentence], written: Written) -> list[tuple[Claim, Span]]:
        """The evidence is the source's own text, though the model may have read notes on it."""
        evidence = Evidence("\n".join(as_lines(own, range(len(own)))), own, self._context)
        lines, claims = written.text.splitlines(), []
        is_answer = bool(self._prepared.query and not self._prepared.section)
        for number, line in enumerate(lines, 1):
            part = written if number == len(lines) else replace(written, stop="finished")
            for text in _sentences(replace(part, text=line), "", self._language, news_style=False):
                text = _LABEL.sub("", text)
                text = without_loose_tail(text, evidence, on_one_subject=is_answer) if self._supported else text
                grounds = [passage.sources[at] for at in evidence.index.find(text)]
                near = [at for at in grounds if abs(at - grounds[0]) <= 2]
                source = self._prepared.sentences[grounds[0]]
                claim = Claim(text, text, source, evidence)
                if self._supported and not self._prepared.section:  # a section may be for decisions alone
                    claim = as_proposed(claim, self._context)
                claims.append((claim, (min(near), max(near), grounds[0])))
        return claims

    def _draft(self, draft: Draft, judged: list[tuple[Claim, Span, Verdict]]) -> Draft:
        """Each sentence as a candidate, or else the source sentence that replaces it."""
        previous, lost = None, ""
        for claim, (first, last, best), verdict in judged:
            draft.offences += verdict.offences
            if verdict.reason:
                draft.rejected.append(f"{verdict.reason}: {claim.written}")
                previous, lost = None, self._language.without_neighbour(lost, claim.text)
                if stand_in := self._prepared.readable.get(best):
                    draft.candidates.append(stand_in)
                continue
            composes = self._context.profile.composes  # it names people itself, and follows its own order
            body = claim.text
            if composes and not previous:
                body = self._language.without_neighbour(lost, with_speaker(claim, lost, self._context))
            speaker = None if composes else claim.source.speaker
            score = self._prepared.relevance.score(attributed(body, speaker), best)
            before = previous if previous and (composes or previous.first <= first) else None
            previous = Candidate(
                body, speaker, first, last, score, self._language, True, before, len(draft.candidates), verdict.support
            )
            draft.candidates.append(previous)
        return draft

    def _span(self, text: str, passage: Passage) -> Span:
        wanted = _grams(text, self._language)
        shared = {
            index: wanted & _grams(self._prepared.sentences[index].body, self._language) for index in passage.sources
        }
        best = max(shared, key=lambda index: len(shared[index]))
        gain = {index: len(shared[index] - shared[best]) for index in (best - 1, best + 1) if index in shared}
        span = [best, *(index for index, more in gain.items() if more >= max(4, len(wanted) // 5))]
        return min(span), max(span), best


def _sentences(written: Written, passage: str, language: Language, news_style: bool) -> list[str]:
    """The whole sentences of an output. T5 writes "like this . in lower case ."; BART may leave out a space."""
    output, finished = written.text, written.stop == "finished"
    output = re.sub(r"(?<=[a-z]{2}[.!?])(?=[A-Z][a-z])", lambda gap: _space(gap, passage), output)
    output = re.sub(r'(?<=\w)"$', '."', output) if finished and news_style else output
    parts = re.split(r"(?<= [.!?]) ", output)
    texts = [part[start:end] for part in parts for start, end in language.sentence_spans(part)]
    if not finished:
        texts = texts[:-1]
    elif texts and texts[-1][-1].isalnum() and language.stems(texts[-1])[-1] not in language.stop_stems:
        texts[-1] += "."
    words = WORD.findall(passage)
    cased = {word.lower(): word for word in re.findall(r"(?<=[a-z,] )[A-Z]\w+", passage)}
    cased = {lower: word for lower, word in cased.items() if lower not in words}
    tidy = []
    for text in texts:
        text = WORD.sub(lambda word: cased.get(word[0], word[0]), re.sub(r" (?=[.,!?](?: |$))", "", text))
        text = capitalized(language.without_citations(text))
        tidy.append(close_quotes(text, '"' if re.match(r'[^"“]*\S"(?!\w)', text) else "")[0])
    return [text for text in tidy if WORD.search(text)]


def _without_label(text: str, source: Sentence) -> str:
    """A model may copy the heading or speaker that stood before its passage."""
    for label in filter(None, [" ".join(source.heading.split()).rstrip(".:"), source.speaker]):
        text = re.sub(rf"^{re.escape(label)} ?: (?=\S)", "", text, flags=re.IGNORECASE)
    return text


def _space(gap: re.Match[str], passage: str) -> str:
    """A space, unless the passage has none there either, as in a dotted name."""
    return "" if gap.string[gap.start() - 3 : gap.start() + 2] in passage else " "


def _grams(text: str, language: Language) -> set[str | tuple[str, str]]:
    found = language.stems(text)
    return {*(stem for stem in found if stem not in language.stop_stems), *pairwise(found)}
