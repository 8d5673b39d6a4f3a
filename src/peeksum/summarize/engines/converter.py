"""Converting a checkpoint for CTranslate2, and proving that the result still computes the same model."""

from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter

from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.errors import ModelError
from peeksum.summarize.card import ModelCard
from peeksum.summarize.engines.fast import CTranslate2Engine
from peeksum.summarize.engines.hardware import usable_cpus
from peeksum.summarize.engines.reference import TransformersEngine, quiet

# The most that log-probabilities may differ, on average over the built-in summary.
TOLERANCE = {"float32": 0.01, "float16": 0.25, "bfloat16": 0.25, "int8": 0.25}
# The converter reads these two flags, which transformers 5 no longer defines: (normalize_before, normalize_embedding).
_LAYER_NORMS = {"pegasus": (True, False), "bart": (False, True)}

_PASSAGE = (
    "The town's only bridge was closed on Monday after engineers found cracks in two of its supports. The council "
    "said that repairs would take six weeks and cost about 400,000 pounds. A ferry will carry people across the "
    "river every half hour, but drivers face a detour of twelve miles. Shop owners fear that they will lose trade "
    "during the busiest months of the year, and have asked for help with their rent."
)
_SUMMARY = (
    "A town's only bridge has been closed for six weeks after cracks were found in its supports. "
    "Drivers face a detour of twelve miles, and shop owners fear that they will lose trade."
)


class Converter(TransformersConverter):
    """Writes converted models, and compares them with what the checkpoint itself computes."""

    def __init__(self, card: ModelCard) -> None:
        super().__init__(str(card.folder))
        self._card = card
        tokenizer = ModelTokenizer.load(card.folder)
        room = card.window - len(tokenizer.wrap([]))
        self._source = tokenizer.wrap(tokenizer.encode(card.prompt + _PASSAGE)[:room])
        self._target = [*card.forced_start, *tokenizer.encode(_SUMMARY)][: card.output_window - 2]
        self._unused = [TransformersEngine(card)]
        try:
            self._expected = self._unused[0].log_probabilities(self._source, self._target)
        except IndexError as error:
            raise ModelError(f"{card.name}: its tokenizer does not match its weights. Use a whole model.") from error

    def load_model(self, *_: Any, **__: Any) -> Any:
        # Quantizing scales the weights in place, so a loaded model serves once, and never again as the reference.
        model = (self._unused.pop() if self._unused else TransformersEngine(self._card)).model
        if self._card.family in _LAYER_NORMS:
            model.config.normalize_before, model.config.normalize_embedding = _LAYER_NORMS[self._card.family]
        return model

    def write(self, folder: Path, precision: str) -> None:
        """Write the converted model into `folder`."""
        with quiet():
            self.convert(str(folder), quantization=precision, force=True)

    def deviation(self, folder: Path, precision: str) -> float:
        """The mean difference between the converted model's log-probabilities and the checkpoint's."""
        # A CPU has no half precision: it widens those weights, which checks their rounding all the same.
        computed = "int8" if precision == "int8" else "float32"
        engine = CTranslate2Engine(self._card, folder, computed, "cpu", usable_cpus())
        found = engine.log_probabilities(self._source, self._target)
        return sum(abs(a - b) for a, b in zip(found, self._expected, strict=True)) / len(found)
