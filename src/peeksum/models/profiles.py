"""A model's habits. This is the only place that knows any model by name."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from peeksum.hub import checkpoint_files

CHAT_MODEL = "HuggingFaceTB/SmolLM3-3B"  # that of the preset `compose`
_NEWS_SITES = re.compile(
    r"\b(?:CNN|BBC|Daily ?Mail|Mail ?Online|iReport|Samaritans|Newsquiz|Prevention Lifeline|click here|back to the page"
    r"|follow us|scroll down|for (?:confidential support|more information)|letters from African|media playback"
    r"|playback is unsupported|(?:images|photos?|pictures) (?:are )?(?:copyrighted|courtesy))|\.com\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Profile:
    """How a model writes. Nearly every seq2seq summarizer was trained on news, so that is the default."""

    name: str
    copies: bool = False  # keeps to its passage's words, so it can take short passages and a stricter check
    news_style: bool = True  # adds "he said", drops an opening clause, leaves a full stop out of a quotation
    boilerplate: re.Pattern[str] | None = _NEWS_SITES  # what it learned from the furniture of its sources
    composes: bool = False  # follows instructions, and writes a whole summary from many stretches
    languages: tuple[str, ...] = ()  # all that it knows, where that is certain
    # What tells a known checkpoint from any other: values in its config, and the digest of one small tensor.
    shape: Mapping[str, Any] | None = None
    tensor: tuple[str, str] | None = None
    hub_name: str | None = None  # all that the oldest converted folders record


PROFILES = {
    profile.name: profile
    for profile in [
        Profile("rewrites"),
        Profile("copies", copies=True),
        Profile("chat", composes=True, news_style=False, boilerplate=None),
        Profile(
            "bart-large-cnn",
            copies=True,
            languages=("en",),
            shape={"model_type": "bart", "d_model": 1024, "vocab_size": 50264},
            tensor=("decoder.layers.11.fc2.bias", "12391864c1e60145"),
            hub_name="facebook/bart-large-cnn",
        ),
        Profile("pegasus", languages=("en",), shape={"model_type": "pegasus", "d_model": 1024, "vocab_size": 96103}),
    ]
}


@dataclass(frozen=True)
class Role:
    """A job for a cross-encoder. The defaults know only English."""

    name: str
    setting: str
    default: str
    without: str  # what happens if the model cannot be used
    fits: Callable[[Sequence[str]], bool]  # whether a model with these labels can do the job


RERANKER = Role(
    "reranker",
    "select.reranker",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "the query was matched by its words alone",
    lambda labels: len(labels) <= 2,
)
ENTAILMENT = Role(
    "entailment",
    "constraints.entailment",
    "cross-encoder/nli-deberta-v3-small",
    "words were checked, but not meaning",
    lambda labels: any(label.startswith("entail") for label in labels),
)


def recognise(folder: Path, config: Mapping[str, Any], manifest: Mapping[str, Any]) -> Profile:
    """The profile of a checkpoint, wherever it lies and whatever it is called. A fine-tuned copy is another model."""
    if manifest.get("profile") in PROFILES:
        return PROFILES[manifest["profile"]]
    for profile in PROFILES.values():
        if profile.shape and profile.shape.items() <= config.items():
            if not profile.tensor or (manifest and manifest.get("name") == profile.hub_name):
                return profile
            if any(_tensor_digest(file, profile.tensor[0]) == profile.tensor[1] for file in checkpoint_files(folder)):
                return profile
    return PROFILES["rewrites"]


def _tensor_digest(file: Path, ending: str) -> str | None:
    """Taken in half precision, so that it outlives saving the model again, in shards or in float16."""
    try:
        if file.suffix == ".bin":
            import torch

            tensors = torch.load(file, map_location="cpu", weights_only=True)
            [values] = [tensor.numpy() for key, tensor in tensors.items() if key.endswith(ending)]
        else:
            from safetensors import safe_open

            with safe_open(file, "np") as tensors:
                [values] = [tensors.get_tensor(key) for key in tensors.keys() if key.endswith(ending)]  # noqa: SIM118
    except Exception:  # another shard has it; or the file is damaged, which loading it will explain
        return None
    return hashlib.sha256(values.astype("<f2").tobytes()).hexdigest()[:16]
