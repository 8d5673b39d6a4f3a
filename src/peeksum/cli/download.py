"""`peeksum download`."""

from pathlib import Path
from typing import Annotated

import typer

from peeksum.cli.terminal import say, show


def download(
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="A hub model or a folder. By default, that of the presets.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="DIR", help="Write a folder for --model that needs no network."),
    ] = None,
) -> None:
    """Fetch and convert a model ahead of time, and print its folder."""
    from peeksum.models.conversion import export_model
    from peeksum.models.fallback import choose_card
    from peeksum.summarize.config import load_config

    wanted = load_config(overrides=None if model is None else {"model.name": model}).model
    card, substitution = choose_card(wanted.name, wanted.fallback)
    folder, warnings = export_model(card, output)
    for warning in [*substitution, *warnings]:
        say(f"warning: {warning}")
    show(str(folder))
