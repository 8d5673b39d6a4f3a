"""Writing a checkpoint in CTranslate2's format."""

from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter

from peeksum.models.card import ModelCard
from peeksum.models.engines.transformers import quiet

# The converter reads these two flags, which transformers 5 no longer defines: (normalize_before, normalize_embedding).
_LAYER_NORMS = {"pegasus": (True, False), "bart": (False, True)}


def export(card: ModelCard, model: Any, folder: Path, precision: str) -> None:
    """Write the loaded `model` into `folder`."""

    class Converter(TransformersConverter):
        def load_model(self, *_: Any, **__: Any) -> Any:
            return model

    if card.family in _LAYER_NORMS:
        model.config.normalize_before, model.config.normalize_embedding = _LAYER_NORMS[card.family]
    with quiet():
        Converter(str(card.folder)).convert(str(folder), quantization=precision, force=True)
