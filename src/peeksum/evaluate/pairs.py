"""A data set as a folder of documents and their summaries."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from peeksum.errors import InputError
from peeksum.reading import Document, read

_ROLE = re.compile(r"(.+)\.(summary|query)[-_]?\d*", re.IGNORECASE)
_FOLDERS = {"documents": "document", "summaries": "summary", "queries": "query"}
_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx")


def find_pairs(folder: Path) -> dict[str, dict[str, list[Path]]]:
    """Files by id and role: `a.pdf` with `a.summary.txt`, or `documents/a.pdf` with `summaries/a.txt`."""
    pairs: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if not path.is_file() or any(part.startswith((".", "~$")) or part.lower() in _CLUTTER for part in parts):
            continue
        role = _FOLDERS.get(parts[0].lower()) if len(parts) > 1 else None
        id = "/".join([*parts[1 if role else 0 : -1], path.stem])
        if marked := _ROLE.fullmatch(id):
            id, role = marked[1], marked[2].lower()
        pairs[id][role or "document"].append(path)
    if not pairs:
        raise InputError(f"{folder}: the folder has no files; check the path")
    return pairs


def read_pair(
    id: str, files: dict[str, list[Path]], encoding: str | None, needs_summary: bool
) -> tuple[Document, tuple[str, ...]]:
    """The document, with its query if it has one, and its references."""
    documents, summaries, queries = files["document"], files["summary"], files["query"]
    if not documents:
        raise InputError(f"{(summaries or queries)[0]}: there is no document named {id!r}; add it or remove this file")
    for same in (documents, queries):
        if len(same) > 1:
            raise InputError(f"{same[1]}: {same[0].name} has the same name; rename or remove one")
    if needs_summary and not summaries:
        raise InputError(f"{documents[0]}: it has no summary; add {documents[0].stem}.summary.txt or remove it")
    load = partial(read, encoding=encoding)
    query = load(queries[0]).text.strip() if queries else None
    return replace(load(documents[0]), id=id, query=query), tuple(load(path).text.strip() for path in summaries)
