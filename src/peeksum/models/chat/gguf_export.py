"""A checkpoint of the Llama kind as a GGUF file for llama.cpp. One tensor is in memory at a time."""

import json
import logging
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from peeksum.errors import PASSING
from peeksum.hub import checkpoint_files

_log = logging.getLogger(__name__)
_LLAMA_3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_PLAIN = {"attention_bias": False, "mlp_bias": False, "hidden_act": "silu", "quantization_config": None}
_ROWS = 256  # quantized at once, so that they stay in the processor's cache
_SECONDS_BETWEEN_LINES = 15


def can_export(folder: Path) -> bool:
    """Whether llama.cpp would compute what the checkpoint does, given only what `export` tells it."""
    config = _settings(folder, "config")
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return (
        config.get("model_type") in {"llama", "smollm3"}
        and all(config.get(key, usual) == usual for key, usual in _PLAIN.items())
        and rope.get("rope_type", rope.get("type", "default")) == "default"
        and config.get("no_rope_layer_interval", 4) == 4
        and config["hidden_size"] % 32 == config["intermediate_size"] % 32 == 0
        and all(file.suffix == ".safetensors" for file in checkpoint_files(folder))
        and _pre_tokenizer(_settings(folder, "tokenizer")) is not None
    )


def export(folder: Path, template: str, path: Path, precision: str) -> None:
    """Write the checkpoint in `folder` to `path`, with its matrices in int4 (Q4_0) or int8 (Q8_0)."""
    import gguf
    import numpy as np
    from safetensors import safe_open

    config, kinds = _settings(folder, "config"), gguf.GGMLQuantizationType
    writer = gguf.GGUFWriter(path, config["model_type"])
    _describe(writer, config)
    _add_vocabulary(writer, folder, config["vocab_size"])
    writer.add_chat_template(template)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0 if precision == "int4" else gguf.LlamaFileType.MOSTLY_Q8_0)
    names, plan = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]), []
    for file, key, shape in _tensors(folder):
        if name := names.get_name(key, try_suffixes=(".weight",)):
            # The vocabulary's matrices lose the most from rounding.
            kind = kinds.Q4_0 if precision == "int4" and name.startswith("blk.") else kinds.Q8_0
            kind = kind if len(shape) > 1 else kinds.F32
            size = int(np.prod(gguf.quant_shape_to_byte_shape(shape, kind)))
            writer.add_tensor_info(name, shape, np.dtype("float32"), size, kind)
            plan.append((file, key, kind))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": _shared_heads(config)}
    spoke = time.monotonic()
    for done, (file, key, kind) in enumerate(plan):
        with safe_open(file, "pt") as weights:  # opened anew, or every page that was read would stay in memory
            tensor = weights.get_tensor(key)
            if heads := rotated.get(key.split(".")[-2]):
                # llama.cpp rotates neighbouring pairs, where transformers pairs each half of a head with the other.
                tensor = tensor.unflatten(0, (heads, 2, -1)).transpose(1, 2).flatten(0, 2)
            writer.write_tensor_data(
                np.concatenate([gguf.quantize(rows.float().numpy(), kind) for rows in tensor.split(_ROWS)])
            )
        if time.monotonic() - spoke > _SECONDS_BETWEEN_LINES:
            spoke = time.monotonic()
            _log.info("%d of %d tensors...", done + 1, len(plan), extra=PASSING)
    writer.close()


def _tensors(folder: Path) -> Iterator[tuple[Path, str, list[int]]]:
    from safetensors import safe_open

    for file in checkpoint_files(folder):
        with safe_open(file, "pt") as weights:
            yield from ((file, key, weights.get_slice(key).get_shape()) for key in weights.keys())  # noqa: SIM118


def _describe(writer: Any, config: Mapping[str, Any]) -> None:
    head = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(_shared_heads(config))
    writer.add_key_length(head)
    writer.add_value_length(head)
    writer.add_rope_dimension_count(head)
    writer.add_rope_freq_base((config.get("rope_parameters") or config).get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_vocabulary(writer: Any, folder: Path, rows: int) -> None:
    from gguf import TokenType

    tokenizer, options = _settings(folder, "tokenizer"), _settings(folder, "tokenizer_config")
    entries = {id: (text, TokenType.NORMAL) for text, id in tokenizer["model"]["vocab"].items()}
    for token in tokenizer["added_tokens"]:
        entries[token["id"]] = token["content"], TokenType.CONTROL if token["special"] else TokenType.USER_DEFINED
    texts, kinds = zip(*(entries.get(id, (f"[PAD{id}]", TokenType.UNUSED)) for id in range(rows)), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_pre_tokenizer(tokenizer))
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_add_bos_token(False)  # a chat template writes its own
    for key, add in [("bos_token", writer.add_bos_token_id), ("eos_token", writer.add_eos_token_id)]:
        if token := options.get(key):
            add(texts.index(token if isinstance(token, str) else token["content"]))


def _pre_tokenizer(tokenizer: Mapping[str, Any]) -> str | None:
    """llama.cpp knows each way of cutting text into words by a name."""
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    if tokenizer.get("normalizer") or len(steps) != 2 or steps[1]["type"] != "ByteLevel":
        return None
    if steps[0].get("individual_digits"):
        return "smollm"
    return "llama-bpe" if steps[0].get("pattern") == {"Regex": _LLAMA_3} else None


def _shared_heads(config: Mapping[str, Any]) -> int:
    return config.get("num_key_value_heads") or config["num_attention_heads"]


def _settings(folder: Path, name: str) -> dict[str, Any]:
    path = folder / f"{name}.json"
    return json.loads(path.read_bytes()) if path.is_file() else {}
