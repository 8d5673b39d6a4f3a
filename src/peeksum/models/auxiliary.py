"""The small models that assist the writer. A summary never fails for want of one: it goes on, with a warning."""

import threading
from pathlib import Path

from peeksum.errors import ModelError
from peeksum.language import Language
from peeksum.models.cross_encoder import CrossEncoder
from peeksum.models.profiles import Role


class AuxiliaryModel:
    """The cross-encoder that a setting names, loaded when it is first needed."""

    def __init__(self, role: Role, setting: str, threads: int | None = None, beside: str = "") -> None:
        """`auto` is the copy that `peeksum download -o` put `beside` a model, or else the role's default."""
        self.role, self._threads = role, threads
        self._is_default = setting in ("auto", role.default)
        writer = Path(beside).expanduser()
        bundled = (writer.parent if writer.suffix.lower() == ".gguf" else writer) / role.name
        self.name = setting if setting != "auto" else str(bundled) if beside and bundled.is_dir() else role.default
        self._loading = threading.Lock()
        self._encoder: CrossEncoder | None = None
        self._failure: str | None = None

    def load(self) -> CrossEncoder:
        """Fetch, convert and load the model, or raise `ModelError`."""
        with self._loading:
            if self._encoder is None:
                encoder = CrossEncoder.load(self.name, self._threads)
                if not self.role.fits(encoder.labels):
                    labels = ", ".join(encoder.labels)
                    raise ModelError(f"{self.name}: has the labels {labels}. Name a model like {self.role.default}.")
                self._encoder = encoder
            return self._encoder

    def obstacle(self, language: Language | None = None) -> str | None:
        """Why the model cannot serve for text in `language`, as a warning. One that the user named is trusted to."""
        role = self.role
        if self._is_default and language and language.code != "en":
            return (
                f"The text is in {language.name}, and the {role.name} model knows only English, so {role.without}. "
                f"Name a multilingual one in `{role.setting}`, or set that to `none`."
            )
        if not self._failure:
            try:
                self.load()
            except ModelError as error:
                self._failure = f"The {role.name} model cannot be used, so {role.without}. {error}"
        return self._failure
