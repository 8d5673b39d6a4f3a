"""The pipeline: read, find, write under bans, check, merge."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, overload

from peeksum.chunking.peek2 import pretokenize
from peeksum.errors import ConfigError, InputError, PeeksumError, first_line
from peeksum.language import Language
from peeksum.language.words import count_words
from peeksum.reading import Document, Unreadable
from peeksum.results.shown import as_shown
from peeksum.results.summary import Failure, Summary
from peeksum.selection.choice import Budget, Candidate
from peeksum.selection.prose import Sentence, language_of, read_sentences
from peeksum.selection.salience.model import SalienceModel
from peeksum.selection.selectors import Relevance, by_salience, by_scorer
from peeksum.selection.terms import Terms
from peeksum.summarize import merge, reporting
from peeksum.summarize.call import Ban, Call
from peeksum.summarize.checks.bans import Bans
from peeksum.summarize.clock import Clock
from peeksum.summarize.composing import Composer
from peeksum.summarize.config import ConfigSource, load_config
from peeksum.summarize.drafting import Drafter, Work
from peeksum.summarize.given import Given, as_document
from peeksum.summarize.lineup import Models
from peeksum.summarize.lockstep import in_lockstep
from peeksum.summarize.plan import Plan, Score
from peeksum.summarize.prepared import PreparedDocument
from peeksum.summarize.record import Record
from peeksum.summarize.reporting import Part
from peeksum.summarize.schema import PipelineConfig
from peeksum.summarize.writers.protocol import Request, Written

Progress = Callable[[Any], object]  # is given each `Summary` or `Failure`
_log = logging.getLogger(__name__)


class Pipeline:
    """Summarizes documents under one set of settings. The model is loaded when a document first needs it.

    Threads may share a pipeline.
    """

    def __init__(self, config: PipelineConfig) -> None:
        self.config = config
        self._usual = Call(config, Bans(config.constraints.ban), None)
        self._salience = SalienceModel.load(config.select.salience) if config.select.method == "salience" else None
        self._models = Models(config)

    @classmethod
    def from_config(cls, source: ConfigSource = "select", overrides: Mapping[str, Any] | None = None) -> "Pipeline":
        """A pipeline from a preset's name, a YAML file or a dict, with overrides such as `{"generate.beams": 4}`."""
        return cls(load_config(source, overrides))

    def __call__(
        self,
        document: Document | str | tuple[str, str],
        words: int | str | None = None,
        query: str | None = None,
        *,
        sentences: int | None = None,
        ban: Ban = None,
        deadline: float | None = None,
    ) -> Summary:
        """Summarize one document. The arguments hold for this call only, and `ban` adds to the settings' bans."""
        return next(self.map([document], words, query, sentences=sentences, ban=ban, deadline=deadline))

    @overload
    def map(
        self,
        documents: Iterable[Given],
        words: int | str | None = None,
        query: str | None = None,
        *,
        keep_going: Literal[False] = False,
        sentences: int | None = None,
        ban: Ban = None,
        deadline: float | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Summary]: ...

    @overload
    def map(
        self,
        documents: Iterable[Given],
        words: int | str | None = None,
        query: str | None = None,
        *,
        keep_going: Literal[True],
        sentences: int | None = None,
        ban: Ban = None,
        deadline: float | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Summary | Failure]: ...

    def map(
        self,
        documents: Iterable[Given],
        words: int | str | None = None,
        query: str | None = None,
        *,
        keep_going: bool = False,
        sentences: int | None = None,
        ban: Ban = None,
        deadline: float | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Summary | Failure]:
        """Summarize lazily and in order, decoding the passages of neighbouring documents together.

        A document that fails raises `InputError` in its turn or, with `keep_going`, yields a `Failure`.
        """
        if isinstance(documents, str | Document):
            raise TypeError("map() takes several documents. Call the pipeline itself for one.")
        call = self._usual.changed(words, query, sentences, ban, deadline)
        jobs = (self._attempt(document, call, keep_going) for document in documents)
        for result in self._run(jobs, call):
            if isinstance(result, Failure) and not keep_going:
                raise InputError(result.error)
            outcome = "failed" if isinstance(result, Failure) else f"summarized in {result.seconds['total']:.2f} s"
            _log.debug("%s: %s", result.id, outcome)
            if progress:
                progress(result)
            yield result

    def load(self) -> None:
        """Fetch, convert and load the model now, so that the first document does not wait for it."""
        if self._models.writes:
            for model in self._models.auxiliary(self._models.writer().profile):
                model.obstacle()

    def fingerprint(self) -> str:
        """A digest of the settings that were chosen, and of the model that will run."""
        return Record(self.config).key

    def combine(
        self,
        documents: Iterable[Given],
        words: int | str | None = None,
        query: str | None = None,
        *,
        sentences: int | None = None,
        ban: Ban = None,
        deadline: float | None = None,
    ) -> Summary:
        """One summary of many documents. Its `sources` say which were used, and why the others were not."""
        if isinstance(documents, str | Document):
            raise TypeError("combine() takes several documents. Call the pipeline itself for one.")
        from peeksum.summarize.combining.entries import from_documents

        call = self._usual.changed(words, query, sentences, ban, deadline)
        return self._combine(from_documents(documents, self.config.language), call)

    def _combine(self, entries: Iterable[Any], call: Call) -> Summary:
        from peeksum.summarize.combining.combination import combine

        if (method := self.config.passages.method) not in ("select", "none"):
            raise ConfigError(
                f"`passages.method`: `{method}` does not select, so it cannot combine documents. "
                "Use the preset select, extract or compose."
            )
        return combine(entries, call, self._score, lambda *read: next(self._run([self._summarize(*read)], call)))

    def _read_and_summarize(self, document: Document, call: Call) -> Work[Summary]:
        if not document.text.strip():
            raise InputError(f"{document.id}: is empty. Give it some text.")
        clock = Clock(document.seconds, call.config.deadline)
        with clock.stage("select"):
            language = language_of(document, call.config.language)
            sentences = read_sentences(document, language)
            budget = call.budget(lambda: count_words(document.text))
        summary = yield from self._summarize(document, language, sentences, budget, self._score, call, clock)
        return as_shown(summary, [document] * len(summary.sentences), document.query, call.bans.masked)

    def _summarize(
        self,
        document: Document,
        language: Language,
        sentences: list[Sentence],
        budget: Budget,
        score: Score,
        call: Call,
        clock: Clock,
    ) -> Work[Summary]:
        config = call.config
        is_short = reporting.is_short(document, sentences, budget) and not config.sections
        is_short = is_short and not call.bans.find(document.text)
        if is_short and not (document.query and sentences):
            return reporting.unchanged(document, language, clock, call.bans.warnings, found=True)
        if not sentences:
            raise InputError(f"{document.id}: has no prose to summarize. Check that it is the right file.")
        asks = document.query or any(section.query for section in config.sections)
        rerank, warnings = self._models.rerank_for(language) if asks else (None, [])
        with clock.stage("select"):
            plan = Plan(config, document, language, sentences, budget, call.bans, score, rerank)
        if is_short and (plan.found or config.select.unanswered != "empty"):
            return reporting.unchanged(document, language, clock, [*call.bans.warnings, *warnings], plan.found)
        parts: list[Part] = []
        while True:
            with clock.stage("select"):
                if not (prepared := plan.next_part([one for part in parts for one in part.chosen])):
                    break
            parts.append((yield from self._write_part(prepared, config, clock, warnings)))
        with clock.stage("count"):
            writer = next((part.writer for part in parts if part.writer), None)
            tokens = writer.counter.count(document.text) if writer else len(pretokenize(document.text))
        return reporting.summary(parts, config.sections, plan.found, tokens, clock)

    def _write_part(
        self, prepared: PreparedDocument, config: PipelineConfig, clock: Clock, warnings: list[str]
    ) -> Work[Part]:
        writer, of_writer = self._models.writer_for(prepared)
        entailment, of_check = self._models.entailment_for(writer, prepared.language) if writer else (None, [])
        drafter, written = None, list[Candidate]()
        if writer:
            drafter = (Composer if writer.profile.composes else Drafter)(config, writer, prepared, clock, entailment)
            written = yield from drafter.run()
        with clock.stage("merge"):
            chosen = drafter.merged(written) if drafter else merge.choose(prepared, [], config.merge.method, fill=True)
        return Part(prepared, chosen, written, writer, drafter, [*of_writer, *warnings, *of_check])

    def _attempt(self, given: Given, call: Call, keep_going: bool) -> Work[Any]:
        name = "text"
        try:
            if isinstance(document := as_document(given, keep_going), Unreadable):
                return Failure(document.id, document.error)
            name = document.id
            return (yield from self._read_and_summarize(replace(document, query=call.query or document.query), call))
        except InputError as error:
            return Failure(name, str(error))
        except Exception as error:  # a night's batch must outlive one document that finds a bug
            if isinstance(error, PeeksumError) or not keep_going:
                raise
            return Failure(name, f"{name}: unexpected {type(error).__name__} ({first_line(error)}). Please report it.")

    def _score(self, sentences: list[Sentence], terms: Terms, words: int, query: str | None) -> Relevance:
        if self._salience:
            return by_salience(sentences, terms, words, query, self._salience)
        return by_scorer(sentences, terms, query, self.config.select.method)

    def _run(self, jobs: Iterable[Work[Any]], call: Call) -> Iterator[Any]:
        def write(requests: list[Request]) -> list[Written]:
            return self._models.writer().write(requests)

        # Under a deadline, a document cannot wait for others.
        return in_lockstep(jobs, write, lambda: 1 if call.config.deadline else self._models.writer().batch_rows)
