"""Reading YAML with every scalar kept as typed.

YAML's own guesses turn `no` into false and `1.10` into 1.1. Here scalars stay text, and the schema converts them.
"""

import logging
import os
from pathlib import Path
from typing import Any

import yaml

from peeksum.errors import ConfigError, InputError
from peeksum.reading.decoding import decode
from peeksum.reading.options import ReadOptions

_LOADER = yaml.CSafeLoader  # unlike the one in Python, it takes the "?" in `{query: What was decided?}`
_LIMITS = {"PEEKSUM_MAX_YAML_BYTES": 16 << 20, "PEEKSUM_MAX_YAML_DEPTH": 50, "PEEKSUM_MAX_YAML_NODES": 500_000}
_log = logging.getLogger(__name__)


def read_text(path: Path) -> str:
    """The text of a settings file: YAML, or a list of bans."""
    try:
        with path.open("rb") as file:
            data = file.read(_limit("PEEKSUM_MAX_YAML_BYTES") + 1)
        _check("PEEKSUM_MAX_YAML_BYTES", len(data), "is too large", str(path))
        if not data:
            return ""
        decoded = decode(data, ReadOptions(str(path)))
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}. Check the path.") from error
    except InputError as error:
        raise ConfigError(str(error)) from error
    if decoded.guessed:
        accented = [line.strip() for line in decoded.text.splitlines() if not line.isascii()]
        shown = ", ".join(f"“{line[:80]}”" for line in accented[:20]) + " and more" * (len(accented) > 20)
        _log.warning(
            "%s: is not Unicode, and was read as %s: %s. If that is wrong, save it as UTF-8.",
            path,
            decoded.guessed,
            shown,
        )
    return decoded.text


def load_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file. An empty file is an empty mapping."""
    value = parse_yaml(read_text(path), str(path))
    if not isinstance(value, dict | None):
        raise ConfigError(f"{path}: expected lines of `key: value`, such as `words: 200`.")
    return value or {}


def parse_yaml(text: str, where: str, key: str = "") -> Any:
    """Lists, dicts, strings and None from `text`, which is the value of `key` if one is given."""
    try:
        _measure(text, where)
        root = yaml.compose(text, Loader=_LOADER)
    except (yaml.YAMLError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or getattr(error, "reason", "unreadable")
        raise ConfigError(f"{where}{line}: not valid YAML ({problem}). Check indentation and quotes.") from error
    return None if root is None else _value(root, where, key)


def _measure(text: str, where: str) -> None:
    """Refuse deep nesting and runaway aliases from the stream of events, before anything is built."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    nodes = 0
    for event in yaml.parse(text, Loader=_LOADER):
        if isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in opened):
                raise ConfigError(f"{where}: the alias *{event.anchor} contains itself. Remove it.")
            nodes += sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, nodes))
            nodes += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = nodes - before
        else:
            nodes += 1
        _check("PEEKSUM_MAX_YAML_DEPTH", len(opened), "is nested too deeply", where)
        _check("PEEKSUM_MAX_YAML_NODES", nodes, "has too many values once its aliases are expanded", where)


def _value(node: yaml.Node, where: str, key: str, depth: int = 0) -> Any:
    _check("PEEKSUM_MAX_YAML_DEPTH", depth, "is nested too deeply", where)
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag.endswith(":null") else node.value
    if isinstance(node, yaml.SequenceNode):
        phrases = key.rpartition(".")[2] == "ban"  # there even `null` is a word
        return [
            item.value if phrases and isinstance(item, yaml.ScalarNode) else _value(item, where, key, depth + 1)
            for item in node.value
        ]
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for name, item in node.value:
        place = f"{where}, line {name.start_mark.line + 1}"
        if not isinstance(name, yaml.ScalarNode):
            raise ConfigError(f"{place}: a key must be plain text. Put it in quotes.")
        if name.value in own:
            raise ConfigError(f"{place}: `{name.value}` is given twice. Keep one.")
        value = _value(item, where, name.value, depth + 1)
        if name.tag.endswith(":merge") and isinstance(value, dict):
            merged |= value
        else:
            own[name.value] = value
    return merged | own


def _limit(variable: str) -> int:
    value = os.environ.get(variable)
    if value and not value.isdecimal():
        raise ConfigError(f"{variable}: {value!r} is not a whole number. Correct it or unset it.")
    return int(value or _LIMITS[variable])


def _check(variable: str, amount: int, fault: str, where: str) -> None:
    if amount > _limit(variable):
        raise ConfigError(f"{where}: {fault} (the limit is {_limit(variable):,}). Simplify it, or raise {variable}.")
