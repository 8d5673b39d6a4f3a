"""The models that one pipeline uses. Each is loaded when a document first needs it."""

import threading
from collections.abc import Sequence

from peeksum.language import Language, language_named
from peeksum.models.auxiliary import AuxiliaryModel
from peeksum.models.cross_encoder import CrossEncoder
from peeksum.models.profiles import ENTAILMENT, RERANKER, Profile, Role
from peeksum.selection.answers import Rerank
from peeksum.selection.terms import Floats
from peeksum.summarize.prepared import PreparedDocument
from peeksum.summarize.schema import PipelineConfig
from peeksum.summarize.writers.protocol import Writer
from peeksum.summarize.writers.table import load_writer


class Models:
    """The writer, the reranker and the entailment model. Where one cannot serve, a warning says why."""

    def __init__(self, config: PipelineConfig) -> None:
        self._config = config
        self.writes = config.passages.method != "none"
        self._loaded: Writer | None = None
        self._loading = threading.Lock()
        self._reranker = self._auxiliary(RERANKER, config.select.reranker)
        self._entailment = self._auxiliary(ENTAILMENT, config.constraints.entailment)

    def writer(self) -> Writer:
        with self._loading:
            if self._loaded is None:
                self._loaded = load_writer(self._config)
            return self._loaded

    def auxiliary(self, profile: Profile | None) -> list[AuxiliaryModel]:
        """The cross-encoders that may assist a writer with this profile, or no writer."""
        return [one for one in (self._reranker, profile and self._checker(profile)) if one]

    def writer_for(self, prepared: PreparedDocument) -> tuple[Writer | None, list[str]]:
        """The model, unless it has nothing to add or cannot read the document, and warnings about the language."""
        is_whole = prepared.prose_fits()
        if not (self.writes and prepared.document.has_prose and prepared.scope) or (is_whole and not prepared.section):
            return None, []
        writer, language = self.writer(), prepared.language
        if is_whole and not writer.profile.composes:
            return None, []
        if (known := writer.profile.languages) and language.code not in known:
            return None, [
                *writer.warnings,
                f"The text is in {language.name}, and {writer.name} knows only "
                f"{' and '.join(language_named(code).name for code in known)}, so sentences were extracted instead. "
                "Pass a multilingual --model to have them written, or --language if the language is wrong.",
            ]
        if (share := prepared.unknown_share(writer)) > 0.2:
            return None, [
                *writer.warnings,
                f"The vocabulary of {writer.name} cannot represent {share:.0%} of the text, so sentences were "
                "extracted instead. Pass a multilingual --model to have them written, or use `-c extract`.",
            ]
        return writer, list(writer.warnings)

    def rerank_for(self, language: Language) -> tuple[Rerank | None, list[str]]:
        encoder, warnings = _usable(self._reranker, language)
        if encoder is None:
            return None, warnings

        def rerank(query: str, texts: Sequence[str]) -> Floats:
            logits = encoder.logits([(query, text) for text in texts]).astype(float)
            return logits[:, -1] - logits[:, :-1].sum(axis=1)

        return rerank, warnings

    def entailment_for(self, writer: Writer, language: Language) -> tuple[CrossEncoder | None, list[str]]:
        return _usable(self._checker(writer.profile), language)

    def _checker(self, profile: Profile) -> AuxiliaryModel | None:
        constraints = self._config.constraints
        is_wanted = constraints.supported and not (constraints.entailment == "auto" and profile.copies)
        return self._entailment if is_wanted else None

    def _auxiliary(self, role: Role, setting: str) -> AuxiliaryModel | None:
        if setting == "none" or (setting == "auto" and not self.writes):
            return None
        return AuxiliaryModel(role, setting, self._config.model.threads, self._config.model.name)


def _usable(model: AuxiliaryModel | None, language: Language) -> tuple[CrossEncoder | None, list[str]]:
    if model is None:
        return None, []
    return (None, [obstacle]) if (obstacle := model.obstacle(language)) else (model.load(), [])
