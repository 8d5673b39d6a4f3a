"""What one call asks for, over and above the pipeline's settings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from peeksum.errors import ConfigError
from peeksum.selection.choice import Budget
from peeksum.summarize.checks.bans import Bans
from peeksum.summarize.schema import PipelineConfig, validate

_WORDS_PER_SENTENCE = 25
Ban = str | Iterable[str] | None


@dataclass(frozen=True)
class Call:
    """The settings as they hold for this call."""

    config: PipelineConfig
    bans: Bans
    query: str | None

    def changed(
        self, words: int | str | None, query: str | None, sentences: int | None, ban: Ban, deadline: float | None
    ) -> "Call":
        """With a caller's arguments in place of the settings. Bans add up."""
        if words is not None and sentences is not None:
            raise ConfigError("`words` and `sentences` both set the length. Give one of them.")
        phrases = [ban] if isinstance(ban, str) else list(ban or ())
        given = {"words": words, "sentences": sentences, "deadline": deadline}
        given = {key: value for key, value in given.items() if value is not None}
        checked = validate(PipelineConfig, given | {"constraints": {"ban": phrases}}, "argument")
        changes = {key: getattr(checked, key) for key in [*given, *(["sentences"] if "words" in given else [])]}
        bans = Bans([*self.config.constraints.ban, *checked.constraints.ban]) if phrases else self.bans
        return Call(self.config.model_copy(update=changes), bans, (query or "").strip() or None)

    def budget(self, length: Callable[[], int]) -> Budget:
        """The length of a summary. A share needs the source's `length`, in words."""
        words, sentences = self.config.words, self.config.sentences
        if sentences:
            return Budget(sentences * _WORDS_PER_SENTENCE, sentences)
        return Budget(max(1, round(length() * float(words[:-1]) / 100)) if isinstance(words, str) else words)
