"""Results as a page or a document to hand over. One is written whole, and only over another of ours."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from peeksum.errors import ConfigError
from peeksum.results.outline import Row, outline
from peeksum.results.text import as_cited_text, as_markdown, as_text
from peeksum.storage import staged

FORMATS = {".md": "markdown", ".html": "html", ".docx": "docx"}
_SEAL = re.compile(rb"\n\n<!-- Written by peeksum ([0-9a-f]{16}) -->\n\Z")


def render(rows: Sequence[Row], format: str) -> str:
    match format.lower().lstrip("."):
        case "text" | "txt":
            return "\n\n".join(as_cited_text(outline([row])) if row.get("sources") else as_text(row) for row in rows)
        case "markdown" | "md":
            return as_markdown(outline(rows))
        case "html":
            import jinja2

            loader = jinja2.FileSystemLoader(Path(__file__).parent)
            options = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
            return options.get_template("brief.html.jinja").render(brief=outline(rows))
    raise ConfigError(f"{format!r}: is not a format to render. Use text, markdown or html, or save a .docx file.")


def save(rows: Sequence[Row], path: Path, inputs: Iterable[str]) -> None:
    check_place(path, inputs)
    if (format := FORMATS[path.suffix.lower()]) == "docx":
        from peeksum.results.word import as_docx

        content = as_docx(outline(rows))
    else:
        content = render(rows, format).encode()
        content += f"\n\n<!-- Written by peeksum {_fingerprint(content)} -->\n".encode()
    try:
        with staged(Path(os.path.realpath(path))) as partial:
            partial.write_bytes(content)
            with suppress(FileNotFoundError):  # what was private stays so
                partial.chmod(path.stat().st_mode)
    except OSError as error:
        raise ConfigError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error


def check_place(path: Path, inputs: Iterable[str]) -> None:
    """Refuse a path where saving would destroy something."""
    if path.suffix.lower() not in FORMATS:
        raise ConfigError(f"{path}: cannot be saved in this format. End its name in {', '.join(FORMATS)}.")
    try:
        if not path.exists():
            return
        if any(_is_same(path, name) for name in inputs):
            raise ConfigError(f"{path}: is one of the inputs. Give the summary another name.")
        if not (path.is_file() and _is_ours(path)):
            raise ConfigError(f"{path}: was not written by peeksum, or has been edited. Move it, or use another name.")
    except OSError as error:
        raise ConfigError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error


def _is_ours(path: Path) -> bool:
    if not (data := path.read_bytes()):
        return True  # nothing to lose
    if path.suffix.lower() == ".docx":
        from peeksum.results.word import is_ours

        return is_ours(data)
    seal = _SEAL.search(data)
    return bool(seal and seal[1].decode() == _fingerprint(data[: seal.start()]))


def _is_same(path: Path, name: str) -> bool:
    try:
        return path.samefile(name)
    except (OSError, ValueError):
        return False


def _fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
