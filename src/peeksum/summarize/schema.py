"""Every setting of a pipeline, with its type and meaning."""

import difflib
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from peeksum.errors import ConfigError
from peeksum.language import language_named
from peeksum.models.engines.table import ENGINES
from peeksum.models.profiles import PROFILES

FORMAT = 1
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


def _model_or_word(value: Any) -> Any:
    """YAML reads `off` and `no` as false."""
    word = {"false": "none", "true": "auto"}.get(typed := str(value).strip().lower(), typed)
    return word if word in ("auto", "none") else str(value) if isinstance(value, Path) else value


OptionalModel = Annotated[str, Field(min_length=1), BeforeValidator(_model_or_word)]


def _row_of(table: Mapping[str, Any]) -> GetPydanticSchema:
    """For a setting that is `auto` or names a row of `table`, so that a new row needs no change here."""
    return GetPydanticSchema(lambda _, schema_of: schema_of(Literal["auto", *table]))


class Section(BaseModel):
    """A group of settings that refuses a key it does not know, naming the nearest that it does."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                raise _UnknownKeyError(str(key), cls)
        return values


class _UnknownKeyError(ValueError):
    def __init__(self, key: str, section: type[Section]) -> None:
        self.key = key
        self.section = section

    def explain(self, path: list[str]) -> str:
        own = list(self.section.model_fields)
        nested = {
            inner: f"{name}.{inner}"
            for name, field in self.section.model_fields.items()
            if isinstance(field.annotation, type) and issubclass(field.annotation, Section)
            for inner in field.annotation.model_fields
        }
        known = nested | {name: name for name in own}
        typed = self.key.lower().replace("num_", "").replace("max_length", "max_new_tokens")
        nearest = difflib.get_close_matches(typed, known, n=1, cutoff=0.55)
        fix = f"Did you mean `{'.'.join([*path, known[nearest[0]]])}`?" if nearest else f"Use: {', '.join(own)}."
        return f"unknown key `{'.'.join([*path, self.key])}`. {fix}"


class ModelSettings(Section):
    name: str = Field(default="google/pegasus-xsum", min_length=1)
    """A model on the Hugging Face hub, a folder, or a .gguf file."""
    fallback: str | None = None
    """Used, with a warning, when `name` is refused or out of reach. Naming a model clears it."""
    engine: Annotated[str, _row_of(ENGINES), AnyCase] = "auto"
    """On a CPU, `auto` is the first that serves of ONNX Runtime, CTranslate2 and transformers; on a GPU, the last."""
    precision: Annotated[Literal["auto", "int8", "float16", "bfloat16", "float32"], AnyCase] = "auto"
    """`auto` is int8 on a CPU, but float32 on transformers; and on a GPU, the narrowest float that is safe there."""
    device: Annotated[str, AnyCase] = Field(default="auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    """`auto`, `cpu`, `cuda` or `cuda:N`."""
    threads: int | None = Field(default=None, ge=1)
    """By default, as many as the CPUs that the process may really use."""
    profile: Annotated[str, _row_of(PROFILES), AnyCase] = "auto"
    """The model's habits: `copies` or `rewrites`. By default they are recognised from the checkpoint."""
    server: str | None = None
    """The address of Ollama or another OpenAI-compatible server. `name` is then its name for the model."""
    context: int | None = Field(default=None, ge=256)
    """The most tokens that a chat model is given and writes. By default 4,096, or all that a server has."""
    revision: str | None = Field(default=None, min_length=1, coerce_numbers_to_str=True)
    """A branch, tag or commit of a model on the hub. Naming a model clears it, and with it no fallback is used."""

    @field_validator("server")
    @classmethod
    def _address(cls, value: str | None) -> str | None:
        if value is None:
            return None
        parts = urlsplit(value.strip() if "://" in value else f"http://{value.strip()}")
        if parts.username or parts.password or parts.query:
            raise ValueError("holds a password or key, which would be stored. Put the key in PEEKSUM_API_KEY")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("is not an address. Give one such as http://localhost:11434")
        path = re.sub(r"/(?:v1(?:/chat/completions)?|api(?:/chat)?)$", "", parts.path.rstrip("/"))
        return f"{parts.scheme}://{parts.netloc}{path}"


class SelectSettings(Section):
    method: Annotated[
        Literal["salience", "lexrank", "centroid", "lead"] | SkipJsonSchema[Callable[..., Any]], AnyCase
    ] = "salience"
    """How sentences are scored. In Python, also a function `(sentences, query) -> scores`."""
    salience: Path | None = None
    """A model written by `peeksum fit`, instead of the shipped one."""
    reranker: OptionalModel = "auto"
    """Judges a query's best matches: `auto`, `none` or a cross-encoder. `auto` is none without a writer."""
    unanswered: Annotated[Literal["general", "empty"] | None, AnyCase] = None
    """What a query with no answer gets. By default `general`, but `empty` in sections and combinations."""


class PassageSettings(Section):
    method: Annotated[Literal["select", "split", "first", "whole", "none"], AnyCase] = "select"
    """What the model reads: chosen sentences, every chunk, the first window, everything at once, or nothing."""
    tokens: int | None = Field(default=None, ge=16)
    """The size of a passage. By default it follows the model."""
    recursive: bool = False
    """Summarize the summaries until they fit the budget."""


class GenerateSettings(Section):
    beams: int = Field(default=1, ge=1, le=64)
    """1 is greedy decoding."""
    min_new_tokens: int = Field(default=0, ge=0)
    """Per passage. A checkpoint's own minimum is not inherited."""
    max_new_tokens: int | None = Field(default=None, ge=1)
    """Per passage. By default it follows the model."""
    length_penalty: float | None = None
    """For beam search. By default, the checkpoint's."""
    no_repeat_ngram_size: int = Field(default=0, ge=0)
    """0 is off. A checkpoint's own value is not inherited."""
    prompt: str | None = None
    """Put before each passage, or around `{text}`, with any `{query}`, `{words}` and `{language}` filled in."""
    batch_size: int | None = Field(default=None, ge=1)
    """The most passages that are decoded together. By default it follows the device."""
    instruction: str | None = None
    """Told to a chat model, such as "Write for a reader who is not a specialist"."""

    @model_validator(mode="after")
    def _ordered(self) -> "GenerateSettings":
        if self.max_new_tokens is not None and self.min_new_tokens > self.max_new_tokens:
            raise ValueError("min_new_tokens is above max_new_tokens. Lower it")
        return self


class ConstraintSettings(Section):
    ban: tuple[str, ...] = ()
    """Words and phrases that never appear. `*` stands for the rest of a word."""
    bias: dict[str, float] = {}
    """Added to the score of a phrase's last token. Needs the transformers engine."""
    supported: bool = True
    """Replace a generated sentence whose names, numbers or content the source lacks."""
    retries: int = Field(default=2, ge=0, le=10)
    """How often a passage is decoded again after a banned word got through."""
    entailment: OptionalModel = "auto"
    """The model that checks meaning: `auto`, `none` or a name. `auto` is none for a model that copies."""

    @field_validator("ban", mode="before")
    @classmethod
    def _phrases(cls, value: Any) -> Any:
        if isinstance(value, str | int | float | None):
            value = [value]
        if not isinstance(value, list | tuple | set | frozenset):
            return value
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [str(item) if type(item) in (int, float) else item for item in items if item is not None]


class MergeSettings(Section):
    method: Annotated[Literal["coverage", "mmr", "concatenate"], AnyCase] = "coverage"
    """How sentences are chosen to fill the budget."""
    fill: bool = True
    """Make up a short summary with more passages, and then with source sentences."""


class SectionSettings(Section):
    title: str = Field(min_length=1, coerce_numbers_to_str=True)
    """Its heading."""
    query: str | None = None
    """What belongs in it: a question, or a list of keywords. Without one, it is an overview."""
    style: Annotated[Literal["paragraph", "bullets"], AnyCase] = "paragraph"
    """How its sentences are laid out."""
    share: float = Field(default=1, gt=0)
    """Its claim on the budget, beside those of the other sections."""
    instruction: str | None = None
    """Told to a chat model for this section alone."""


class PipelineConfig(Section):
    """A pipeline's settings, after `extends` and overrides have been applied."""

    format: int = Field(default=FORMAT, ge=1)
    """The version of this file format."""
    words: int | str = 200
    """The length: a number of words, or a share of the document such as `5%`."""
    sentences: int | None = Field(default=None, ge=1)
    """The length in sentences, instead of words."""
    deadline: float | None = Field(default=None, gt=0)
    """Seconds allowed for each document."""
    cache: bool = True
    """Keep generated passages between runs."""
    model: ModelSettings = ModelSettings()
    select: SelectSettings = SelectSettings()
    passages: PassageSettings = PassageSettings()
    generate: GenerateSettings = GenerateSettings()
    constraints: ConstraintSettings = ConstraintSettings()
    merge: MergeSettings = MergeSettings()
    language: str = "auto"
    """The documents' language, such as `de`. By default it is detected in each."""
    sections: tuple[SectionSettings, ...] = ()
    """Parts of the summary, each with its own query. They share the budget."""

    @field_validator("sections", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        if isinstance(value, str | Mapping) or any(isinstance(one, str) for one in value or ()):
            raise ValueError("is a list. Write each section as `- {title: Costs, query: What did it cost?}`")
        return value or ()

    @field_validator("sections")
    @classmethod
    def _distinct(cls, value: tuple[SectionSettings, ...]) -> tuple[SectionSettings, ...]:
        titles = [section.title for section in value]
        if twice := next((title for title in titles if titles.count(title) > 1), None):
            raise ValueError(f"two sections are called {twice!r}. Rename one")
        return value

    @field_validator("language")
    @classmethod
    def _code(cls, value: str) -> str:
        return "auto" if value.strip().lower() == "auto" else language_named(value).code

    @field_validator("format")
    @classmethod
    def _readable(cls, value: int) -> int:
        if value > FORMAT:
            raise ValueError(f"format {value} is newer than this release reads. Upgrade peeksum")
        return value

    @field_validator("words", mode="before")
    @classmethod
    def _length(cls, value: Any) -> int | str:
        return parse_words(value)


def parse_words(value: Any) -> int | str:
    """A number of words, or a share written like `5%`."""
    text = str(value).strip()
    if re.fullmatch(r"(\d+|\d{1,3}(,\d{3})+)(\.0)?", text) and (words := int(float(text.replace(",", "")))):
        return words
    if (share := re.fullmatch(r"(\d*\.?\d+) ?%", text)) and 0 < float(share[1]) <= 100:
        return f"{share[1]}%"
    raise ConfigError(f"{value!r} is not a length. Give a number of words (200) or a share up to 100% (5%)")


S = TypeVar("S", bound=Section)


def validate(section: type[S], values: Mapping[str, Any], where: str) -> S:
    """`values` as a `section`, or one line that names the key at fault."""
    try:
        return section.model_validate(values)
    except ValidationError as failure:
        error = failure.errors()[0]
        path = [str(part) for part in error["loc"] if "[" not in str(part)]  # drop the names of union members
        cause = error.get("ctx", {}).get("error")
        if isinstance(cause, _UnknownKeyError):
            message = cause.explain(path)
        elif error["type"] == "missing":
            message = f"`{'.'.join(path)}` is missing. Add it."
        elif error["type"] == "model_type":
            message = f"`{'.'.join(path)}` holds keys, not a value. Write, for example, `model: {{name: ...}}`."
        else:
            fault = cause or f"{error['msg'].replace('Input should', 'should')}, not {error['input']!r:.80}"
            message = f"`{'.'.join(path)}`: {fault}." if path else f"{fault}."
        raise ConfigError(f"{where}: {message}") from None
