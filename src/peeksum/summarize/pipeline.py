"""The pipeline: read, count, select, generate under bans, check, merge."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, overload

from peeksum.chunking.peek2 import pretokenize
from peeksum.errors import ConfigError, InputError, PeeksumError, first_line
from peeksum.language import language_named
from peeksum.language.words import count_words
from peeksum.reading import Document, Unreadable, from_text
from peeksum.results.summary import Failure, Summary
from peeksum.selection.choice import Budget, Candidate
from peeksum.selection.prose import Sentence, language_of, read_sentences
from peeksum.selection.salience.model import SalienceModel
from peeksum.selection.selectors import Relevance, by_salience, by_scorer
from peeksum.summarize import merge, reporting
from peeksum.summarize.checks.bans import Bans
from peeksum.summarize.clock import Clock
from peeksum.summarize.config import ConfigSource, load_config
from peeksum.summarize.drafting import Drafter, Work
from peeksum.summarize.lockstep import in_lockstep
from peeksum.summarize.prepared import PreparedDocument
from peeksum.summarize.record import Record
from peeksum.summarize.schema import PipelineConfig, parse_words
from peeksum.summarize.writers.protocol import Request, Writer, Written
from peeksum.summarize.writers.table import load_writer

_WORDS_PER_SENTENCE = 25


class Pipeline:
    """Summarizes documents under one set of settings. The model is loaded when a document first needs it."""

    def __init__(self, config: PipelineConfig) -> None:
        self.config = config
        self._bans = Bans(config.constraints.ban)
        self._salience = SalienceModel.load(config.select.salience) if config.select.method == "salience" else None
        self._loaded: Writer | None = None
        self._loading = threading.Lock()

    @classmethod
    def from_config(cls, source: ConfigSource = "select", overrides: Mapping[str, Any] | None = None) -> "Pipeline":
        """A pipeline from a preset's name, a YAML file or a dict, with overrides such as `{"generate.beams": 4}`."""
        return cls(load_config(source, overrides))

    def __call__(self, document: Document | str, words: int | str | None = None, query: str | None = None) -> Summary:
        """Summarize one document. `words` and `query` replace the settings' length and the document's query."""
        return next(self.map([document], words=words, query=query))

    @overload
    def map(
        self, documents: Iterable[Document | str], words: int | str | None = None, query: str | None = None
    ) -> Iterator[Summary]: ...

    @overload
    def map(
        self,
        documents: Iterable[Document | str | Unreadable],
        words: int | str | None = None,
        query: str | None = None,
        *,
        keep_going: Literal[True],
    ) -> Iterator[Summary | Failure]: ...

    def map(
        self,
        documents: Iterable[Document | str | Unreadable],
        words: int | str | None = None,
        query: str | None = None,
        *,
        keep_going: bool = False,
    ) -> Iterator[Summary | Failure]:
        """Summarize lazily and in order, decoding the passages of neighbouring documents together.

        A document that fails raises `InputError` in its turn or, with `keep_going`, yields a `Failure`.
        """
        if isinstance(documents, str | Document):
            raise TypeError("map() takes several documents. Call the pipeline itself for one.")
        try:
            length = None if words is None else parse_words(words)
        except ConfigError as error:
            raise ConfigError(f"`words`: {error}.") from None
        jobs = (self._attempt(document, length, query, keep_going) for document in documents)
        for result in in_lockstep(jobs, self._write, self._rows_per_batch):
            if isinstance(result, Failure) and not keep_going:
                raise InputError(result.error)
            yield result

    def load(self) -> None:
        """Fetch, convert and load the model now, so that the first document does not wait for it."""
        if self.config.passages.method != "none":
            self._writer()

    def fingerprint(self) -> str:
        """A digest of the settings that were chosen, and of the model that will run."""
        return Record(self.config).key

    def _summarize(self, document: Document, words: int | str | None) -> Work[Summary]:
        config = self.config
        clock = Clock(document.seconds, config.deadline)
        with clock.stage("select"):
            language = language_of(document, config.language)
            sentences = read_sentences(document, language)
            budget = self._budget(document, words)
        if not document.text.strip():
            raise InputError(f"{document.id}: is empty. Give it some text.")
        if reporting.is_short(document, sentences, budget) and not self._bans.find(document.text):
            return reporting.unchanged(document, language, clock, self._bans.warnings)
        if not sentences:
            raise InputError(f"{document.id}: has no prose to summarize. Check that it is the right file.")
        with clock.stage("select"):
            relevance = self._score(sentences, budget, document.query)
            prepared = PreparedDocument(document, language, sentences, relevance, budget, self._bans)
        writer, warnings = self._writer_for(prepared)
        with clock.stage("count"):
            tokens = writer.counter.count(document.text) if writer else len(pretokenize(document.text))
        drafter = Drafter(config, writer, prepared, clock) if writer else None
        written: list[Candidate] = (yield from drafter.run()) if drafter else []
        with clock.stage("merge"):
            fill = config.merge.fill or drafter is None or drafter.cut_by_deadline
            chosen = merge.choose(prepared, written, config.merge.method, fill=fill)
        return reporting.summary(prepared, chosen, written, writer, drafter, tokens, clock, warnings)

    def _attempt(
        self, given: Document | str | Unreadable, words: int | str | None, query: str | None, keep_going: bool
    ) -> Work[Any]:
        if isinstance(given, Unreadable):
            return Failure(given.id, given.error)
        if not isinstance(given, Document | str):
            raise TypeError(f"Expected a Document or a str, not {type(given).__name__}. For a file, use read(path).")
        name = given.id if isinstance(given, Document) else "text"
        try:
            document = from_text(given) if isinstance(given, str) else given
            return (yield from self._summarize(replace(document, query=query or document.query), words))
        except InputError as error:
            return Failure(name, str(error))
        except Exception as error:  # a night's batch must outlive one document that finds a bug
            if isinstance(error, PeeksumError) or not keep_going:
                raise
            return Failure(name, f"{name}: unexpected {type(error).__name__} ({first_line(error)}). Please report it.")

    def _budget(self, document: Document, words: int | str | None) -> Budget:
        if words is None and self.config.sentences:
            return Budget(self.config.sentences * _WORDS_PER_SENTENCE, self.config.sentences)
        words = words or self.config.words
        if isinstance(words, str):
            return Budget(max(1, round(count_words(document.text) * float(words[:-1]) / 100)))
        return Budget(words)

    def _score(self, sentences: list[Sentence], budget: Budget, query: str | None) -> Relevance:
        if self._salience:
            return by_salience(sentences, budget.words, query, self._salience)
        return by_scorer(sentences, query, self.config.select.method)

    def _writer_for(self, prepared: PreparedDocument) -> tuple[Writer | None, list[str]]:
        """The model, unless it has nothing to add or cannot read the document, and warnings about the language."""
        if self.config.passages.method == "none" or not prepared.document.has_prose or prepared.prose_fits():
            return None, []
        writer, language = self._writer(), prepared.language
        if (known := writer.profile.languages) and language.code not in known:
            return None, [
                *writer.warnings,
                f"The text is in {language.name}, and {writer.name} knows only "
                f"{' and '.join(language_named(code).name for code in known)}, so sentences were extracted instead. "
                "Pass a multilingual --model to have them written, or --language if the language is wrong.",
            ]
        if (share := prepared.unknown_share(writer)) > 0.2:
            return None, [
                *writer.warnings,
                f"The vocabulary of {writer.name} cannot represent {share:.0%} of the text, so sentences were "
                "extracted instead. Pass a multilingual --model to have them written, or use `-c extract`.",
            ]
        return writer, list(writer.warnings)

    def _writer(self) -> Writer:
        with self._loading:
            if self._loaded is None:
                self._loaded = load_writer(self.config)
            return self._loaded

    def _write(self, requests: list[Request]) -> list[Written]:
        return self._writer().write(requests)

    def _rows_per_batch(self) -> int:
        """Under a deadline, a document cannot wait for others."""
        return 1 if self.config.deadline else self._writer().batch_rows
