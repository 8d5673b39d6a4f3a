"""`peeksum summarize`."""

import os
import re
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand

from peeksum.errors import ConfigError

if TYPE_CHECKING:
    from peeksum.summarize.schema import PipelineConfig

_ADDRESS = re.compile(r"auto|local|\w+://.+|[\w.:\[\]][\w.:\[\]-]*:\d+")
_CONTENT, _OUTPUT, _RUNNING, _READING = "Content", "Output", "Model and running", "Reading"


class Command(TyperCommand):
    """Typer has no option whose value may be left out, as that of `--ray` may."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        valued = {name for option in self.params if not getattr(option, "is_flag", True) for name in option.opts}
        rest, filled = list(args), []
        while rest and rest[0] != "--":
            filled.append(argument := rest.pop(0))
            if argument == "--ray" and not (rest and _ADDRESS.fullmatch(rest[0])):
                filled.append("local")
            elif argument in valued and rest:
                filled.append(rest.pop(0))
        return super().parse_args(ctx, filled + rest)


def summarize(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Files, folders, JSONL, CSV or Parquet, or - for stdin.")
    ],
    config: Annotated[
        str,
        Option(
            "-c",
            "--config",
            metavar="PRESET|FILE",
            help="extract (instant), select (seconds), compose (a minute), minutes, earnings, or a YAML file.",
        ),
    ] = "select",
    words: Annotated[str | None, Option(metavar="N|P%", help="The length: words, or a share of the document.")] = None,
    query: Annotated[str | None, Option(metavar="TEXT", help="A question to answer, or a subject to keep to.")] = None,
    combine: Annotated[bool, Option("--combine", help="Write one summary of all the inputs.")] = False,
    output: Annotated[
        Path | None,
        Option(
            "-o", "--output", metavar="FILE", help="Write a .md, .html or .docx briefing, or JSON lines that resume."
        ),
    ] = None,
    sentences: Annotated[
        int | None, Option(metavar="N", help="Sentences, instead of words.", rich_help_panel=_CONTENT)
    ] = None,
    ban: Annotated[
        list[str] | None, Option(metavar="PHRASE", help="Never write this. Repeatable.", rich_help_panel=_CONTENT)
    ] = None,
    ban_file: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Banned phrases, one a line.", rich_help_panel=_CONTENT)
    ] = None,
    cite: Annotated[
        bool, Option("--cite", help="Give each sentence's page, heading and source quote.", rich_help_panel=_OUTPUT)
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="Show what the model read and wrote.", rich_help_panel=_OUTPUT)
    ] = False,
    as_json: Annotated[
        bool, Option("--json", help="Print a line of JSON for each document.", rich_help_panel=_OUTPUT)
    ] = False,
    model: Annotated[
        str | None, Option(metavar="NAME", help="A hub model, a folder or a .gguf file.", rich_help_panel=_RUNNING)
    ] = None,
    server: Annotated[
        str | None, Option(metavar="URL", help="Ollama, or another OpenAI-compatible server.", rich_help_panel=_RUNNING)
    ] = None,
    assignments: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="KEY=VALUE", help="Change a setting, such as generate.beams=4.", rich_help_panel=_RUNNING
        ),
    ] = None,
    deadline: Annotated[
        float | None, Option(metavar="SECONDS", help="The time allowed for each document.", rich_help_panel=_RUNNING)
    ] = None,
    no_cache: Annotated[
        bool, Option("--no-cache", help="Neither reuse nor keep work between runs.", rich_help_panel=_RUNNING)
    ] = False,
    offline: Annotated[bool, Option("--offline", help="Use only what is on disk.", rich_help_panel=_RUNNING)] = False,
    ray: Annotated[
        str | None,
        Option(metavar="[ADDRESS]", help="Run on Ray: here, or at HOST:PORT or auto.", rich_help_panel=_RUNNING),
    ] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="Such as de. By default it is detected.", rich_help_panel=_READING)
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Of text files that are not UTF-8.", rich_help_panel=_READING)
    ] = None,
    id_column: Annotated[
        str, Option(metavar="NAME", help="Names a collection's row.", rich_help_panel=_READING)
    ] = "id",
    document_column: Annotated[str, Option(metavar="NAME", help="Its text.", rich_help_panel=_READING)] = "document",
    query_column: Annotated[str, Option(metavar="NAME", help="Its query.", rich_help_panel=_READING)] = "query",
) -> None:
    """Summarize documents."""
    if words is not None and sentences is not None:
        raise ConfigError("--words and --sentences both set the length. Give one of them.")
    if combine and ray:
        raise ConfigError("--combine writes one summary, which --ray cannot share out. Leave --ray out.")
    if offline:
        os.environ["HF_HUB_OFFLINE"] = "1"  # huggingface_hub reads it once, on import
    from peeksum.cli.running import Run
    from peeksum.reading import Columns
    from peeksum.summarize.pipeline import Pipeline

    flags = {"model.name": model, "words": words, "sentences": sentences, "deadline": deadline, "language": language}
    flags |= {"model.server": server, "cache": False if no_cache else None}
    pipeline = Pipeline(_settings(config, assignments or [], flags, ban or [], ban_file or []))
    columns, query = Columns(id_column, document_column, query_column), (query or "").strip() or None
    run = Run(pipeline, inputs, columns, query, encoding, output, as_json, explain, cite)
    if not (run.combined() if combine else run.each(ray)):
        raise typer.Exit(1)


def _settings(
    source: str, assignments: list[str], flags: dict[str, Any], bans: list[str], ban_files: list[Path]
) -> "PipelineConfig":
    """A flag wins over `--set`, and that over the file. Bans add up."""
    from peeksum.summarize.checks.banlists import read_ban_file
    from peeksum.summarize.config import load_config, parse_assignments

    overrides = parse_assignments(assignments)
    if flags["words"] is not None:
        overrides.pop("sentences", None)
    overrides |= {key: value for key, value in flags.items() if value is not None}
    config = load_config(source, overrides)
    added = [*bans, *chain.from_iterable(map(read_ban_file, ban_files))]
    return load_config(config.model_dump(), {"constraints.ban": [*config.constraints.ban, *added]}) if added else config
