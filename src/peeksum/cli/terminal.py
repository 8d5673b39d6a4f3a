"""Writing to a terminal. A document's text must not be able to move the cursor or retitle the window."""

import logging
import os
import re
import sys

from peeksum.errors import PeeksumError

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with control characters written out as escapes."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def open_closed_streams() -> None:
    """Put the null device in the place of each closed standard stream, or the next file opened would take it."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode, encoding="utf-8", closefd=False))


def show(text: str) -> None:
    """Write a result to stdout."""
    if sys.__stdout__ is None:
        raise PeeksumError("stdout: is closed, so the result would be lost. Send it to a file or to /dev/null.")
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(printable(text).encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except OSError as error:
        # Python flushes stdout once more on exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(141)  # as a shell reports SIGPIPE; Typer would exit with 1, which means a failed document
        raise PeeksumError(f"stdout: cannot be written ({error.strerror}). Free some space.") from error


def say(message: str) -> None:
    """Write one line of progress, a warning or an error to stderr."""
    print(printable(message).replace("\n", "\\n"), file=sys.stderr, flush=True)


def stdout_file() -> os.stat_result | None:
    """What stdout is connected to, unless it has been replaced by an object in memory."""
    try:
        return os.fstat(sys.stdout.fileno())
    except OSError:
        return None


def say_log() -> None:
    """Pass the library's progress messages, such as those of a conversion, to stderr."""
    log = logging.getLogger("peeksum")
    log.handlers, log.propagate = [_Saying()], False
    log.setLevel(logging.INFO)


class _Saying(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say("warning: " * (record.levelno >= logging.WARNING) + record.getMessage())
