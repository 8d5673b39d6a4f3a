"""What peeksum needs to know about a model, read from its settings files without loading it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from peeksum import format1
from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.errors import ModelError, first_line
from peeksum.hub import revision
from peeksum.models.profiles import PROFILES, Profile, recognise
from peeksum.models.store import MANIFEST, MANIFEST_FORMAT, Manifest

_ENCODER_DECODERS = {"bart", "bigbird_pegasus", "led", "longt5", "mbart", "mt5", "pegasus", "pegasus_x", "t5"}
_BART_START = 0
_OUTPUT_LENGTHS = range(21, 1025)  # a `max_length` of 20 is the library's default, and PEGASUS-X's 16,384 is its input


@dataclass(frozen=True)
class ModelCard:
    """A model's shape, control tokens and habits."""

    name: str
    folder: Path
    revision: str  # changes whenever the weights or settings do
    family: str
    kind: Literal["seq2seq", "decoder", "gguf", "served"]
    window: int  # input tokens, special ones included
    output_window: int
    vocabulary_size: int
    decoder_start: int
    forced_start: tuple[int, ...]  # what must follow `decoder_start`: BART-large-CNN's <s>, mBART-50's language
    end: int
    pad: int
    prompt: str
    longest_output: int  # tokens, by the checkpoint's own settings
    length_penalty: float
    profile: Profile
    manifest: Manifest  # empty unless the folder is a converted model

    @property
    def format1_revision(self) -> str:
        """What release 0.1.0 called this model."""
        return self.manifest.get("revision") or format1.revision(self.folder)

    @property
    def typical_output(self) -> int:
        """Tokens written for a passage when no minimum is forced: one sentence for PEGASUS-XSum, three for BART."""
        return max(8, min(round(0.4 * self.longest_output), 60))

    @property
    def never_written(self) -> list[tuple[int, ...]]:
        """Start and padding tokens. Greedy BART otherwise repeats <s>, and then begins in the middle of a word."""
        tokens = sorted({self.decoder_start, self.pad, *self.forced_start} - {self.end})
        return [
            *zip(tokens),
            *([(_BART_START, _BART_START)] if self.family == "bart" and not self.forced_start else []),
        ]

    def require_seq2seq(self) -> None:
        """Refuse a model that no engine can run."""
        if self.kind != "seq2seq":
            raise ModelError(
                f"{self.name}: a {self.family} model is not sequence-to-sequence. Use PEGASUS, BART, T5 or the like."
            )

    @classmethod
    def of_chat(cls, name: str, kind: Literal["gguf", "served"], path: Path, revision: str) -> "ModelCard":
        """The card of a chat model that has no folder of settings. What it can do is known once it runs."""
        return cls(
            name, path, revision, kind, kind, 0, 0, 0, 0, (), 0, 0, "", 0, 1.0, PROFILES["chat"], {"revision": revision}
        )

    @classmethod
    def read(cls, name: str, folder: Path) -> "ModelCard":
        """The card of the checkpoint or converted model in `folder`."""
        config = _settings(folder / "config.json")
        if not config:
            raise ModelError(f"{name}: the folder has no config.json. Pass the folder that holds the model's files.")
        family = config.get("model_type", "unknown")
        is_seq2seq = config.get("is_encoder_decoder", family in _ENCODER_DECODERS)
        if "auto_map" in config and not is_seq2seq:
            raise ModelError(
                f"{name}: needs remote code, which peeksum never runs. Use another model, or a .gguf file."
            )
        manifest = _settings(folder / MANIFEST)
        if manifest.get("format", MANIFEST_FORMAT) > MANIFEST_FORMAT:
            raise ModelError(f"{name}: converted by a newer release. Upgrade peeksum, or download the model again.")
        task = (config.get("task_specific_params") or {}).get("summarization", {})
        layers = [config.get("decoder", {}), task, config, _settings(folder / "generation_config.json")]
        known = {key: value for layer in layers for key, value in layer.items() if value is not None}
        end = known.get("eos_token_id", 1)
        end = end[0] if isinstance(end, list) else end
        pad = known.get("pad_token_id", end)
        start, forced = _opening(family, known, folder, end, pad)
        longest = known.get("max_new_tokens") or known.get("max_length", 0)
        return cls(
            name=name,
            folder=folder,
            revision=manifest.get("revision") or revision(folder),
            family=family,
            kind="seq2seq" if is_seq2seq else "decoder",
            window=_window(config.get("encoder", {}) | config, _settings(folder / "tokenizer_config.json")),
            output_window=known.get("max_decoder_position_embeddings") or known.get("max_position_embeddings", 1024),
            vocabulary_size=known.get("vocab_size", 0),
            decoder_start=start,
            forced_start=() if forced is None else (forced,),
            end=end,
            pad=pad,
            prompt=task.get("prefix", "summarize: " if family == "t5" else ""),
            longest_output=longest if longest in _OUTPUT_LENGTHS else 128,
            length_penalty=known.get("length_penalty", 1.0),
            profile=recognise(folder, config, manifest) if is_seq2seq else PROFILES["chat"],
            manifest=manifest,
        )


def _settings(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"{path}: unreadable ({first_line(error)}). Download or copy the model again.") from error


def _opening(family: str, known: dict[str, Any], folder: Path, end: int, pad: int) -> tuple[int, int | None]:
    """The decoder's first token, and any that must follow it. An mBART's output opens with a language's code."""
    start, forced = known.get("decoder_start_token_id"), known.get("forced_bos_token_id")
    if forced is None and known.get("force_bos_token_to_be_generated"):  # as older checkpoints say it
        forced = known.get("bos_token_id", 0)
    if family == "mbart" and forced is None:
        options = _settings(folder / "tokenizer_config.json")
        follows_end = options.get("tokenizer_class", "").startswith("MBart50")
        if follows_end or start is None:
            code = options.get("tgt_lang") or options.get("src_lang") or "en_XX"
            language = ModelTokenizer.load(folder).raw.token_to_id(code)
            start, forced = (end, language) if follows_end else (language, None)
    if start is None:
        start = {"bart": end, "mbart": known.get("bos_token_id", 0)}.get(family, pad)
    return start, forced


def _window(config: dict[str, Any], tokenizer: dict[str, Any]) -> int:
    for key in ("max_encoder_position_embeddings", "max_position_embeddings", "n_positions"):
        if config.get(key):
            return int(config[key])
    stated = tokenizer.get("model_max_length", 0)
    if 0 < stated < 1_000_000:  # a tokenizer without a limit states 1e30
        return int(stated)
    return 4096 if config.get("model_type") == "longt5" else 512
