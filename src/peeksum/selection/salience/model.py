"""The salience model: which of a document's terms a person's summary would use, and how often."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from peeksum.errors import ConfigError, first_line
from peeksum.language import ENGLISH, Language
from peeksum.language.words import WORD
from peeksum.selection.salience.features import Background, Matrix
from peeksum.selection.salience.forest import Forest
from peeksum.selection.terms import Floats, Ints
from peeksum.storage import write_atomically

FORMAT = 2  # 1 stemmed every language as English
KIND = "peeksum-salience"
SHIPPED = Path(__file__).with_name("shipped.json")


def fingerprint(text: str) -> str:
    """Identifies a document, whatever its spacing, without revealing it."""
    return hashlib.sha256(" ".join(WORD.findall(text.lower())).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class SalienceModel:
    """`presence` predicts that a term is in the summary, and `repetition` that a use is followed by another."""

    presence: Forest
    repetition: Forest
    background: Background
    fitted_on: frozenset[str]
    format: int = FORMAT

    def stemming(self, language: Language) -> Language:
        """The language by whose rules the model knows the terms of a document in `language`."""
        return language if self.format > 1 else ENGLISH

    def predict(self, features: Matrix, hashes: Ints) -> tuple[Floats, Floats]:
        """Both probabilities for each term."""
        rows = np.hstack([self.background.columns(hashes), features])
        if max(self.presence.features, self.repetition.features) > rows.shape[1]:
            raise ConfigError("`select.salience`: the model uses features that this release lacks. Upgrade peeksum.")
        return self.presence.probabilities(rows), self.repetition.probabilities(rows)

    def was_fitted_on(self, text: str) -> bool:
        """Whether a score on this document would flatter the model."""
        return fingerprint(text) in self.fitted_on

    def save(self, path: Path) -> None:
        """Write the model as JSON."""
        content = {
            "format": self.format,
            "kind": KIND,
            "fitted_on": sorted(self.fitted_on),
            "presence": {"bias": self.presence.bias, "trees": self.presence.trees},
            "repetition": {"bias": self.repetition.bias, "trees": self.repetition.trees},
            "background": {
                "documents": self.background.documents,
                "hash_steps": np.diff(self.background.hashes, prepend=0).tolist(),
                "seen": self.background.seen.tolist(),
                "kept": self.background.kept.tolist(),
            },
        }
        try:
            write_atomically(path, json.dumps(content, separators=(",", ":")) + "\n")
        except OSError as error:
            raise ConfigError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error

    @classmethod
    def load(cls, path: Path | None = None) -> "SalienceModel":
        """The model in a file, or the shipped one."""
        return _shipped() if path is None else _read(path)


@cache
def _shipped() -> SalienceModel:
    return _read(SHIPPED)


def _read(path: Path) -> SalienceModel:
    try:
        content = json.loads(path.read_bytes())
        if content["kind"] != KIND:
            raise ValueError("another kind of file")
        if content["format"] <= FORMAT:
            table = content["background"]
            steps, seen, kept = np.array([table["hash_steps"], table["seen"], table["kept"]], dtype=np.int64)
            return SalienceModel(
                Forest(**content["presence"]),
                Forest(**content["repetition"]),
                Background(int(table["documents"]), steps.cumsum(), seen, kept),
                frozenset(content["fitted_on"]),
                content["format"],
            )
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}. Check the path in `select.salience`.") from error
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise ConfigError(
            f"{path}: not a salience model ({first_line(error)}). Make one with `peeksum fit`."
        ) from error
    raise ConfigError(f"{path}: format {content['format']} is newer than this release reads. Upgrade peeksum.")
