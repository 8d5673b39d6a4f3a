"""Each engine on the same work with BART, beside what the machine can do at best.

    python benchmarks/engines.py

The work is the passages that `select` picks from three papers.
"""

import sys
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from corpus import BART, examples, machine, row

from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.hub import model_folder
from peeksum.language import ENGLISH
from peeksum.models.card import ModelCard
from peeksum.models.engines.protocol import Decoding
from peeksum.models.hardware import usable_cpus
from peeksum.models.loading import load_engine
from peeksum.summarize.config import load_config
from peeksum.summarize.pipeline import Pipeline
from peeksum.summarize.schema import ModelSettings
from peeksum.summarize.writers.protocol import Request, Task
from peeksum.summarize.writers.table import load_writer

# BART-large: the weights that one source token, and one step, go through.
ENCODER_WEIGHTS = 12 * 14 * 1024**2
DECODER_WEIGHTS = 12 * 14 * 1024**2 + 50_264 * 1024


def best(work: Callable[[], object], repeats: int = 3) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats))


def limits() -> tuple[float, float]:
    """Bytes read a second, and int8 operations a second in a large packed product."""
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    parts = [np.ones(2**26, dtype=np.float32) for _ in range(usable_cpus())]
    with ThreadPoolExecutor() as pool:
        bandwidth = sum(part.nbytes for part in parts) / best(lambda: list(pool.map(np.max, parts)), 9)
    values = [
        helper.make_tensor_value_info(*value, None) for value in (("a", TensorProto.UINT8), ("c", TensorProto.INT32))
    ]
    weights = numpy_helper.from_array(np.ones((1024, 4096), dtype=np.int8), "b")
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["a", "b"], ["c"])], "peak", values[:1], values[1:], [weights]
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cpus()
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    rows = {"a": np.ones((1024, 1024), dtype=np.uint8)}
    return bandwidth, 2 * 1024**2 * 4096 / best(lambda: session.run(None, rows), 20)


def main() -> None:
    bandwidth, operations = limits()
    print(f"{machine()}: reads {bandwidth / 1e9:.0f} GB/s, computes {operations / 1e9:.0f} int8 GOP/s")
    config = load_config("select", {"model.name": BART, "cache": False})
    writer, pipeline = load_writer(config), Pipeline(config)
    card = ModelCard.read(BART, model_folder(BART, weights=True))
    tokenizer = ModelTokenizer.load(card.folder)
    papers = [pipeline(example.document, 230).passages for example in examples("plos")[:3]]
    work = [[Request(passage.text, Task(None, 230, ENGLISH)) for passage in paper] for paper in papers]
    engines = {
        "ONNX Runtime int8": writer.engine,
        "CTranslate2 int8": load_engine(card, ModelSettings(engine="ctranslate2"))[0],
        "transformers float32": load_engine(card, ModelSettings(engine="transformers"), 32)[0],
    }
    seconds = dict.fromkeys(engines, 0.0)
    outputs: dict[str, list[tuple[int, ...]]] = {name: [] for name in engines}
    for name, engine in engines.items():
        writer.engine, began = engine, time.perf_counter()
        writer.write(work[0][:2])
        print(f"{name}: warm-up {time.perf_counter() - began:.0f} s", file=sys.stderr)
    for requests in work:
        for name, writer.engine in engines.items():
            answers = writer.write(requests)
            seconds[name] += sum(answer.seconds for answer in answers) / len(work)
            outputs[name] += [answer.tokens for answer in answers]
    row("Engine", "Seconds a paper", "Speed", "Outputs as in float32", "Encoding, ms a token", "Step of 8 rows, ms")
    for name, engine in engines.items():
        same = sum(a == b for a, b in zip(outputs[name], outputs["transformers float32"], strict=True))
        sources = [tokenizer.wrap(tokenizer.encode(request.passage)) for request in work[0][:8]]
        one, many = (best(lambda e=engine, n=n, s=sources: e.generate(s, Decoding(1, n, n)), 2) for n in (1, 17))
        step = (many - one) / 16
        speed = f"{seconds['CTranslate2 int8'] / seconds[name]:.2f}"
        encoding = 1000 * (one - 2 * step) / sum(map(len, sources))  # the forced start token takes a step too
        row(name, seconds[name], speed, f"{same} of {len(outputs[name])}", encoding, round(1000 * step))
    step = max(DECODER_WEIGHTS / bandwidth, 8 * 2 * DECODER_WEIGHTS / operations)
    row("The machine's limit in int8", "", "", "", 2000 * ENCODER_WEIGHTS / operations, round(1000 * step))


if __name__ == "__main__":
    main()
