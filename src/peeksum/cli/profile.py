"""`peeksum profile`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from peeksum.cli.terminal import say, show


def _list(help: str) -> Any:
    return typer.Option(metavar="A,B,...", help=help, rich_help_panel="What to vary (the first is the starting point)")


def profile(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Where the results go.")],
    model: Annotated[str | None, typer.Option(help="A model on the hub, or a folder.")] = None,
    random_weights: Annotated[
        bool, typer.Option("--random-weights", help="Time the model's shape, without fetching its weights.")
    ] = False,
    engines: Annotated[str | None, _list("ENGINE or ENGINE:PRECISION. By default auto,transformers.")] = None,
    beams: Annotated[str | None, _list("By default 1,2,4.")] = None,
    input_tokens: Annotated[str | None, _list("By default a half, an eighth and all of the window.")] = None,
    output_tokens: Annotated[str | None, _list("By default 32,16,64.")] = None,
    batch: Annotated[str | None, _list("Passages to a call. By default 1,4.")] = None,
    callers: Annotated[str | None, _list("Threads that call at once. By default 1,4.")] = None,
    repeats: Annotated[int, typer.Option(help="Measurements of each combination.")] = 3,
    full: Annotated[bool, typer.Option("--full", help="Try every combination. This can take hours.")] = False,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    threads: Annotated[int | None, typer.Option(help="By default, every usable CPU.")] = None,
) -> None:
    """Show where a model's time goes on this machine, and what to change first."""
    given = {name: value for name, value in locals().items() if value is not None and name != "output"}
    from peeksum.evaluate.profiling.profile import profile as run
    from peeksum.evaluate.report.plaintext import profile_table

    result = run(given, output, say)
    for warning in result["warnings"]:
        say(f"warning: {warning}")
    show(profile_table(result))
    show(f"Report: {output / 'profile.html'}")
