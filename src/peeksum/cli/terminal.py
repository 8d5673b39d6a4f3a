"""Writing to a terminal. A document's text must not be able to move the cursor or retitle the window."""

import re
import sys

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with control characters written out as escapes."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def show(text: str) -> None:
    """Write a result to stdout."""
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def say(message: str) -> None:
    """Write one line of progress, a warning or an error to stderr."""
    print(printable(message).replace("\n", "\\n"), file=sys.stderr, flush=True)
