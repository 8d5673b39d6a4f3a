"""The `peeksum` command. Each subcommand has a module that parses and prints, and imports its stages late."""

import os
import sys
from importlib import import_module

import typer

from peeksum.cli.terminal import open_closed_streams, say, say_log
from peeksum.errors import InputError, PeeksumError

COMMANDS = ("summarize", "check", "chunk", "count", "fit", "evaluate", "profile", "download", "cache")

app = typer.Typer(
    help="Summarize long documents on your own machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name in COMMANDS:
    _module = import_module(f"peeksum.cli.{_name}")
    app.command(_name, cls=getattr(_module, "Command", None))(getattr(_module, _name))


def main() -> None:
    """Run the command. Exit status: 0 all done, 1 some documents failed, 2 bad usage or config."""
    open_closed_streams()
    say_log()
    try:
        try:
            app()
        finally:
            sys.stdout.flush()
    except PeeksumError as error:
        say(f"error: {error}")
        sys.exit(1 if isinstance(error, InputError) else 2)
    except BrokenPipeError:
        # Python flushes stdout once more on exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        sys.exit(130)
