"""How the support check treats good sentences, and sentences with a swapped name or number.

    python benchmarks/support.py

The good sentences are those of people's summaries, which paraphrase as PEGASUS does. A sentence's passage is the
400-token chunk that shares most with it. People draw on the whole document, so names and numbers are checked against
that; a model's are checked against its passage, and "in a passage" shows what that catches of swaps from within.
"""

import random
import re
from collections import Counter, defaultdict
from functools import cache

from corpus import SHARED, WORDS, examples, row

from peeksum.chunking import TokenCounter, split
from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.language import ENGLISH
from peeksum.language.sentences import sentence_spans
from peeksum.summarize.checks.support import LEAST_OVERLAP
from peeksum.summarize.checks.words import SourceWords

SWAPPED = {"number": re.compile(r"(?<![\w.,-])\d+(?:[.,]\d+)*\b"), "name": re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b")}


def main() -> None:
    tokenizer = ModelTokenizer.load(SHARED / "models" / "pegasus-xsum")
    counter = TokenCounter.from_tokenizer(tokenizer)
    is_common = cache(lambda word: len(tokenizer.encode(" " + word)) == 1)
    chance = random.Random(0)
    everything = examples()
    pools = {
        kind: [found for example in everything for found in pattern.findall(example.references[0])]
        for kind, pattern in SWAPPED.items()
    }
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for example in everything:
        document = SourceWords(example.document.text, ENGLISH, is_common)
        chunks = [chunk.text for chunk in split(example.document, counter, 400, overlap=200)]
        passages = [SourceWords(chunk, ENGLISH, is_common) for chunk in chunks]
        own = {kind: pattern.findall(example.document.text) for kind, pattern in SWAPPED.items()}
        for paragraph in example.references[0].splitlines():
            for sentence in (paragraph[start:end] for start, end in sentence_spans(paragraph)):
                passage = max(passages, key=lambda passage: passage.overlap(sentence))
                seen = Counter(
                    sentences=1,
                    overlap=passage.overlap(sentence) < LEAST_OVERLAP,
                    invented=bool(document.unsupported(sentence)),
                    misspelt=bool(document.misspelt(sentence)),
                )
                for kind, pattern in SWAPPED.items():
                    for where, source, pool in [("", document, pools[kind]), (" within", passage, own[kind])]:
                        match = pattern.search(sentence)
                        others = [other for other in pool if match and other != match[0]]
                        if match and others and not source.unsupported(sentence):
                            swapped = sentence[: match.start()] + chance.choice(others) + sentence[match.end() :]
                            seen[f"{kind}{where} swaps"] += 1
                            seen[kind + where] += bool(source.unsupported(swapped))
                counts[example.kind].update(seen)
                counts["all"].update(seen)
    swaps = ["number", "name", "number within", "name within"]
    row("Set", "Sentences", "Low overlap", "New name or number", "Misspelt", *(f"Caught: {swap}" for swap in swaps))
    for name in [*WORDS, "all"]:
        count = counts[name]
        rejected = [f"{count[key] / count['sentences']:.1%}" for key in ("overlap", "invented", "misspelt")]
        row(name, count["sentences"], *rejected, *(f"{count[swap]} of {count[f'{swap} swaps']}" for swap in swaps))


if __name__ == "__main__":
    main()
