"""The errors that a user can act on. Each message is one line: the file or key, the cause and the fix."""

PASSING = {"passing": True}  # the `extra` of a log message that the next one outdates


class PeeksumError(Exception):
    """Any error that peeksum raises on purpose."""


class ConfigError(PeeksumError, ValueError):
    """A setting or an argument is wrong."""


class InputError(PeeksumError, ValueError):
    """One document cannot be read or summarized. Others may still be fine."""


class ModelError(PeeksumError):
    """A model or tokenizer cannot be fetched, converted or loaded."""


class ModelUnavailableError(ModelError):
    """The hub refuses the model, or there is no network and no copy on disk."""


def first_line(error: BaseException) -> str:
    """Another library's error, short enough to quote inside one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
