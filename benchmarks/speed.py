"""The default pipeline beside what users run today: a float32 `generate()` loop over every window.

    python benchmarks/speed.py papers | shares | report | deadline | start

Warm, with the cache off, on BART. `papers` takes about half an hour on two cores, nearly all of it in the loop.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

from corpus import BART, SHARED, examples, machine, row, timed

from peeksum import Document, Pipeline, Summary, read
from peeksum.evaluate.metrics import rouge1
from peeksum.selection.salience.fitting import Example, fit_salience

SETTINGS = {"model.name": BART, "cache": False}
REPORT = SHARED / "documents" / "crs-report.md"


class PlainLoop:
    """The checkpoint as it comes: float32, four beams, its own minimum length."""

    def __init__(self) -> None:
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(BART)
        self.model = AutoModelForSeq2SeqLM.from_pretrained(BART)
        self.model.generate(**self.tokenizer("Warm up.", return_tensors="pt"), min_length=0, max_length=4)

    def __call__(self, text: str) -> str:
        import torch

        ids, tokenizer = self.tokenizer(text, add_special_tokens=False, verbose=False).input_ids, self.tokenizer
        windows = [
            [tokenizer.bos_token_id, *ids[at : at + 1022], tokenizer.eos_token_id] for at in range(0, len(ids), 1022)
        ]
        outputs = [self.model.generate(torch.tensor([window]))[0] for window in windows]
        return " ".join(tokenizer.batch_decode(outputs, skip_special_tokens=True))


def typical(pipeline: Pipeline, document: Document, words: int) -> tuple[float, Summary]:
    """The median of three runs."""
    return sorted((timed(pipeline, document, words) for _ in range(3)), key=lambda run: run[0])[1]


def five_papers(folder: str) -> tuple[list[Example], dict[str, object]]:
    """The papers nearest to 6,000 words, and settings whose salience model has not seen them."""
    ranked = sorted(examples("plos"), key=lambda example: abs(len(example.document.text.split()) - 6000))
    fit_salience([*ranked[5:], *examples("crs", "qmsum", "qmsum_query", "squality")]).save(Path(folder) / "s.json")
    return ranked[:5], SETTINGS | {"select.salience": Path(folder) / "s.json"}


def papers() -> None:
    with tempfile.TemporaryDirectory() as folder:
        five, settings = five_papers(folder)
        pipeline, loop = Pipeline.from_config("select", settings), PlainLoop()
    pipeline(five[0].document, 60)
    row("Words", "Loop, s", "peeksum, s", "Ratio", "Loop, words", "peeksum, words", "Loop, ROUGE-1", "peeksum, ROUGE-1")
    rows = []
    for paper in five:
        fast, summary = typical(pipeline, paper.document, 230)
        slow, text = timed(loop, paper.document.text)
        lengths = [len(one.split()) for one in (paper.document.text, text, summary.text)]
        scores = [rouge1(one, paper.references) for one in (text, summary.text)]
        rows.append([lengths[0], slow, fast, slow / fast, *lengths[1:], *scores])
        row(*rows[-1])
        print(summary.tokens, summary.text, file=sys.stderr)
    row("median", *(median(column) for column in list(zip(*rows, strict=True))[1:]))


def shares() -> None:
    """From the loop to the pipeline one change at a time, on the first of the five papers."""
    with tempfile.TemporaryDirectory() as folder:
        [paper, *_], settings = five_papers(folder)
        reference = settings | {"model.engine": "transformers"}
        steps = {
            "greedy, and stopped at a sentence's end": Pipeline.from_config(
                "select", reference | {"generate.batch_size": 1}
            ),
            "as one batch": Pipeline.from_config("select", reference | {"generate.batch_size": 32}),
            "on CTranslate2 int8": Pipeline.from_config("select", settings),
            "on ONNX Runtime int8": Pipeline.from_config("select", settings | {"model.engine": "onnxruntime"}),
        }
    for pipeline in steps.values():
        pipeline(paper.document, 20)
    loop = PlainLoop()
    passages = steps["on CTranslate2 int8"](paper.document, 230).passages
    seconds = {
        "the loop": timed(loop, paper.document.text)[0],
        "over the selected passages only": sum(timed(loop, passage.text)[0] for passage in passages),
    }
    seconds |= {name: typical(pipeline, paper.document, 230)[0] for name, pipeline in steps.items()}
    row("Step", "Seconds", "Gain", "Against the loop")
    for (name, now), before in zip(seconds.items(), [seconds["the loop"], *seconds.values()], strict=False):
        row(name, now, before / now, seconds["the loop"] / now)


def report() -> None:
    pipeline, loop, document = Pipeline.from_config("select", SETTINGS), PlainLoop(), read(REPORT)
    pipeline(document, 60)
    fast, summary = typical(pipeline, document, 200)
    slow, _ = timed(loop, document.text)
    length = len(summary.text.split())
    print(
        f"loop {slow:.0f} s, peeksum {fast:.1f} s, ratio {slow / fast:.0f}; "
        f"{length} words, {share(summary):.0%} generated"
    )


def deadline() -> None:
    pipeline = Pipeline.from_config("select", SETTINGS | {"deadline": 5, "words": 400})
    pipeline.load()
    runs = [timed(pipeline, story.document) for story in examples("squality")]
    seconds, generated = sorted(run[0] for run in runs), [share(run[1]) for run in runs]
    print(
        f"{sum(one <= 5.5 for one in seconds)} of {len(runs)} within 5.5 s "
        f"(median {median(seconds):.1f}, slowest {seconds[-1]:.1f})"
    )
    print(f"at least {min(len(run[1].text.split()) for run in runs)} words")
    print(f"generated: {fmean(generated):.0%} on average, {min(generated):.0%} at least")


# The real command, which says when its first passage reaches the model, and at its end how much memory it held.
WATCHED = """
import atexit, sys, time
from peeksum.cli import main
from peeksum.summarize.writers.seq2seq import Seq2SeqWriter as Writer
write = Writer.write
Writer.write = lambda *arguments: print(time.time()) or write(*arguments)
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0], "torch" in sys.modules))
main()
"""


def start() -> None:
    """A warm command, from the start of its process. The median of five."""
    runs = []
    for _ in range(5):
        began = time.time()
        output = subprocess.check_output([sys.executable, "-c", WATCHED, "summarize", str(REPORT), "--no-cache"])
        reached, *_, last = output.decode().splitlines()
        runs.append((float(reached) - began, time.time() - began, *last.split()))
    seconds, whole, kilobytes, torch = sorted(runs)[2]
    print(f"at the model after {seconds:.2f} s, done after {whole:.1f} s")
    print(f"peak {int(kilobytes) * 1024 / 1e6:.0f} MB, torch imported: {torch}")


def share(summary: Summary) -> float:
    """Of the summary's words, those that were generated."""
    return sum(len(one.text.split()) for one in summary.sentences if one.origin == "generated") / len(
        summary.text.split()
    )


if __name__ == "__main__":
    print(machine())
    {"papers": papers, "shares": shares, "report": report, "deadline": deadline, "start": start}[sys.argv[1]]()
