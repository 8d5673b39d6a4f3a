"""Checking any summary against its sources, whoever wrote it."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from peeksum.errors import InputError
from peeksum.language import Language
from peeksum.language.words import WORD
from peeksum.models.auxiliary import AuxiliaryModel
from peeksum.models.profiles import ENTAILMENT, PROFILES
from peeksum.reading import Document, from_text
from peeksum.results.verdicts import CheckedSentence, Quote
from peeksum.selection.prose import Sentence, language_of, read_sentences
from peeksum.summarize.checks import meaning, shortening, splices, support
from peeksum.summarize.checks.bans import Bans
from peeksum.summarize.checks.protocol import Claim, Context, Evidence

Text = Document | str
_log = logging.getLogger(__name__)


def check(summary: Text, sources: Text | Iterable[Text], *, entailment: str = "auto") -> list[CheckedSentence]:
    """A verdict on each sentence of `summary`, with the evidence for it.

    `entailment` is `auto`, `none` or a model. If the model cannot serve, words alone decide, and a warning is logged.
    """
    summary = _document(summary, "summary")
    given = [sources] if isinstance(sources, Text) else list(sources)
    documents = [_document(one, "text" if len(given) == 1 else f"text {at}") for at, one in enumerate(given, 1)]
    checker = Checker(documents, None if entailment.lower() == "none" else _model(entailment))
    for warning in checker.warnings:
        _log.warning("%s", warning)
    if not (sentences := checker.sentences_of(summary)):
        raise InputError(f"{summary.id}: has no sentence to check. Give a summary with some text.")
    return checker.check(sentences)


class Checker:
    """Sources, indexed once. Tables and headings count as evidence too."""

    def __init__(self, documents: Sequence[Document], entailment: AuxiliaryModel | None) -> None:
        if not documents:
            raise InputError("there is no source to check against. Give one or more.")
        language = language_of(max(documents, key=lambda document: len(document.text)))
        self._owners: list[Document] = []
        sentences: list[Sentence] = []
        for document in documents:
            blocks = tuple(replace(block, kind="prose") for block in document.blocks)
            if not (own := read_sentences(replace(document, blocks=blocks), language)):
                raise InputError(f"{document.id}: has no text to check against. Check that it is the right file.")
            sentences += own
            self._owners += [document] * len(own)
        obstacle = entailment and entailment.obstacle(language)
        self.warnings = [obstacle] if obstacle else []
        text = "\n\n".join(document.text for document in documents)
        encoder = entailment.load() if entailment and not obstacle else None
        context = Context(text, language, Bans(()), PROFILES["rewrites"], bool, encoder)
        self._evidence = Evidence(text, sentences, context)

    def sentences_of(self, summary: Document) -> list[str]:
        return _sentences(summary, self._evidence.context.language)

    def claims(self, sentences: Sequence[str]) -> list[Claim]:
        evidence = self._evidence
        return [Claim(text, text, evidence.sentences[evidence.index.find(text)[0]], evidence) for text in sentences]

    def check(self, sentences: Sequence[str]) -> list[CheckedSentence]:
        claims, context = self.claims(sentences), self._evidence.context
        checked = []
        for claim, score in zip(claims, meaning.scores(claims, context), strict=True):
            reason = plain_fault(claim)
            score *= meaning.SUPPORTED if reason else 1
            reason = reason or (meaning.UNSUPPORTED if score < meaning.SUPPORTED else None)
            quotes = tuple(map(self._quote, claim.grounds))
            place = quotes[0].start, quotes[0].end, quotes[0].document, quotes[0].page
            checked.append(CheckedSentence(claim.written, not reason, score, reason, *place, quotes))
        return checked

    def _quote(self, index: int) -> Quote:
        document, sentence = self._owners[index], self._evidence.sentences[index]
        start, end = sentence.start, sentence.end
        place = document.page_at(start), document.heading_at(start), sentence.speaker, document.time_at(start)
        return Quote(document.text[start:end], document.id, start, end, *place)


def plain_fault(claim: Claim) -> str | None:
    """What is wrong with a sentence, where that takes no model to see."""
    context = claim.evidence.context
    return (
        support.inventions(claim, context)
        or shortening.fault(claim, context)
        or splices.distortion(claim, strict=False)
    )


@lru_cache(maxsize=1)
def _model(setting: str) -> AuxiliaryModel:
    return AuxiliaryModel(ENTAILMENT, setting)


def _document(given: Text, name: str) -> Document:
    if not isinstance(given, Text):
        raise TypeError(f"Expected a Document or a str, not {type(given).__name__}. For a file, use read(path).")
    return from_text(given, name) if isinstance(given, str) else given


def _sentences(summary: Document, language: Language) -> list[str]:
    spans = [
        span
        for block in summary.blocks
        if block.kind != "heading"
        for span in language.sentence_spans(summary.text, block.start, block.end)
    ]
    texts = [" ".join(summary.text[start:end].split()) for start, end in spans]
    return [text for text in texts if WORD.search(text)]
