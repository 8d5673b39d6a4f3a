"""The default pipeline beside what users run today: a float32 `generate()` loop over every window.

    python benchmarks/speed.py papers | release | deadline | start

Warm, with the cache off, on BART. `papers` takes about half an hour on two cores, nearly all of it in the loop.
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

from corpus import BART, SHARED, WORDS, examples, machine, row, timed, training

from peeksum import Document, Pipeline, Summary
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


def unseen_papers(folder: str, count: int) -> tuple[list[Example], dict[str, object]]:
    """The papers nearest to 6,000 words, and settings whose salience model has not seen them."""
    ranked = sorted(examples("plos"), key=lambda example: abs(len(example.document.text.split()) - 6000))
    held_out = {paper.document.id for paper in ranked[:count]}
    fit_salience([one for one in training() if one.document.id not in held_out]).save(Path(folder) / "s.json")
    return ranked[:count], SETTINGS | {"select.salience": Path(folder) / "s.json"}


def papers() -> None:
    with tempfile.TemporaryDirectory() as folder:
        five, settings = unseen_papers(folder, 5)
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


# Release 0.1.0 as a server: a paper's number in, and its seconds and summary out.
RELEASED = """
import json, sys, time
from pathlib import Path
from peeksum import Pipeline
from peeksum.chunking.fitting import fit_salience
from peeksum.evaluate.crossvalidation import read_examples
data, folder, model = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
words, ids = json.loads(sys.stdin.readline())
everything = [one for name, size in words.items() for one in read_examples(data / f"{name}.jsonl", size)]
fit_salience([one for one in everything if one.document.id not in ids]).save(folder / "old.json")
pipeline = Pipeline.from_config("select", {"model.name": model, "cache": False, "select.salience": folder / "old.json"})
pipeline(everything[0].document, 60)
for line in sys.stdin:
    [paper] = [one for one in everything if one.document.id == line.strip()]
    began = time.perf_counter()
    text = pipeline(paper.document, 230).text
    print(json.dumps([time.perf_counter() - began, text]), flush=True)
"""


def release() -> None:
    """Beside release 0.1.0, from the repository's history. The two take turns, and neither was fitted on the papers."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["git", "archive", "-o", folder / "old.tar", "893870a"], check=True)
        with tarfile.open(folder / "old.tar") as archive:
            archive.extractall(folder, filter="data")
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", folder / "old", folder], check=True
        )
        chosen, settings = unseen_papers(name, 20)
        pipeline = Pipeline.from_config("select", settings)
        pipeline(chosen[0].document, 60)
        command = [sys.executable, "-c", RELEASED, SHARED / "data", folder, BART]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(folder / "old")}, **pipes) as old:
            print(json.dumps([WORDS, [paper.document.id for paper in chosen]]), file=old.stdin)
            row("Words", "0.1.0, s", "Now, s", "Ratio", "0.1.0, ROUGE-1", "Now, ROUGE-1")
            rows = []
            for paper in chosen:
                print(paper.document.id, file=old.stdin)
                slow, text = json.loads(old.stdout.readline())
                fast, summary = timed(pipeline, paper.document, 230)
                scores = [rouge1(one, paper.references) for one in (text, summary.text)]
                rows.append([len(paper.document.text.split()), slow, fast, slow / fast, *scores])
                row(*rows[-1])
                print(text, summary.text, "", sep="\n", file=sys.stderr)
    row("mean", *(fmean(column) for column in list(zip(*rows, strict=True))[1:]))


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
    {"papers": papers, "release": release, "deadline": deadline, "start": start}[sys.argv[1]]()
