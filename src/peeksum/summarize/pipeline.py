"""The pipeline: read, count, select, generate under bans, check, merge."""

import hashlib
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, overload

from peeksum.chunking.peek2 import pretokenize
from peeksum.errors import ConfigError, InputError, PeeksumError, first_line
from peeksum.language.wording import count_words
from peeksum.models.card import ModelCard
from peeksum.models.fallback import choose_model
from peeksum.reading import Document, Unreadable, from_text
from peeksum.results.summary import Failure, Summary
from peeksum.selection.choice import Budget, Candidate
from peeksum.selection.prose import Sentence, read_sentences
from peeksum.selection.salience.model import SHIPPED, SalienceModel
from peeksum.selection.selectors import SCORERS, Relevance, by_salience, by_scorer
from peeksum.summarize import merge
from peeksum.summarize import reporting as results
from peeksum.summarize.brief import Material
from peeksum.summarize.checks.bans import Bans
from peeksum.summarize.clock import Clock
from peeksum.summarize.config import Source, load_config
from peeksum.summarize.drafting import Drafter, Work
from peeksum.summarize.lockstep import in_lockstep
from peeksum.summarize.schema import PipelineConfig, parse_words
from peeksum.summarize.writers.seq2seq import Request, Writer, Written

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
    def from_config(cls, source: Source = "select", overrides: Mapping[str, Any] | None = None) -> "Pipeline":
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
        """A digest of all that decides a result: the settings, the model that will run, and the salience model."""
        config = self.config
        unimportant: Any = {"cache": True, "select": True, "model": {"name", "fallback", "threads"}}
        method = config.select.method
        parts = [config.model_dump_json(exclude=unimportant), getattr(method, "__qualname__", str(method))]
        if self._salience:
            parts.append((config.select.salience or SHIPPED).read_bytes().hex())
        if config.passages.method != "none":
            name, folder, _ = choose_model(config.model.name, config.model.fallback, weights=True)
            parts.append(ModelCard.read(name, folder).revision)
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()

    def _summarize(self, document: Document, words: int | str | None) -> Work[Summary]:
        config = self.config
        clock = Clock(document.seconds, config.deadline)
        with clock.stage("select"):
            sentences = read_sentences(document)
            budget = self._budget(document, words)
        if not document.text.strip():
            raise InputError(f"{document.id}: is empty. Give it some text.")
        if results.is_short(document, sentences, budget) and not self._bans.find(document.text):
            return results.unchanged(document, clock)
        if not sentences:
            raise InputError(f"{document.id}: has no prose to summarize. Check that it is the right file.")
        with clock.stage("select"):
            material = Material(document, sentences, self._score(sentences, budget, document.query), budget, self._bans)
        writer, warnings = self._writer_for(material)
        with clock.stage("count"):
            tokens = writer.counter.count(document.text) if writer else len(pretokenize(document.text))
        drafter = Drafter(config, writer, material, clock) if writer else None
        written: list[Candidate] = (yield from drafter.run()) if drafter else []
        with clock.stage("merge"):
            fill = config.merge.fill or drafter is None or drafter.hurried
            chosen = merge.choose(material, written, config.merge.method, fill=fill)
        return results.summary(material, chosen, written, writer, drafter, tokens, clock, warnings)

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
        method = self.config.select.method
        return by_scorer(sentences, query, SCORERS[method] if isinstance(method, str) else method)

    def _writer_for(self, material: Material) -> tuple[Writer | None, list[str]]:
        """The model, unless it has nothing to add or cannot read the document, and warnings about the language."""
        warnings = []
        if not material.is_rows and not material.seems_english():
            warnings.append(
                "The text does not look like English, which the default models were trained on. Check the summary, "
                "and consider `-c extract --set select.method=lexrank`, or a multilingual --model."
            )
        if self.config.passages.method == "none" or material.is_rows or material.prose_fits():
            return None, warnings
        writer = self._writer()
        if (share := material.unknown_share(writer.tokenizer)) > 0.2:
            return None, [
                *writer.warnings,
                f"The vocabulary of {writer.card.name} cannot represent {share:.0%} of the text, so sentences were "
                "extracted instead. Pass a multilingual --model to have them written, or use `-c extract`.",
            ]
        return writer, [*writer.warnings, *warnings]

    def _writer(self) -> Writer:
        with self._loading:
            if self._loaded is None:
                writer = Writer(self.config)
                if self.config.deadline:
                    _ = writer.costs
                self._loaded = writer
            return self._loaded

    def _write(self, requests: list[Request]) -> list[Written]:
        return self._writer().write(requests)

    def _rows_per_batch(self) -> int:
        """Under a deadline, a document cannot wait for others."""
        return 1 if self.config.deadline else 32 if self._writer().engine.device == "cpu" else 256
