"""Writing to a terminal. A document's text must not be able to move the cursor or retitle the window."""

import logging
import os
import re
import sys
import time

from peeksum.errors import PeeksumError

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BETWEEN_LINES = 10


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
    _Saying.wipe()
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
    _Saying.wipe()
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
    """On a terminal, passing steps take turns on one line, which is then wiped. A log gets one now and then."""

    _drawn = 0
    _spoke = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        message, is_passing = record.getMessage(), getattr(record, "passing", False)
        if is_passing and sys.stderr.isatty():
            self.wipe()
            print(message, end="", file=sys.stderr, flush=True)
            _Saying._drawn = len(message)
        elif not is_passing or time.monotonic() - self._spoke >= _SECONDS_BETWEEN_LINES:
            say("warning: " * (record.levelno >= logging.WARNING) + message)
            self._spoke = time.monotonic()

    @classmethod
    def wipe(cls) -> None:
        if cls._drawn:
            print(f"\r{' ' * cls._drawn}\r", end="", file=sys.stderr, flush=True)
            cls._drawn = 0
