"""A preset that writes, beside `extract`, on documents that the salience model has not seen.

python benchmarks/writing.py FOLDER-FOR-FOLDS PRESET SET:COUNT... [KEY=VALUE...]

Each summary goes to stderr, to be read. The documents are evenly spaced through their set.
"""

import sys
from pathlib import Path
from statistics import fmean, median

from corpus import examples, fold_models, machine, row

from peeksum import Pipeline
from peeksum.evaluate.metrics import rouge1
from peeksum.selection.salience.model import fingerprint
from peeksum.summarize.config import parse_assignments


def main(folder: str, preset: str, *arguments: str) -> None:
    models = fold_models(Path(folder))
    settings = {"cache": False} | parse_assignments(one for one in arguments if "=" in one)
    pipelines = {
        path: [Pipeline.from_config(name, settings | {"select.salience": path}) for name in (preset, "extract")]
        for path in set(models.values())
    }
    print(machine())
    row("Set, words", "Documents", f"`{preset}`", "`extract`", "Generated, %", "Median seconds")
    for name, count in (one.split(":") for one in arguments if "=" not in one):
        own, results = examples(name), []
        for example in own[1 :: len(own) // int(count)][: int(count)]:
            pair = [
                one(example.document, example.words) for one in pipelines[models[fingerprint(example.document.text)]]
            ]
            scores = [rouge1(summary.text, example.references) for summary in pair]
            written = sum(len(one.text.split()) for one in pair[0].sentences if one.origin == "generated")
            results.append((*scores, 100 * written / max(len(pair[0].text.split()), 1), pair[0].seconds["total"]))
            heading = f"{example.document.id} {example.document.query or ''} {[round(one, 1) for one in results[-1]]}"
            print(heading, pair[0].text, "", sep="\n", file=sys.stderr, flush=True)
        *means, seconds = zip(*results, strict=True)
        row(f"{name}, {own[0].words}", len(results), *map(fmean, means), median(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
