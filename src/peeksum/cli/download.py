"""`peeksum download`."""

from pathlib import Path
from typing import Annotated

import typer

from peeksum.cli.terminal import say, show


def download(
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="A hub model or a folder. By default, that of the preset.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="DIR", help="Write a folder for --model that needs no network."),
    ] = None,
    config: Annotated[
        str, typer.Option("-c", "--config", metavar="PRESET|FILE", help="The pipeline whose models to fetch.")
    ] = "select",
) -> None:
    """Fetch and convert every model that a pipeline uses, and print where the writer is."""
    from peeksum.summarize.config import load_config
    from peeksum.summarize.fetching import fetch_models

    place, warnings = fetch_models(load_config(config, None if model is None else {"model.name": model}), output)
    for warning in warnings:
        say(f"warning: {warning}")
    if place:
        show(str(place))
