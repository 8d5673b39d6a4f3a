"""Writing a sequence-classification checkpoint as an ONNX graph, and checking the graph against it.

The model is traced, since the user may name one of any family. Its products with weights are then rewritten for int8.
"""

import shutil
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
import transformers
from onnx import TensorProto, helper, numpy_helper

from peeksum.errors import ModelError, first_line
from peeksum.hub import SETTINGS_FILES
from peeksum.models.cross_encoder_runtime import ENGINE, GRAPH, OVERFLOW_GRAPH, PairTokenizer, start
from peeksum.models.engines.transformers import quiet
from peeksum.models.hardware import usable_cpus
from peeksum.models.store import Manifest

# The most that logits may differ from the checkpoint's, on average over the built-in pairs.
TOLERANCE = {"int8": 0.3, "float32": 0.01}
_RUNTIME = "com.microsoft"
_FACTS = [
    "The town's only bridge was closed on Monday after engineers found cracks in two of its supports.",
    "The council said that repairs would take six weeks and cost about 400,000 pounds.",
    "A ferry will carry people across the river every half hour, but drivers face a detour of twelve miles.",
]
_CLAIMS = ["The bridge is shut.", "Repairs will take a year.", "How long will the repairs take?"]
_PAIRS = [(text, claim) for claim in _CLAIMS for text in [*_FACTS[:2], " ".join(_FACTS)]]


def convert(name: str, source: Path, destination: Path) -> Manifest:
    """Fill `destination` with the model in int8, or in float32 if int8 is off, and describe it."""
    model, tokenizer = _load(name, source), PairTokenizer(source)
    batches = [inputs for _, inputs in tokenizer.batches(_PAIRS)]
    with torch.no_grad():
        expected = np.vstack([model(**_tensors(inputs)).logits.numpy() for inputs in batches])
    labels = [str(label).lower() for _, label in sorted(model.config.id2label.items())]
    for file in SETTINGS_FILES:
        if (source / file).is_file():
            shutil.copyfile(source / file, destination / file)
    traced = destination / "traced"
    try:
        _trace(model, batches, traced)
        del model
        for precision, tolerance in TOLERANCE.items():
            _write(traced, destination / ENGINE, precision)
            session = start(destination / ENGINE, usable_cpus())
            deviation = np.abs(np.vstack([session.run(None, inputs)[0] for inputs in batches]) - expected).mean()
            del session
            if deviation <= tolerance:
                shutil.rmtree(traced)
                return {"name": name, "precision": precision, "labels": labels}
    except OSError:
        raise
    except Exception as error:  # the tracer and the runtime raise errors of unrelated families
        raise ModelError(f"{name}: cannot be converted ({first_line(error)}). Name another model.") from error
    raise ModelError(f"{name}: its conversion is off by {deviation:.2f} in the logits. Name another model.")


def _load(name: str, folder: Path) -> Any:
    try:
        with quiet():
            model, report = transformers.AutoModelForSequenceClassification.from_pretrained(
                folder,
                local_files_only=True,
                trust_remote_code=False,
                dtype=torch.float32,
                attn_implementation="eager",
                output_loading_info=True,
            )
    except Exception as error:  # each family and file format fails in its own way
        raise ModelError(f"{name}: cannot be loaded ({first_line(error)}). Download it again.") from error
    if report["missing_keys"]:
        raise ModelError(f"{name}: the checkpoint has no {min(report['missing_keys'])}. Use a whole, trained model.")
    model.config.use_cache = False
    return model.eval()


def _tensors(inputs: dict[str, Any]) -> dict[str, Any]:
    return {name: torch.from_numpy(array) for name, array in inputs.items()}


class _Positional(torch.nn.Module):
    """The tracer passes inputs by position, and families order them differently."""

    def __init__(self, model: Any, names: list[str]) -> None:
        super().__init__()
        self.model, self._names = model, names

    def forward(self, *inputs: Any) -> Any:
        return self.model(**dict(zip(self._names, inputs, strict=True))).logits


def _trace(model: Any, batches: list[dict[str, Any]], folder: Path) -> None:
    example = min(batches, key=lambda inputs: inputs["attention_mask"].all())  # without padding, the mask is lost
    folder.mkdir()
    with warnings.catch_warnings(), quiet(), torch.no_grad():
        warnings.simplefilter("ignore")  # of values that became constants: the comparison shows whether that matters
        torch.onnx.export(
            _Positional(model, list(example)).eval(),
            tuple(_tensors(example).values()),
            str(folder / GRAPH),
            input_names=list(example),
            output_names=["logits"],
            dynamic_axes={name: {0: "rows", 1: "tokens"} for name in example},
            opset_version=20,
            dynamo=False,
        )


def _write(traced: Path, folder: Path, precision: str) -> None:
    """The weights get a file of their own, which the runtime maps: it reads only the embeddings that it needs."""
    model = onnx.load(traced / GRAPH)
    if precision == "int8":
        _quantize(model.graph)
        model.opset_import.append(helper.make_opsetid(_RUNTIME, 1))
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    onnx.save(model, folder / GRAPH, save_as_external_data=True, location="model.weights")
    onnx.save(_largest_products(), folder / OVERFLOW_GRAPH)


def _largest_products() -> Any:
    """A graph that shows whether a processor's int8 arithmetic overflows."""
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["value", "weight"], ["product"])],
        "overflow",
        [helper.make_tensor_value_info("value", TensorProto.UINT8, [None, 64])],
        [helper.make_tensor_value_info("product", TensorProto.INT32, None)],
        [numpy_helper.from_array(np.full((64, 64), 127, dtype=np.int8), "weight")],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)


def _quantize(graph: Any) -> None:
    """Each token has a scale of its own. One for the batch would make a pair's score depend on its neighbours."""
    weights = {tensor.name: tensor for tensor in graph.initializer if tensor.data_type == TensorProto.FLOAT}
    nodes: list[Any] = []
    added: list[Any] = []

    def constant(value: Any) -> str:
        added.append(numpy_helper.from_array(np.asarray(value), f"int8/c{len(added)}"))
        return str(added[-1].name)

    def op(kind: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        nodes.append(helper.make_node(kind, inputs, [output or f"int8/v{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    step, zero, last = constant(np.float32(1 / 127)), constant(np.uint8(128)), constant(np.array([-1]))
    tiny = constant(np.float32(1e-12))
    rounded: dict[str, tuple[str, str]] = {}
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in weights and len(weights[node.input[1]].dims) == 2:
            value, weight = node.input[0], numpy_helper.to_array(weights[node.input[1]])
            if value not in rounded:
                largest = op("Max", op("ReduceMax", op("Abs", value), last), tiny)
                rounded[value] = op("QuantizeLinear", op("Div", value, largest), step, zero), largest
            steps = np.maximum(np.abs(weight).max(axis=0), 1e-12) / np.float32(127)
            operands = rounded[value][0], constant(np.rint(weight / steps).astype(np.int8)), step, constant(steps), zero
            op("Mul", op("MatMulIntegerToFloat", *operands, domain=_RUNTIME), rounded[value][1], output=node.output[0])
        elif node.op_type == "Gather" and node.input[0] in weights and not any(item.i for item in node.attribute):
            table = constant(numpy_helper.to_array(weights[node.input[0]]).astype(np.float16))
            op("Cast", op("Gather", table, node.input[1]), to=TensorProto.FLOAT, output=node.output[0])
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept + added))
