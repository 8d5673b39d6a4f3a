"""The selectors' ROUGE-1 and speed, and the command that fits the shipped salience model.

python benchmarks/selection.py quality FOLDER-FOR-FOLDS | speed | ship
"""

import sys
import time
from pathlib import Path
from statistics import fmean

from corpus import WORDS, examples, fold_models, machine, row, tokenized, training

from peeksum import Pipeline
from peeksum.evaluate.crossvalidation import scores
from peeksum.selection.salience.fitting import fit_salience
from peeksum.selection.salience.model import SHIPPED, fingerprint


def quality() -> None:
    models = fold_models(Path(sys.argv[2]))
    fitted = {path: Pipeline.from_config("extract", {"select.salience": path}) for path in set(models.values())}
    plain = [
        Pipeline.from_config("lead"),
        *(Pipeline.from_config("extract", {"select.method": method}) for method in ("centroid", "lexrank")),
    ]
    sets = {f"{name}, {words}": examples(name) for name, words in WORDS.items()}
    row("Set, words", "`lead`", "`centroid`", "`lexrank`", "`salience`")
    for title, own in (sets | {"plos in lower case, 230": list(map(tokenized, examples("plos")))}).items():
        held_out = fmean(scores(fitted[models[fingerprint(one.document.text)]], [one])[0] for one in own)
        row(title, *(fmean(scores(pipeline, own)) for pipeline in plain), held_out)


def speed() -> None:
    print(machine())
    lines = [line for example in examples("plos", "crs", "squality") for line in example.document.text.splitlines()]
    pipelines = [Pipeline.from_config("extract", {"select.method": method}) for method in ("salience", "lexrank")]
    row("Words", "`salience`, ms", "`lexrank`, ms", "Ratio")
    for words in (10_000, 100_000, 1_000_000):
        taken, count = [], 0
        while count < words:
            taken.append(lines[len(taken) % len(lines)])
            count += len(taken[-1].split())
        best = []
        for pipeline in pipelines:
            runs = [pipeline("\n".join(taken), 230).seconds for _ in range(3)]
            best.append(1000 * min(run["select"] + run["merge"] for run in runs))
        row(f"{words:,}", round(best[0]), round(best[1]), best[0] / best[1])


def ship() -> None:
    began = time.perf_counter()
    fit_salience(training()).save(SHIPPED)
    print(f"Wrote {SHIPPED.name}, {SHIPPED.stat().st_size / 1000:.0f} kB, in {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    {"quality": quality, "speed": speed, "ship": ship}[sys.argv[1]]()
