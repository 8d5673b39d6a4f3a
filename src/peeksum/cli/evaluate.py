"""`peeksum evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from peeksum.cli.count import Encoding
from peeksum.cli.terminal import say, show


def evaluate(
    experiment: Annotated[Path, typer.Argument(help="A YAML file of data sets and strategies.", show_default=False)],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Where the results go.")],
    latency_budget: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Recommend only what does 95% of the documents in time.")
    ] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Discard the work that DIR holds.")] = False,
    encoding: Encoding = None,
) -> None:
    """Find which strategy is best on your documents, within your latency budget."""
    from peeksum.evaluate.evaluation import evaluate as run
    from peeksum.evaluate.report.plaintext import comparison_table

    evaluation = run(
        experiment, output, latency_budget=latency_budget, restart=restart, progress=say, encoding=encoding
    )
    for warning in evaluation.warnings:
        say(f"warning: {warning}")
    show(comparison_table(evaluation))
    show(f"Report: {output / 'report.html'}")
    if evaluation.failures:
        raise typer.Exit(1)
