"""A checkpoint of random weights. With a fixed output length, time depends on a model's shape alone."""

import shutil
from pathlib import Path

from peeksum.errors import ModelError, first_line
from peeksum.hub import SETTINGS_FILES
from peeksum.models.card import ModelCard
from peeksum.models.store import Manifest, model_place, stored_model


def with_random_weights(card: ModelCard) -> ModelCard:
    """The card of a seeded checkpoint of the same shape. It stays in the cache, and so does its conversion."""
    card.require_seq2seq()
    place = model_place("random", "checkpoint", card.revision, "float32")
    try:
        stored_model(place, lambda folder: _build(card.folder, folder / "weights"))
    except Exception as error:  # a full disk, or any of the ways in which transformers refuses a config
        raise ModelError(
            f"{card.name}: cannot build random weights in {place.parent} ({first_line(error)}). "
            "Check its config.json, and the free space."
        ) from error
    return ModelCard.read(f"{card.name} (random weights)", place / "weights")


def _build(source: Path, destination: Path) -> Manifest:
    import torch
    import transformers

    from peeksum.models.engines.transformers import quiet

    with quiet(), torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
        model = transformers.AutoModelForSeq2SeqLM.from_config(config, trust_remote_code=False)
        model.generation_config = transformers.GenerationConfig()  # saving refuses some published ones
        model.save_pretrained(destination)
    for name in SETTINGS_FILES:
        if (source / name).is_file():
            shutil.copyfile(source / name, destination / name)
    return {}
