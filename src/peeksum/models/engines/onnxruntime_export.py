"""Writing BART or PEGASUS as two ONNX graphs: the encoder, and one step of the decoder.

Both take the tokens of all rows end to end, so that no product is spent on padding. Only attention sees them as rows:
`spread` gives the token at each place of each row, and `gathered` the place of each token.

The graphs are built directly. Tracing `generate()` would tie them to the internals of one release of transformers.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from peeksum.models.card import ModelCard

_RUNTIME = "com.microsoft"
_ACTIVATIONS = {"gelu": "Gelu", "relu": "Relu"}
# Without VNNI, x86 adds pairs of products in 16 bits. 2 * 255 * 64 fits, so every processor gets the same sums.
_LARGEST_WEIGHT = 64


def export(card: ModelCard, model: Any, folder: Path, precision: str) -> None:
    """Write the loaded `model` into `folder`. Embeddings stay outside the graphs, to be read by the row."""
    folder.mkdir(exist_ok=True)
    config, stacks = model.config, model.model
    scale = config.d_model**0.5 if config.scale_embedding else 1.0
    np.save(folder / "tokens.npy", _array(stacks.encoder.embed_tokens.weight) * np.float32(scale))
    for name, stack in [("encoder", stacks.encoder), ("decoder", stacks.decoder)]:
        positions = stack.embed_positions
        np.save(folder / f"{name}_positions.npy", _array(positions.weight)[getattr(positions, "offset", 0) :])
    _encoder(model, _Graph(card, config, precision)).save(folder / "encoder.onnx")
    _decoder(model, _Graph(card, config, precision)).save(folder / "decoder.onnx")


def _encoder(model: Any, graph: "_Graph") -> "_Graph":
    """Embeddings in; out, the keys and values that each decoder layer attends to."""
    stack, heads = model.model.encoder, model.config.encoder_attention_heads
    state = graph.norm(graph.input("embedded", 2), getattr(stack, "layernorm_embedding", None))
    hidden = graph.input("hidden", 4)
    for layer in stack.layers:
        own = layer.self_attn
        projected = graph.as_rows(graph.before(state, layer.self_attn_layer_norm), own.q_proj, own.k_proj, own.v_proj)
        [mixed] = graph.attention([*projected, "", "", hidden], heads)
        state = graph.after(state, mixed, own.out_proj, layer.self_attn_layer_norm)
        state = graph.feed_forward(state, layer)
    state = graph.norm(state, getattr(stack, "layer_norm", None))
    by_head = graph.constant(np.array([0, 0, model.config.decoder_attention_heads, -1]))
    for layer in model.model.decoder.layers:
        for memory in graph.as_rows(state, layer.encoder_attn.k_proj, layer.encoder_attn.v_proj):
            graph.outputs.append(graph.op("Transpose", graph.op("Reshape", memory, by_head), perm=[0, 2, 1, 3]))
    return graph


def _decoder(model: Any, graph: "_Graph") -> "_Graph":
    """The new tokens' embeddings, the source and the past in; out, the longer past and then each token's logits."""
    stack, heads = model.model.decoder, model.config.decoder_attention_heads
    state = graph.norm(graph.input("embedded", 2), getattr(stack, "layernorm_embedding", None))
    hidden, padding = graph.input("hidden", 4), graph.input("padding", 4)
    for index, layer in enumerate(stack.layers):
        past, source = ([graph.input(f"{kind}{2 * index + half}", 4) for half in (0, 1)] for kind in ("past", "source"))
        own, cross = layer.self_attn, layer.encoder_attn
        projected = graph.as_rows(graph.before(state, layer.self_attn_layer_norm), own.q_proj, own.k_proj, own.v_proj)
        mixed, *longer = graph.attention([*projected, "", "", hidden, *past], heads, outputs=3)
        graph.outputs += longer
        state = graph.after(state, mixed, own.out_proj, layer.self_attn_layer_norm)
        [query] = graph.as_rows(graph.before(state, layer.encoder_attn_layer_norm), cross.q_proj)
        [mixed] = graph.attention([query, *source, "", "", padding], heads)
        state = graph.after(state, mixed, cross.out_proj, layer.encoder_attn_layer_norm)
        state = graph.feed_forward(state, layer)
    logits = graph.linear(graph.norm(state, getattr(stack, "layer_norm", None)), model.lm_head)
    bias = _array(model.final_logits_bias)[0]
    graph.outputs.append(graph.op("Add", logits, graph.constant(bias)) if bias.any() else logits)
    return graph


class _Graph:
    """An ONNX graph under construction. Values are known by their names."""

    def __init__(self, card: ModelCard, config: Any, precision: str) -> None:
        self._norm_first = card.family == "pegasus"
        self._activation = _ACTIVATIONS[config.activation_function]
        self._quantized = precision == "int8"
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []
        self.outputs: list[str] = []
        self._spread = self.input("spread", 2, TensorProto.INT64)
        self._gathered = self.input("gathered", 2, TensorProto.INT64)

    def input(self, name: str, rank: int, kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, [None] * rank))
        return name

    def constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self._constants)}"))
        return str(self._constants[-1].name)

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self._node(kind, list(inputs), 1, **attributes)[0]

    def attention(self, inputs: list[str], heads: int, outputs: int = 1) -> list[str]:
        mixed, *past = self._node("MultiHeadAttention", inputs, outputs, domain=_RUNTIME, num_heads=heads)
        return [self.op("GatherND", mixed, self._gathered), *past]

    def norm(self, value: str, module: Any) -> str:
        if module is None:
            return value
        weights = (self.constant(_array(module.weight)), self.constant(_array(module.bias)))
        return self.op("LayerNormalization", value, *weights, epsilon=module.eps)

    def before(self, state: str, norm: Any) -> str:
        return self.norm(state, norm if self._norm_first else None)

    def after(self, state: str, value: str, module: Any, norm: Any) -> str:
        return self.norm(self.op("Add", state, self.linear(value, module)), None if self._norm_first else norm)

    def feed_forward(self, state: str, layer: Any) -> str:
        wide = self.op(self._activation, self.linear(self.before(state, layer.final_layer_norm), layer.fc1))
        return self.after(state, wide, layer.fc2, layer.final_layer_norm)

    def linear(self, value: str, *modules: Any) -> str:
        """Several linear layers on one input are one product."""
        weight = np.vstack([_array(module.weight) for module in modules])
        result = self._int8(value, weight) if self._quantized else self.op("MatMul", value, self.constant(weight.T))
        if modules[0].bias is None:
            return result
        return self.op("Add", result, self.constant(np.hstack([_array(module.bias) for module in modules])))

    def as_rows(self, value: str, *modules: Any) -> list[str]:
        """The output of each linear layer, laid out for attention."""
        rows, parts = self.op("Gather", self.linear(value, *modules), self._spread), len(modules)
        return [rows] if parts == 1 else self._node("Split", [rows], parts, axis=-1, num_outputs=parts)

    def save(self, path: Path) -> None:
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in self.outputs]
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=9)
        # Weights in a file of their own are mapped, not parsed, which halves the time to load.
        path.with_suffix(".weights").unlink(missing_ok=True)  # or they are appended
        onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.weights", size_threshold=16_384)

    def _int8(self, value: str, weight: Any) -> str:
        """Each token has a scale of its own. One for the whole batch would make a passage depend on its neighbours."""
        steps = np.maximum(np.abs(weight).max(axis=1), 1e-12) / np.float32(_LARGEST_WEIGHT)
        largest = self.op("ReduceMax", self.op("Abs", value), self.constant(np.array([-1])))
        largest = self.op("Max", largest, self.constant(np.float32(1e-12)))
        step, zero = self.constant(np.float32(1 / 127)), self.constant(np.uint8(128))
        rounded = self.op("QuantizeLinear", self.op("Div", value, largest), step, zero)
        weights = self.constant(np.rint(weight / steps[:, None]).astype(np.int8).T)
        product = self.op("MatMulIntegerToFloat", rounded, weights, step, self.constant(steps), zero, domain=_RUNTIME)
        return self.op("Mul", product, largest)

    def _node(self, kind: str, inputs: list[str], outputs: int, **attributes: Any) -> list[str]:
        names = [f"v{len(self._nodes)}_{index}" for index in range(outputs)]
        self._nodes.append(helper.make_node(kind, inputs, names, **attributes))
        return names


def _array(parameter: Any) -> Any:
    return parameter.detach().numpy()
