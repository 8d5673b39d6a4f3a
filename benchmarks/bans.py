"""What bans cost, and whether they hold.

python benchmarks/bans.py step | throughput | document | leaks
"""

import random
import re
import sys
import timeit
from collections import Counter
from statistics import median

from corpus import BART, examples, machine, row, timed

from peeksum import Pipeline

T5 = "google-t5/t5-small"
SIZES = (10, 200, 2_000, 20_000)


def sequences(count: int, vocabulary: int) -> list[tuple[int, ...]]:
    chance = random.Random(0)
    return [tuple(chance.randrange(10, vocabulary) for _ in range(chance.randint(1, 5))) for _ in range(count)]


def step() -> None:
    """One call of the logits processor: 8 rows, PEGASUS's vocabulary, sequences of one to five tokens."""
    import torch
    from transformers import NoBadWordsLogitsProcessor

    from peeksum.models.engines.steering import SequenceBias

    scores = torch.randn(8, 96_103)
    row("Phrases", "transformers, ms", "peeksum, ms", "Ratio")
    for size in SIZES:
        banned = sequences(size, 96_103)
        context = torch.randint(10, 96_103, (8, 32))
        for line, sequence in enumerate([sequence for sequence in banned if len(sequence) > 1][:4]):
            context[line, 1 - len(sequence) :] = torch.tensor(sequence[:-1])  # half of the rows are about to offend
        theirs = NoBadWordsLogitsProcessor([list(sequence) for sequence in banned], eos_token_id=1)
        ours = SequenceBias([(sequence, -torch.inf) for sequence in banned], end=1)
        assert torch.equal(theirs(context, scores), ours(context, scores))
        times = [
            min(timeit.repeat(lambda p=p, c=context: p(c, scores), number=20, repeat=9)) * 50 for p in (theirs, ours)
        ]
        row(f"{size:,}", f"{times[0]:.2f}", f"{times[1]:.2f}", times[0] / times[1])


def throughput() -> None:
    """Tokens per second of a whole `generate()` on t5-small: 8 rows, 64 tokens in and 48 out."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, NoBadWordsLogitsProcessor

    from peeksum.models.engines.steering import SequenceBias

    model = AutoModelForSeq2SeqLM.from_pretrained(T5)
    source = torch.randint(10, 32_000, (8, 64))

    def generate(processor: object) -> None:
        model.generate(source, min_new_tokens=48, max_new_tokens=48, logits_processor=[processor])

    row("Phrases", "transformers, tokens/s", "peeksum, tokens/s", "Ratio")
    for size in SIZES:
        banned = sequences(size, 32_000)
        theirs = NoBadWordsLogitsProcessor([list(sequence) for sequence in banned], eos_token_id=1)
        ours = SequenceBias([(sequence, -torch.inf) for sequence in banned], end=1)
        # Taken in turn, so that drift touches both.
        turns = [(timed(generate, theirs)[0], timed(generate, ours)[0]) for _ in range(9)]
        slow, fast = (median(times) for times in zip(*turns, strict=True))
        row(f"{size:,}", round(8 * 48 / slow), round(8 * 48 / fast), f"{slow / fast:.2f}")


def document() -> None:
    """BART on CTranslate2, with and without 20,000 word pairs from other documents. Few of them occur."""
    words = re.findall(r"\b[a-z]{4,}\b", " ".join(example.document.text for example in examples("crs", "squality")))
    chance = random.Random(0)
    vocabulary = sorted(set(words))
    phrases = [f"{chance.choice(words)} {chance.choice(vocabulary)}" for _ in range(20_000)]
    settings = {"model.name": BART, "cache": False}
    pipelines = [Pipeline.from_config("select", settings | {"constraints.ban": ban}) for ban in ([], phrases)]
    papers = examples("plos")[:6]
    for pipeline in pipelines:
        pipeline(papers[-1].document, 230)
    ratios = []
    for paper in papers[:5]:
        times: list[list[float]] = [[], []]
        for which in (0, 1, 1, 0):
            times[which].append(timed(pipelines[which], paper.document, 230)[0])
        ratios.append(min(times[1]) / min(times[0]))
    print(
        f"20,000 phrases add {median(ratios) - 1:.1%} "
        f"(median of five papers; {min(ratios) - 1:.1%} to {max(ratios) - 1:.1%})"
    )


def leaks() -> None:
    """Ban the eight long words that the model used most, and summarize again."""
    row("Model", "Engine", "Set", "Leaks", "Budget filled", "Generated")
    for model in (BART, T5):
        for engine in ("ctranslate2", "transformers"):
            settings = {"model.name": model, "model.engine": engine, "cache": False}
            free = Pipeline.from_config("select", settings)
            for example in (examples("crs")[0], examples("plos")[0]):
                used = Counter(re.findall(r"\b[a-z]{6,}\b", free(example.document, 200).text.lower()))
                banned = [word for word, _ in used.most_common(8)]
                summary = Pipeline.from_config("select", settings | {"constraints.ban": banned})(example.document, 200)
                found = re.findall(rf"\b(?:{'|'.join(banned)})\b", summary.text, re.IGNORECASE)
                length = len(summary.text.split())
                generated = sum(len(one.text.split()) for one in summary.sentences if one.origin == "generated")
                row(model, engine, example.kind, len(found), f"{length / 200:.0%}", f"{generated / length:.0%}")
                print(banned, summary.text, file=sys.stderr)


if __name__ == "__main__":
    print(machine())
    {"step": step, "throughput": throughput, "document": document, "leaks": leaks}[sys.argv[1]]()
