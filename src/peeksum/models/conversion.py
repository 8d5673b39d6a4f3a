"""Converting a checkpoint for an engine, and checking the result.

A converted folder holds the checkpoint's settings and tokenizer, a subfolder named for its engine, and a manifest.
"""

import json
import logging
import shutil
from pathlib import Path

from peeksum.errors import PASSING, ConfigError, ModelError, first_line
from peeksum.hub import SETTINGS_FILES, checkpoint_files
from peeksum.models.card import ModelCard
from peeksum.models.engines.protocol import Resources
from peeksum.models.engines.table import PORTABLE, EngineRow, in_order
from peeksum.models.hardware import usable_cpus
from peeksum.models.profiles import ENTAILMENT, RERANKER
from peeksum.models.store import MANIFEST, Manifest, model_place, read_manifest, stored_model, writing
from peeksum.storage import staged

_log = logging.getLogger(__name__)


def converted_model(
    card: ModelCard, precision: str, engine: EngineRow = PORTABLE, *, verify: bool = True
) -> tuple[Path, Manifest]:
    """A converted folder and its manifest, whose `precision` is None if no conversion passed the check."""
    if card.manifest:
        if not read_manifest(card.folder):
            raise ModelError(f"{card.name}: the converted model is incomplete. Copy the whole folder again.")
        return card.folder, card.manifest
    ending = precision if verify else f"{precision}-unchecked"
    label = engine.name + engine.layout
    earlier = model_place(card.name, label, card.format1_revision, ending)
    place = earlier if read_manifest(earlier) else model_place(card.name, label, card.revision, ending)
    return place, stored_model(place, lambda folder: _convert(card, folder, precision, engine, verify))


def export_model(card: ModelCard, destination: Path | None) -> tuple[Path, list[str]]:
    """Make the model ready to run and, given a destination, write a folder that needs nothing else."""
    card.require_seq2seq()
    if destination and destination.exists():
        ours = (destination / MANIFEST).is_file() and destination.resolve() != card.folder.resolve()
        known = {MANIFEST, PORTABLE.name, RERANKER.name, ENTAILMENT.name, *SETTINGS_FILES} if ours else set()
        if not destination.is_dir() or {path.name for path in destination.iterdir()} - known:
            raise ConfigError(f"{destination}: holds other files, which would be lost. Give a new or empty folder.")
    folder, manifest = card.folder, card.manifest
    for engine in [PORTABLE] if destination else in_order("cpu"):
        if engine.exporter and not engine.obstacle(card.family, ()) and not manifest.get("precision"):
            converted, manifest = converted_model(card, "int8", engine)
            folder = converted if manifest["precision"] else folder
    if card.manifest:
        converted_model(card, "int8")  # refuses an incomplete folder
    warnings = list(manifest.get("warnings", ()))
    if destination is None:
        return folder, warnings
    with writing(destination, "Free some space, or choose another folder"), staged(destination.resolve()) as partial:
        partial.mkdir()
        weights = [*checkpoint_files(folder), *folder.glob("*.index.json")]
        _copy(folder, partial, [*SETTINGS_FILES, *(path.name for path in weights)])
        if manifest.get("precision"):
            shutil.copytree(folder / PORTABLE.name, partial / PORTABLE.name)
            identity = {"revision": card.revision, "profile": card.profile.name}  # an old conversion lacks them
            (partial / MANIFEST).write_text(json.dumps(manifest | identity, indent=2))
    return destination, warnings


def _convert(card: ModelCard, folder: Path, wanted: str, engine: EngineRow, verify: bool) -> Manifest:
    """Convert at the wanted precision, stepping up to float32 if that is off."""
    _log.info("Converting %s for %s, once.", card.name, engine.title)
    from peeksum.models.probe import TOLERANCE, Probe

    probe, weights = Probe(card), folder / engine.name
    faults, passed = [], None
    for precision in dict.fromkeys([wanted, "float32"]):
        try:
            _log.info("Writing %s weights...", precision, extra=PASSING)
            engine.export(card, probe.model(), weights, precision)
            _log.info("Comparing them with the checkpoint...", extra=PASSING)
            # A CPU has no half precision: it widens those weights, which checks their rounding all the same.
            resources = Resources("int8" if precision == "int8" else "float32", threads=usable_cpus())
            deviation = probe.deviation(engine.load(card, weights, resources)) if verify else 0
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
    return {
        "name": card.name,
        "revision": card.revision,
        "profile": card.profile.name,
        "precision": passed,
        "warnings": [f"{card.name}: {' and '.join(faults)}, so {outcome}."] if faults else [],
    }


def _copy(source: Path, destination: Path, names: list[str]) -> None:
    for name in names:
        if (source / name).is_file():
            shutil.copyfile(source / name, destination / name)
