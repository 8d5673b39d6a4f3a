"""From a preset, a YAML file or a dict, through `extends` and overrides, to a `PipelineConfig`."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import peeksum.presets
from peeksum.errors import ConfigError
from peeksum.summarize.schema import PipelineConfig, validate
from peeksum.summarize.yamlfile import load_yaml, parse_yaml

ConfigSource = str | Path | Mapping[str, Any]
PRESETS = {path.stem: path for path in sorted(Path(peeksum.presets.__file__).parent.glob("*.yaml"))}
_ROOT = "select"
_SECTIONS = {"model", "select", "passages", "generate", "constraints", "merge"}
_AS_TYPED = {
    "generate.prompt",
    "generate.instruction",
    "model.server",
    "model.name",
    "model.fallback",
    "model.revision",
    "select.salience",
}
_PATHS = ["model.name", "model.fallback", "select.salience", "select.reranker", "constraints.entailment"]


def load_config(
    source: ConfigSource = _ROOT, overrides: Mapping[str, Any] | None = None, *, base: Path = Path()
) -> PipelineConfig:
    """Resolve a pipeline's settings. Paths in a file are relative to it; those in a dict, to `base`."""
    values = _resolve(source, base, ())
    where = "settings" if isinstance(source, Mapping) else str(source)
    config = validate(PipelineConfig, values, where)
    if overrides:
        config = validate(PipelineConfig, _overlay(values, _layer(overrides, base)), "override")
    return config


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Overrides from `KEY=VALUE` strings. A value is YAML, except where the setting is free text."""
    overrides: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        key = key.strip()
        if not (key and equals):
            raise ConfigError(f"--set {assignment}: expected KEY=VALUE, such as generate.beams=4.")
        literal = key in _AS_TYPED and text != "null" and not text.startswith(('"', "'"))
        overrides[key] = text if literal else parse_yaml(text, f"--set {key}", key)
    return overrides


def _resolve(source: ConfigSource, base: Path, chain: tuple[Path, ...]) -> dict[str, Any]:
    path = None
    if isinstance(source, Mapping):
        values = dict(source)
    else:
        path = _locate(source, base)
        if path.resolve() in chain:
            raise ConfigError(f"{path}: `extends` leads back to this file. Break the circle.")
        values, base, chain = load_yaml(path), path.parent, (*chain, path.resolve())
    parent = values.pop("extends", None) or (None if path == PRESETS[_ROOT] else _ROOT)
    if not isinstance(parent, str | Path | None):
        raise ConfigError(f"{path or 'settings'}: `extends` takes one preset or file, not {parent!r}.")
    if mistyped := difflib.get_close_matches("extends", [str(key).lower() for key in values], n=1, cutoff=0.75):
        raise ConfigError(f"{path or 'settings'}: unknown key `{mistyped[0]}`. Did you mean `extends`?")
    merged = _overlay(_resolve(parent, base, chain) if parent else {}, _layer(values, base))
    validate(PipelineConfig, merged, str(path or "settings"))  # here, so that the error names the right file
    return merged


def _locate(source: str | Path, base: Path) -> Path:
    if isinstance(source, str) and source.lower() in PRESETS:
        return PRESETS[source.lower()]
    path = base / Path(source).expanduser()
    if not path.exists():
        nearest = difflib.get_close_matches(str(source), PRESETS, n=1)
        hint = f"Did you mean `{nearest[0]}`? " if nearest else ""
        raise ConfigError(f"{path}: no such file or preset. {hint}The presets are {', '.join(PRESETS)}.")
    return path


def _layer(values: Mapping[str, Any], base: Path) -> dict[str, Any]:
    """One source of settings, with dotted keys nested, paths anchored, and what it implies spelled out."""
    layer: dict[str, Any] = {}
    for key, value in values.items():
        head, *rest = str(key).split(".", 2)  # a biased phrase may hold dots of its own
        for part in reversed(rest):
            value = {part: value}
        if value is not None or head not in _SECTIONS:  # a section with every line commented out
            layer = _overlay(layer, {head: value})
    if "words" in layer:
        layer.setdefault("sentences", None)
    if isinstance(model := layer.get("model"), dict) and "name" in model:
        model.setdefault("fallback", None)
        model.setdefault("revision", None)
    for section, key in (name.split(".") for name in _PATHS):
        if isinstance(layer.get(section), dict) and isinstance(value := layer[section].get(key), str | Path):
            path = base / Path(value).expanduser()
            anchored = key == "salience" or (
                base != Path() and bool(value) and (path.is_dir() or path.suffix.lower() == ".gguf")
            )
            layer[section][key] = str(path.absolute() if anchored else value)
    return layer


def _overlay(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        below = merged.get(key)
        merged[key] = _overlay(below if isinstance(below, dict) else {}, value) if isinstance(value, Mapping) else value
    return merged
