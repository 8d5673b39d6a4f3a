"""Converted models on disk. Each is made once, checked, and renamed into place whole.

A converted folder holds the checkpoint's settings and tokenizer, a subfolder named for its engine, and a manifest.
"""

import json
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from peeksum.errors import ConfigError, ModelError, first_line
from peeksum.hub import SETTINGS_FILES, checkpoint_files
from peeksum.models.card import MANIFEST, MANIFEST_FORMAT, ModelCard
from peeksum.models.engines import table as runtimes
from peeksum.models.hardware import usable_cpus
from peeksum.storage import cache_folder

_PORTABLE = "ctranslate2"  # the engine of exported folders
_log = logging.getLogger(__name__)


def converted_model(
    card: ModelCard, precision: str, runtime: str = _PORTABLE, *, verify: bool = True
) -> tuple[Path, dict[str, Any]]:
    """A converted folder and its manifest, whose `precision` is None if no conversion passed the check."""
    if card.manifest:
        if not _is_whole(card.folder, card.manifest):
            raise ModelError(f"{card.name}: the converted model is incomplete. Copy the whole folder again.")
        return card.folder, card.manifest
    label = re.sub(r"[^\w.]+", "-", card.name)[-60:].strip("-.")
    folder = (
        cache_folder() / "models" / f"{label}-{runtime}-{card.revision}-{precision}{'' if verify else '-unchecked'}"
    )
    if not (manifest := _manifest(folder)):
        with _writing(folder, "Free some space, or point PEEKSUM_CACHE_DIR at another disk"):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not (manifest := _manifest(folder)):  # unless another process has just made it
                    with _staged(folder) as partial:
                        manifest = _convert(card, partial, precision, runtime, verify)
    return folder, manifest


def export_model(card: ModelCard, destination: Path | None) -> tuple[Path, list[str]]:
    """Make the model ready to run and, given a destination, write a folder that needs nothing else."""
    if destination and destination.exists():
        ours = (destination / MANIFEST).is_file() and destination.resolve() != card.folder.resolve()
        known = {MANIFEST, _PORTABLE, *SETTINGS_FILES} if ours else set()
        if not destination.is_dir() or {path.name for path in destination.iterdir()} - known:
            raise ConfigError(f"{destination}: holds other files, which would be lost. Give a new or empty folder.")
    folder, warnings = card.folder, []
    if card.family in runtimes.FAMILIES[_PORTABLE]:
        converted, manifest = converted_model(card, "int8")
        folder, warnings = converted if manifest["precision"] else folder, list(manifest["warnings"])
    if destination is None:
        return folder, warnings
    with _writing(destination, "Free some space, or choose another folder"), _staged(destination.resolve()) as partial:
        weights = [*checkpoint_files(folder), *folder.glob("*.index.json")]
        _copy(folder, partial, [*SETTINGS_FILES, MANIFEST, *(path.name for path in weights)])
        if (folder / _PORTABLE).is_dir():
            shutil.copytree(folder / _PORTABLE, partial / _PORTABLE)
    return destination, warnings


def _convert(card: ModelCard, folder: Path, wanted: str, runtime: str, verify: bool) -> dict[str, Any]:
    """Convert at the wanted precision, stepping up to float32 if that is off."""
    _log.info("Converting %s for %s, once. Loading the checkpoint...", card.name, runtimes.TITLES[runtime])
    from peeksum.models.probe import TOLERANCE, Probe

    probe, weights = Probe(card), folder / runtime
    faults, passed = [], None
    for precision in dict.fromkeys([wanted, "float32"]):
        try:
            _log.info("Writing %s weights...", precision)
            runtimes.write(runtime, card, probe.model(), weights, precision)
            _log.info("Comparing them with the checkpoint...")
            # A CPU has no half precision: it widens those weights, which checks their rounding all the same.
            computed = "int8" if precision == "int8" else "float32"
            deviation = (
                probe.deviation(runtimes.start(runtime, card, weights, computed, usable_cpus())) if verify else 0
            )
        except (AttributeError, KeyError, RuntimeError, ValueError) as error:
            faults.append(f"its {precision} conversion failed ({first_line(error)})")
            continue
        if deviation <= TOLERANCE[precision]:
            passed = precision
            break
        faults.append(f"its {precision} conversion is off by {deviation:.2f} in log-probability")
    if not passed:
        shutil.rmtree(weights, ignore_errors=True)
    _copy(card.folder, folder, SETTINGS_FILES)
    outcome = f"it runs {f'in {passed}' if passed else 'on transformers'}, which is slower"
    manifest = {
        "format": MANIFEST_FORMAT,
        "name": card.name,
        "revision": card.revision,
        "precision": passed,
        "sizes": _sizes(folder),
        "warnings": [f"{card.name}: {' and '.join(faults)}, so {outcome}."] if faults else [],
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2))
    return manifest


def _manifest(folder: Path) -> dict[str, Any]:
    """A cached conversion's manifest, or nothing if it has to be made again."""
    try:
        manifest = dict(json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
    return manifest if manifest.get("format") == MANIFEST_FORMAT and _is_whole(folder, manifest) else {}


def _is_whole(folder: Path, manifest: dict[str, Any]) -> bool:
    return "sizes" in manifest and manifest["sizes"].items() <= _sizes(folder).items()


def _sizes(folder: Path) -> dict[str, int]:
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in folder.glob("*/*")}


def _copy(source: Path, destination: Path, names: list[str]) -> None:
    for name in names:
        if (source / name).is_file():
            shutil.copyfile(source / name, destination / name)


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    """An empty folder that becomes `folder` on success, and vanishes otherwise."""
    partial = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)  # left by a process that was killed
    try:
        partial.mkdir(parents=True)
        yield partial
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


@contextmanager
def _writing(folder: Path, fix: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or first_line(error)
        raise ModelError(f"{folder.parent}: cannot write the converted model ({cause}). {fix}.") from error
