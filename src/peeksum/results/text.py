"""A result as plain text or Markdown."""

import re
from collections.abc import Iterator

from peeksum.results.outline import Cited, Outline, Row, one_line

# Inline markup, the maths and links that GitHub finds in bare text, and what would begin a block.
# The last character of a match takes the backslash.
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$@]|:(?=//)|www\.|^[-+=]|^\d+[.)](?=\s|$)", re.IGNORECASE)


def as_text(row: Row, *, titled: bool = False) -> str:
    """The summary, under its id if `titled`, and any passages."""
    blocks = [(f"==> {one_line(row['id'])} <==\n" if titled else "") + row["summary"]]
    for title, fields in _passages(row):
        blocks.append("\n".join([title, *(f"  {label}: {' '.join(text.split())}" for label, text in fields)]))
    return "\n\n".join(blocks)


def as_cited_text(brief: Outline) -> str:
    """A combination in plain text, in which each sentence needs to name its file."""
    [entry], blocks = brief.entries, []
    for passage in entry.passages:
        lines = [f"{one.text} [{one.number}]" for one in passage.sentences]
        body = "\n".join(f"- {line}" for line in lines) if passage.is_list else " ".join(lines)
        blocks.append("\n".join(filter(None, [passage.title, body or (passage.title and passage.note)])))
    blocks.append("\n".join(f"[{one.number}] {one.place}" for one in brief.sources))
    blocks.append(
        "\n".join(["Not used:", *(f"- {line}" for line in entry.files)]) * bool(entry.files and brief.sources)
    )
    return "\n\n".join(filter(None, blocks))


def as_markdown(brief: Outline) -> str:
    """The summaries with their warnings and numbered sources."""
    return "\n\n".join(_markdown(brief))


def passages_as_markdown(row: Row) -> str:
    """What `--explain` adds."""
    return "".join(
        f"\n\n## {title}\n\n" + "\n".join(f"- {label}: {_escaped(text)}" for label, text in fields)
        for title, fields in _passages(row)
    )


def _markdown(brief: Outline) -> Iterator[str]:
    is_batch = len(brief.entries) > 1
    level = "###" if is_batch else "##"
    yield f"# {_escaped(brief.title)}"
    for entry in brief.entries:
        yield from [f"## {_escaped(entry.title)}"] * is_batch
        yield from [f"*{_escaped(entry.subtitle)}*"] * bool(entry.subtitle)
        for passage in entry.passages:
            yield from [f"{level} {_escaped(passage.title)}"] if passage.title else ()
            lines = list(map(_sentence, passage.sentences))
            yield ("\n".join(f"- {line}" for line in lines) if passage.is_list else " ".join(lines)) or _escaped(
                passage.note or ""
            )
        for title, lines in (("Warnings", entry.warnings), ("Files not used", entry.files)):
            if lines:
                yield f"{level} {title}"
                yield "\n".join(f"- {_escaped(line)}" for line in lines)
    yield from ["## Sources"] * bool(brief.sources)
    for one in brief.sources:
        marker = f"{one.number}. "
        yield f"{marker}{_escaped(one.place)} ({one.how})\n\n{' ' * len(marker)}> {_escaped(one.quote)}"


def _sentence(one: Cited) -> str:
    return f"{_escaped(one.text)}{f' ({_escaped(one.said_by)})' if one.said_by else ''} [{one.number}]"


def _passages(row: Row) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    for number, passage in enumerate(row.get("passages", ()), 1):
        title = f"Passage {number}: characters {passage['start']} to {passage['end']}, score {passage['score']:.3g}"
        fields = [("Source", passage["text"]), ("Output", passage["output"])]
        fields += [("Rejected", reason) for reason in passage["rejected"]]
        yield title, [(label, text) for label, text in fields if text]


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", one_line(text))
