"""`peeksum count`, and what `peeksum chunk` shares with it."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from peeksum.cli.terminal import say, show

if TYPE_CHECKING:
    from peeksum.chunking import TokenCounter
    from peeksum.reading import Document

Inputs = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help="Files, folders, JSONL or CSV collections, or - for stdin.")
]
Tokenizer = Annotated[
    str | None,
    typer.Option(
        help="cl100k_base, a .tiktoken or tokenizer.json file, a model folder or a hub model.",
        show_default="the default model's",
    ),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of text files, such as windows-1252.", show_default="detected")
]


def count(
    inputs: Inputs,
    tokenizer: Tokenizer = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON object per document.")] = False,
    encoding: Encoding = None,
) -> None:
    """Count each document's tokens exactly, without special tokens."""
    name, counter = load_counter(tokenizer)
    for document in documents(inputs, as_json, encoding):
        tokens = counter.count(document.text)
        show(
            json.dumps({"id": document.id, "tokens": tokens, "tokenizer": name})
            if as_json
            else f"{tokens}\t{document.id}"
        )


def load_counter(tokenizer: str | None) -> tuple[str, "TokenCounter"]:
    """The tokenizer that was named, or else the one that `summarize` would use; and its name."""
    from peeksum.chunking import TokenCounter

    if tokenizer is not None:
        return tokenizer, TokenCounter.load(tokenizer)
    from peeksum.models.fallback import choose_model, is_old_news
    from peeksum.summarize.config import load_config

    default = load_config().model
    name, folder, warning = choose_model(default.name, default.fallback, weights=False)
    if warning and not is_old_news(warning, default):
        say(f"warning: {warning}")
    return name, TokenCounter.load(folder)


def documents(inputs: list[str], as_json: bool, encoding: str | None) -> Iterator["Document"]:
    """The documents that can be read. The others are reported, and after the last one make the exit status 1."""
    from peeksum.reading import Unreadable, read_all

    failed = False
    for document in read_all(inputs, encoding=encoding):
        if isinstance(document, Unreadable):
            failed = True
            say(f"error: {document.error}")
            if as_json:
                show(json.dumps({"id": document.id, "error": document.error}))
            continue
        for warning in document.warnings:
            say(f"warning: {warning}" if warning.startswith(document.id) else f"warning: {document.id}: {warning}")
        yield document
    if failed:
        raise typer.Exit(1)
