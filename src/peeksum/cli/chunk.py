"""`peeksum chunk`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from peeksum.cli.count import Encoding, Inputs, Tokenizer, documents, load_counter
from peeksum.cli.terminal import show


def chunk(
    inputs: Inputs,
    tokenizer: Tokenizer = None,
    max_tokens: Annotated[int, typer.Option(help="The most tokens in a chunk, without special tokens.")] = 512,
    overlap: Annotated[int, typer.Option(help="The most tokens that a chunk repeats from the one before.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON object per chunk.")] = False,
    encoding: Encoding = None,
) -> None:
    """Cut each document into chunks that fit a token limit."""
    from peeksum.chunking.splitting import check_limits, split

    check_limits(max_tokens, overlap)
    _, counter = load_counter(tokenizer)
    for document in documents(inputs, as_json, encoding):
        chunks = split(document, counter, max_tokens, overlap)
        for index, part in enumerate(chunks):
            if as_json:
                place = {"page": document.page_at(part.start), "heading": document.heading_at(part.start)}
                show(json.dumps({"id": document.id, "index": index, **asdict(part), **place}))
            else:
                label = f"{document.id} {index + 1}/{len(chunks)}: {part.tokens} tokens, {part.start}-{part.end}"
                show(f"--- {label}\n{part.text}\n")
