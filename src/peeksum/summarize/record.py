"""What the user chose, as the record on which stored results are keyed.

A setting counts only where it differs from its default, so a new one strands nothing. Nor does a better shipped
salience model, or a move to another machine.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

from peeksum import format1
from peeksum.models.fallback import choose_card
from peeksum.storage import digest
from peeksum.summarize.schema import PipelineConfig, Section

RECORD_VERSION = 2
# These change no result, or count through the model that they lead to.
_LEFT_OUT = {"cache", "model.name", "model.fallback", "model.revision", "model.threads"}


class Record:
    """A pipeline's chosen settings, by dotted key, and the model that will run."""

    def __init__(self, config: PipelineConfig) -> None:
        usual = _flattened(PipelineConfig())
        self._chosen = {key: value for key, value in _flattened(config).items() if value != usual[key]}
        if callable(method := config.select.method):
            self._chosen["select.method"] = getattr(method, "__qualname__", str(method))
        self._salience = config.select.salience if method == "salience" else None
        self._chosen.pop("select.salience", None)
        if self._salience:
            self._chosen["select.salience"] = hashlib.sha256(self._salience.read_bytes()).hexdigest()
        has_model = config.passages.method != "none"
        self._card = choose_card(config.model)[0] if has_model else None

    @property
    def key(self) -> str:
        return digest(
            {"version": RECORD_VERSION, "settings": self._chosen, "model": self._card and self._card.revision}
        )

    def format1_key(self, options: Sequence[Any]) -> str | None:
        """What release 0.1.0 would have written for this pipeline, run with `options`."""
        return format1.run_key(
            self._chosen, self._salience, self._card.format1_revision if self._card else None, options
        )


def _flattened(config: PipelineConfig) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in config.model_dump().items():
        is_section = isinstance(getattr(config, name), Section)
        values |= {f"{name}.{key}": inner for key, inner in value.items()} if is_section else {name: value}
    return {key: value for key, value in values.items() if key not in _LEFT_OUT}
