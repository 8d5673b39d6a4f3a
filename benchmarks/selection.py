"""The selectors' ROUGE-1 and speed, and the command that fits the shipped salience model.

python benchmarks/selection.py quality | speed | ship
"""

import sys
import time
from statistics import fmean

from corpus import WORDS, examples, machine, row

from peeksum import Pipeline
from peeksum.evaluate.crossvalidation import cross_validate, fitted_extractor, scores
from peeksum.selection.salience.fitting import fit_salience
from peeksum.selection.salience.model import SHIPPED


def quality() -> None:
    everything = examples()
    pooled = cross_validate(everything)
    row("Set, words", "`lead`", "`centroid`", "`lexrank`", "Other sets only", "As shipped", "After `fit`")
    for name, words in WORDS.items():
        own = [example for example in everything if example.kind == name]
        texts = {example.document.text for example in own}  # qmsum and qmsum_query hold the same meetings
        pipelines = [
            Pipeline.from_config("lead"),
            *(Pipeline.from_config("extract", {"select.method": method}) for method in ("centroid", "lexrank")),
            fitted_extractor([example for example in everything if example.document.text not in texts]),
        ]
        shipped = fmean(score for score, example in zip(pooled, everything, strict=True) if example.kind == name)
        row(f"{name}, {words}", *(fmean(scores(one, own)) for one in pipelines), shipped, fmean(cross_validate(own)))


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
    fit_salience(examples()).save(SHIPPED)
    print(f"Wrote {SHIPPED.name}, {SHIPPED.stat().st_size / 1000:.0f} kB, in {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    {"quality": quality, "speed": speed, "ship": ship}[sys.argv[1]]()
