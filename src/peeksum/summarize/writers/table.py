"""The writer for each kind of model."""

from collections.abc import Callable
from dataclasses import replace

from peeksum.models.card import ModelCard
from peeksum.models.fallback import choose_card
from peeksum.models.profiles import PROFILES
from peeksum.summarize.schema import PipelineConfig
from peeksum.summarize.writers.protocol import Writer
from peeksum.summarize.writers.seq2seq import Seq2SeqWriter

WRITERS: dict[str, Callable[[ModelCard, PipelineConfig], Writer]] = {"seq2seq": Seq2SeqWriter}


def load_writer(config: PipelineConfig) -> Writer:
    """Fetch and load the pipeline's model."""
    card, substitution = choose_card(config.model.name, config.model.fallback)
    if card.kind not in WRITERS:
        card.require_seq2seq()
    writer = WRITERS[card.kind](replace(card, profile=PROFILES.get(config.model.profile, card.profile)), config)
    writer.warnings[:0] = substitution
    return writer
