"""How an experiment names a data set."""

import unicodedata
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from peeksum.summarize.schema import Section, parse_words

FORMAT = 1


def _readable(value: int) -> int:
    if value > FORMAT:
        raise ValueError(f"format {value} is newer than this release reads. Upgrade peeksum")
    return value


def _printable(name: str) -> str:
    name = " ".join(name.split())
    if not name or any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise ValueError(f"{name!r} is not a name. Use text without control characters")
    return name


Format = Annotated[int, Field(ge=1), AfterValidator(_readable)]
Name = Annotated[str, AfterValidator(_printable)]
OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list | tuple | None) else [value])


class ColumnNames(Section):
    """Columns in any letter case. One that is named here must exist."""

    id: str | None = None
    """By default `id`, or else the row's number."""
    document: str = "document"
    summary: Annotated[tuple[str, ...] | None, OneOrMore] = Field(default=None, min_length=1)
    """One column or several. By default `summaries`, or else `summary`."""
    query: str | None = None
    """By default `query`, if there is one."""


class Dataset(Section):
    """An entry of `datasets`, or a manifest."""

    format: Format = FORMAT
    name: Name | None = None
    """By default, the name of the file."""
    path: Path | None = None
    """A JSONL, CSV, TSV or Parquet file, a folder of pairs, or a manifest."""
    hub: str | None = None
    """A data set on the Hugging Face hub, instead of `path`."""
    subset: str | None = None
    split: str = "test"
    revision: str | None = None
    columns: ColumnNames = ColumnNames()
    query_in_first_line: bool = False
    """The first line of each document is its query."""
    limit: int | None = Field(default=None, ge=1)
    """Test this many documents, drawn by the seed."""
    seed: int | None = Field(default=None, ge=0)
    """By default, the experiment's."""
    words: int | str | None = None
    """The length of the summaries, for every strategy that does not set its own."""
    skip_invalid: bool = False
    """Leave out rows that cannot be used, with a warning, instead of stopping."""
    about: str | None = None
    licence: str | None = None
    checked: str | None = None
    """What a manifest's columns and licence were checked against."""

    @field_validator("words", mode="before")
    @classmethod
    def _length(cls, value: Any) -> int | str | None:
        return None if value is None else parse_words(value)

    @model_validator(mode="after")
    def _one_source(self) -> "Dataset":
        if (self.path is None) == (self.hub is None):
            raise ValueError("a data set has either `path` or `hub`. Give exactly one")
        if self.path and (stray := self.model_fields_set & {"subset", "split", "revision"}):
            raise ValueError(f"`{min(stray)}` applies only to a `hub` data set. Remove it")
        return self

    @property
    def label(self) -> str:
        """What the results call it."""
        return self.name or (self.path.stem if self.path else str(self.hub).rpartition("/")[2])
