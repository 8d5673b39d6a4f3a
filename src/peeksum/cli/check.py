"""`peeksum check`."""

import json
import os
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from peeksum.cli.terminal import say, show
from peeksum.errors import ConfigError, InputError

if TYPE_CHECKING:
    from peeksum.reading import Document


def check(
    summary: Annotated[str, Argument(metavar="SUMMARY", help="A file with the summary, or - for stdin.")],
    sources: Annotated[list[str], Argument(metavar="SOURCE...", help="The files or folders that it summarizes.")],
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each sentence.")] = False,
    entailment: Annotated[str, Option(metavar="NAME", help="auto, none, or an entailment model.")] = "auto",
    language: Annotated[str | None, Option(metavar="CODE", help="Such as de. By default it is detected.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="Of text files that are not UTF-8.")] = None,
    offline: Annotated[bool, Option("--offline", help="Use only what is on disk.")] = False,
) -> None:
    """Check each sentence of any summary against its sources. Exit status 1 means that some are not supported."""
    if offline:
        os.environ["HF_HUB_OFFLINE"] = "1"  # huggingface_hub reads it once, on import
    from peeksum.results.verdicts import as_text
    from peeksum.summarize import checker

    try:
        written, *others = _read([summary], encoding, language)
        if others:
            raise ConfigError(f"{summary}: holds several documents. Give one summary, and then its sources.")
        sentences = checker.check(written, _read(sources, encoding, language), entailment=entailment)
    except InputError as error:  # a script must not take a missing file for an unsupported sentence
        raise ConfigError(str(error)) from None
    show("\n".join(json.dumps(sentence.to_dict()) for sentence in sentences) if as_json else as_text(sentences))
    if not all(sentence.supported for sentence in sentences):
        raise typer.Exit(1)


def _read(names: list[str], encoding: str | None, language: str | None) -> list["Document"]:
    from peeksum.reading import Unreadable, read_all

    documents = []
    for document in read_all(names, encoding=encoding, language=language):
        if isinstance(document, Unreadable):
            raise InputError(document.error)
        for warning in document.warnings if document.has_prose else ():  # rows are checked as they are
            say(f"warning: {warning}" if warning.startswith(document.id) else f"warning: {document.id}: {warning}")
        documents.append(document)
    if not documents:
        raise InputError(f"{names[0]}: holds no document. Check the path.")
    return documents
