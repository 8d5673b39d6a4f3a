"""`peeksum fit`."""

from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from peeksum.cli.count import Encoding
from peeksum.cli.terminal import say, show
from peeksum.errors import ConfigError


def fit(
    data: Annotated[Path, typer.Argument(help="Documents with summaries: JSONL, CSV, Parquet or a folder of pairs.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="Where the model goes.")],
    words: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The length to aim for. By default, that of the summaries.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Fit a salience model on your own documents and summaries."""
    from peeksum.evaluate.crossvalidation import FOLDS, cross_validate, read_examples, scores
    from peeksum.evaluate.data import reading_warnings
    from peeksum.selection.salience.fitting import fit_salience
    from peeksum.selection.salience.model import SalienceModel
    from peeksum.summarize.pipeline import Pipeline

    if output.exists() and not (output.is_file() and not output.stat().st_size):
        try:
            SalienceModel.load(output)
        except ConfigError:
            raise ConfigError(f"{output}: exists, and is not a salience model. Choose another name.") from None
    examples = read_examples(data, words, encoding)
    for warning in reading_warnings(example.document for example in examples):
        say(f"warning: {warning}")
    say(f"Fitting on {len(examples)} documents, for summaries of {examples[0].words} words")
    own = fmean(cross_validate(examples))
    shipped = fmean(scores(Pipeline.from_config("extract"), examples))
    fit_salience(examples).save(output)
    show(
        f"ROUGE-1 of `extract`: {own:.1f} fitted ({FOLDS}-fold cross-validation), {shipped:.1f} with the shipped model"
    )
    if seen := sum(SalienceModel.load().was_fitted_on(example.document.text) for example in examples):
        say(f"warning: The shipped model was fitted on {seen} of these documents, so its score is too high.")
    elif own < shipped:
        say("warning: The shipped model does better. Keep it, or fit on more documents.")
    show(f"Wrote {output}. Use it with --set select.salience={output}")
