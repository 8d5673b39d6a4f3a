"""A checkpoint of random weights. With a fixed output length, time depends on a model's shape alone."""

import shutil
from pathlib import Path

from filelock import FileLock

from peeksum.errors import ModelError, first_line
from peeksum.hub import SETTINGS_FILES, checkpoint_files
from peeksum.models.card import ModelCard
from peeksum.storage import cache_folder


def with_random_weights(card: ModelCard) -> ModelCard:
    """The card of a seeded checkpoint of the same shape. It stays in the cache, and so does its conversion."""
    # Named like a converted model, so that `peeksum cache` lists and clears it.
    folder = cache_folder() / "models" / f"random-weights-{card.revision}-float32"
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not checkpoint_files(folder):
                partial = folder.with_name(f".{folder.name}.partial")
                _build(card.folder, partial)
                shutil.rmtree(folder, ignore_errors=True)
                partial.rename(folder)
    except Exception as error:  # a full disk, or any of the ways in which transformers refuses a config
        raise ModelError(
            f"{card.name}: cannot build random weights in {folder.parent} ({first_line(error)}). "
            "Check its config.json, and the free space."
        ) from error
    return ModelCard.read(f"{card.name} (random weights)", folder)


def _build(source: Path, destination: Path) -> None:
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
