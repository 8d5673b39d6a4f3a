"""The keys under which release 0.1.0 stored results, passages and converted models.

They are only ever looked up, so that what users already have is found again. Nothing here may change.
"""

import hashlib
import json
import lzma
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from peeksum.hub import checkpoint_files

# Every default of that release, in its order. Its key also took in the bytes of the salience model that it shipped.
_DEFAULTS: dict[str, Any] = {
    "format": 1, "words": 200, "sentences": None, "deadline": None,
    "model": {"engine": "auto", "precision": "auto", "device": "auto"},
    "passages": {"method": "select", "tokens": None, "recursive": False},
    "generate": {
        "beams": 1, "min_new_tokens": 0, "max_new_tokens": None, "length_penalty": None, "no_repeat_ngram_size": 0,
        "prompt": None, "batch_size": None,
    },
    "constraints": {"ban": [], "bias": {}, "supported": True, "retries": 2},
    "merge": {"method": "coverage", "fill": True},
}  # fmt: skip
_SALIENCE = Path(__file__).with_name("format1-salience.json.xz")
_DECODING = ("beams", "min_new_tokens", "max_new_tokens", "length_penalty", "no_repeat_ngram_size", "suppress", "bias")


def revision(folder: Path) -> str:
    """A checkpoint, by the place, size and time of its files."""
    files = [*checkpoint_files(folder), *sorted(folder.glob("*.json"))]
    lines = "".join(f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime_ns}\n" for path in files)
    return hashlib.sha256(lines.encode(errors="replace")).hexdigest()[:16]


def run_key(chosen: Mapping[str, Any], salience: Path | None, model: str | None, options: Sequence[Any]) -> str | None:
    """The `resume.settings` of a result, or None if a `chosen` setting did not exist then.

    `model` is its `revision`, and `options` are the columns, the query, and the flags for detail.
    """
    rest = {key: value for key, value in chosen.items() if key != "select.salience"}
    method = rest.pop("select.method", "salience")
    settings = {
        name: {key: rest.pop(f"{name}.{key}", usual) for key, usual in default.items()}
        if isinstance(default, dict)
        else rest.pop(name, default)
        for name, default in _DEFAULTS.items()
    }
    if rest:
        return None
    parts = [to_json(settings).decode(), method]
    if method == "salience":
        parts.append((salience.read_bytes() if salience else lzma.decompress(_SALIENCE.read_bytes())).hex())
    return _short(json.dumps([_sha256("\n".join([*parts, model] if model else parts)), *options]))


def document_key(text: str, blocks: Sequence[Any], pages: Sequence[Any], query: str | None) -> str:
    """The `resume.document` of a result, which is still made this way."""
    return _short([text, [(block.start, block.end, block.kind, block.speaker) for block in blocks], pages, query])


def engine(chosen: str) -> str:
    """The engine that `auto` ran then, where it has now `chosen` this one."""
    return "ctranslate2" if chosen == "onnxruntime" else chosen


def passage_key(engine: Sequence[str], source: tuple[int, ...], decoding: Any, stop_after: int | None) -> str:
    """A cached passage. `engine` is the model's `revision`, and the engine's name, precision and device."""
    settings = ", ".join(f"{name}={getattr(decoding, name)!r}" for name in _DECODING)
    request = f"Request(source={source!r}, decoding=Decoding({settings}), enough={stop_after!r}, until=inf)"
    return _sha256(f"({', '.join(map(repr, engine))}, {request})")


def _short(value: object) -> str:
    return _sha256(json.dumps(value))[:20]


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
