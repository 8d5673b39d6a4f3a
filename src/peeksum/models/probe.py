"""The check that a converted model still computes what its checkpoint does."""

from typing import Any

from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.errors import ModelError
from peeksum.models.card import ModelCard
from peeksum.models.engines.protocol import Engine, Resources
from peeksum.models.engines.transformers import TransformersEngine

# The most that log-probabilities may differ, on average over the built-in summary.
TOLERANCE = {"float32": 0.01, "float16": 0.25, "bfloat16": 0.25, "int8": 0.25}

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


class Probe:
    """The checkpoint's teacher-forced log-probabilities on a built-in passage."""

    def __init__(self, card: ModelCard) -> None:
        self._card = card
        tokenizer = ModelTokenizer.load(card.folder)
        room = card.window - len(tokenizer.wrap([]))
        self._source = tokenizer.wrap(tokenizer.encode(card.prompt + _PASSAGE)[:room])
        self._target = [*card.forced_start, *tokenizer.encode(_SUMMARY)][: card.output_window - 2]
        self._unused = [TransformersEngine(card, Resources())]
        try:
            self._expected = self._unused[0].log_probabilities(self._source, self._target)
        except IndexError as error:
            raise ModelError(f"{card.name}: its tokenizer does not match its weights. Use a whole model.") from error

    def model(self) -> Any:
        """The checkpoint, to convert. CTranslate2 quantizes in place, so a loaded model serves only once."""
        return (self._unused.pop() if self._unused else TransformersEngine(self._card, Resources())).model

    def deviation(self, engine: Engine) -> float:
        """The mean difference between an engine's log-probabilities and the checkpoint's."""
        found = engine.log_probabilities(self._source, self._target)
        return sum(abs(a - b) for a, b in zip(found, self._expected, strict=True)) / len(found)
