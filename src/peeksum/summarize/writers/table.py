"""The writer for each kind of model."""

from collections.abc import Callable
from dataclasses import replace

from peeksum.errors import ConfigError
from peeksum.models.card import ModelCard
from peeksum.models.fallback import choose_card
from peeksum.models.profiles import PROFILES
from peeksum.summarize.schema import PipelineConfig
from peeksum.summarize.writers.chat import ChatWriter
from peeksum.summarize.writers.protocol import Writer
from peeksum.summarize.writers.seq2seq import Seq2SeqWriter

WRITERS: dict[str, Callable[[ModelCard, PipelineConfig], Writer]] = {
    "seq2seq": Seq2SeqWriter,
    "decoder": ChatWriter,
    "gguf": ChatWriter,
    "served": ChatWriter,
}


def load_writer(config: PipelineConfig) -> Writer:
    """Fetch and load the pipeline's model."""
    card, substitution = choose_card(config.model)
    profile = PROFILES.get(config.model.profile, card.profile)
    if profile.composes != card.profile.composes:
        raise ConfigError(f"`model.profile`: {profile.name} does not suit {card.name}. Use `auto`.")
    writer = WRITERS[card.kind](replace(card, profile=profile), config)
    writer.warnings[:0] = substitution
    return writer
