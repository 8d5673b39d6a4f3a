"""Getting a pipeline's models ahead of time, for this machine or for one without a network."""

import shutil
from pathlib import Path

from peeksum.errors import ConfigError
from peeksum.models.card import ModelCard
from peeksum.models.chat.loading import gguf_file
from peeksum.models.conversion import export_model
from peeksum.models.fallback import choose_card
from peeksum.models.store import writing
from peeksum.storage import staged
from peeksum.summarize.lineup import Models
from peeksum.summarize.schema import PipelineConfig


def fetch_models(config: PipelineConfig, destination: Path | None) -> tuple[Path | None, list[str]]:
    """Where the writer is, if there is one, and warnings. In a `destination`, its assistants lie beside it."""
    models, settings = Models(config), config.model
    card, warnings = choose_card(settings) if models.writes else (None, [])
    if destination and (not card or card.kind == "served"):
        raise ConfigError(f"{destination}: this pipeline has no model of its own to put there. Leave -o out.")
    place = None
    if card and card.kind == "seq2seq":
        place, faults = export_model(card, destination)
        warnings += faults
    elif card and card.kind != "served":
        place = _export_chat(card, settings.precision, destination)
    for model in models.auxiliary(card.profile if card else None):
        if obstacle := model.obstacle():
            warnings.append(obstacle)
        elif destination:
            with writing(destination, "Free some space"), staged(destination / model.role.name) as partial:
                shutil.copytree(model.load().folder, partial)
    return place, warnings


def _export_chat(card: ModelCard, precision: str, destination: Path | None) -> Path:
    file = gguf_file(card, precision)
    if destination is None:
        return file or card.folder
    if not file:
        raise ConfigError(
            f"{card.name}: has no single file to export. Copy its folder, {card.folder}, with its links followed."
        )
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise ConfigError(f"{destination}: holds other files, which would be lost. Give a new or empty folder.")
    with writing(destination, "Free some space, or choose another folder"), staged(destination / file.name) as partial:
        shutil.copyfile(file, partial)
    return destination / file.name
