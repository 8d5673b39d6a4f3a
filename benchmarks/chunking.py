"""Time token counts and chunking beside their peers, on one thread. Prints Markdown tables.

    python benchmarks/chunking.py --ranks cl100k_base.tiktoken --model MODEL_FOLDER English=a.jsonl,b.jsonl Code='*.py'

A corpus is NAME=FILES. A JSONL file gives its `document` fields; any other is cut into documents of 50,000 characters.
"First" is a newly loaded tool on text that it has not seen, and "repeat" is the same text again. Each figure is the
best of several rounds, in CPU time. Counts that differ from the first row's are reported beside the tool's name.
"""

import argparse
import gc
import glob
import json
import os
import time
from functools import partial
from pathlib import Path

os.environ |= {"TOKENIZERS_PARALLELISM": "false", "RAYON_NUM_THREADS": "1", "TIKTOKEN_CACHE_DIR": ""}

import regex
import tiktoken
from tiktoken.load import load_tiktoken_bpe
from tokenizers import Tokenizer

from peeksum.chunking import TokenCounter, _native, pretokenize, split

PATTERN = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
LIMIT = 510
DOCUMENT = 50_000


def length_of(function):
    return lambda text: len(function(text))


def piece_tools(args):
    return {
        "regex": lambda: length_of(regex.compile(PATTERN.replace("$", r"\Z")).findall),
        "peeksum, strings": lambda: length_of(pretokenize),
        "peeksum, boundaries": lambda: _native.count_pieces,
    }


def cl100k_tools(args):
    import gigatoken
    import splintr

    def load_tiktoken():
        ranks = load_tiktoken_bpe(args.ranks)
        return tiktoken.Encoding("cl100k", pat_str=PATTERN, mergeable_ranks=ranks, special_tokens={})

    return {
        "tiktoken": lambda: length_of(load_tiktoken().encode_ordinary),
        "splintr-rs": lambda: length_of(splintr.Tokenizer.from_pretrained("cl100k_base").encode_ordinary),
        "gigatoken": lambda: length_of(gigatoken.Tokenizer.from_tiktoken(args.ranks, "cl100k").encode),
        "peeksum": lambda: TokenCounter.load(args.ranks),
    }


def model_tokenizer(args):
    return Tokenizer.from_file(str(args.model / "tokenizer.json"))


def plain_counter(args):
    tokenizer = model_tokenizer(args)
    return lambda text: len(tokenizer.encode_batch_fast([text], add_special_tokens=False)[0])


def model_tools(args):
    return {"tokenizers": partial(plain_counter, args), "peeksum": lambda: TokenCounter.load(args.model)}


def split_tools(args):
    import chonkie
    import semchunk
    from semantic_text_splitter import TextSplitter

    return {
        "chonkie": lambda: chonkie.RecursiveChunker(model_tokenizer(args), chunk_size=LIMIT).chunk,
        "semchunk": lambda: semchunk.chunkerify(plain_counter(args), LIMIT),
        "text-splitter": lambda: TextSplitter.from_huggingface_tokenizer(model_tokenizer(args), LIMIT).chunks,
        "peeksum": lambda: partial(split, counter=TokenCounter.load(args.model), max_tokens=LIMIT),
    }


JOBS = {"pieces": piece_tools, "cl100k": cl100k_tools, "model": model_tools, "split": split_tools}


def timed(function, *arguments):
    started = time.process_time()
    result = function(*arguments)
    return time.process_time() - started, result


def measure(load, documents):
    """Seconds to load, for the first pass and for the second, and the results."""
    # New strings, because Python keeps the UTF-8 form of a string that some tool has asked for.
    documents = [document.encode().decode() for document in documents]
    gc.collect()
    loading, tool = timed(load)
    first, results = timed(lambda: list(map(tool, documents)))
    repeat, _ = timed(lambda: list(map(tool, documents)))
    return (loading, first, repeat), results, cache_bytes(tool)


def cache_bytes(tool):
    if not isinstance(tool, TokenCounter):
        return None
    counter = getattr(getattr(tool._count, "func", tool._count), "__self__", None)
    return counter and counter.cache_bytes()


def compare(job, name, documents, args):
    megabytes = sum(len(document.encode()) for document in documents) / 1e6
    tools = JOBS[job](args)
    # The tools take turns, so that a busy moment does not fall on just one of them.
    rounds = [{tool: measure(load, documents) for tool, load in tools.items()} for _ in range(args.rounds)]
    best = {tool: [min(each[tool][0][stage] for each in rounds) for stage in range(3)] for tool in tools}
    peer = next(iter(tools))
    print(f"\n{job}, {name}: {megabytes:.1f} MB in {len(documents)} documents\n")
    print(f"| Tool | First, MB/s | x {peer} | Repeat, MB/s | x {peer} | Load, ms | Cache, MB |\n" + "| --- " * 7 + "|")
    for tool, (loading, first, repeat) in best.items():
        _, results, cache = rounds[0][tool]
        if job == "split":
            note = f" ({sum(map(len, results))} chunks)"
        else:
            different = sum(ours != theirs for ours, theirs in zip(results, rounds[0][peer][1], strict=True))
            note = f" ({different} counts differ)" if different else ""
        print(
            f"| {tool}{note} | {megabytes / first:.1f} | {best[peer][1] / first:.1f} | {megabytes / repeat:.1f} "
            f"| {best[peer][2] / repeat:.1f} | {loading * 1000:.0f} | {f'{cache / 1e6:.1f}' if cache else ''} |"
        )


def scaling(args):
    cl100k, model = TokenCounter.load(args.ranks), TokenCounter.load(args.model)
    tools = {
        "pretokenize": pretokenize,
        "cl100k count": cl100k,
        "model count": model,
        "cl100k split": partial(split, counter=cl100k, max_tokens=LIMIT),
        "model split": partial(split, counter=model, max_tokens=LIMIT),
    }
    print(
        "\nMilliseconds for 250 kB and for 1 MB of one character; linear time makes the second four times the first\n"
    )
    print(f"| Text | {' | '.join(tools)} |\n" + "| --- " * (len(tools) + 1) + "|")
    for name, character in {"one letter": "a", "spaces": " ", "digits": "7"}.items():
        texts = [f"x{character * size}x" for size in (250_000, 1_000_000)]
        cells = [
            ", ".join(f"{min(timed(tool, text)[0] for _ in range(args.rounds)) * 1000:.1f}" for text in texts)
            for tool in tools.values()
        ]
        print(f"| {name} | {' | '.join(cells)} |")


def read_corpus(patterns, megabytes):
    """Distinct documents. If they are too many, an evenly spaced sample."""
    documents = []
    for pattern in patterns.split(","):
        for path in map(Path, sorted(glob.glob(pattern)) or [pattern]):  # noqa: PTH207 (a pattern may be absolute)
            text = path.read_text(encoding="utf-8")
            if path.suffix == ".jsonl":
                documents += [json.loads(line)["document"] for line in text.split("\n") if line]
            else:
                documents += [text[at : at + DOCUMENT] for at in range(0, len(text), DOCUMENT)]
    documents = list(dict.fromkeys(documents))
    step = max(1, sum(len(document.encode()) for document in documents) / 1e6 / megabytes)
    return [documents[int(index * step)] for index in range(max(1, int(len(documents) / step)))]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="*", metavar="NAME=FILES")
    parser.add_argument("--ranks", required=True, help="cl100k_base.tiktoken")
    parser.add_argument("--model", required=True, type=Path, help="a folder with a tokenizer.json")
    parser.add_argument("--jobs", default=",".join([*JOBS, "scaling"]), help="default: %(default)s")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--megabytes", type=float, default=10, help="the most to take from each corpus")
    args = parser.parse_args()
    for job in args.jobs.split(","):
        if job == "scaling":
            scaling(args)
            continue
        for name, patterns in (corpus.split("=", 1) for corpus in args.corpora):
            compare(job, name, read_corpus(patterns, args.megabytes), args)


if __name__ == "__main__":
    main()
