"""Ban lists as people type and save them: with bullets, commas, quotation marks and a spreadsheet's empty cells."""

import re
from collections.abc import Iterable
from pathlib import Path

from peeksum.language import ENGLISH
from peeksum.summarize.yamlfile import read_text

_BULLET = re.compile(
    r"^(?:[-–—](?=[^\W\d])|[-–—+*]\s+|[•◦▪▫●○■‣⁃·∙➢►✓☐\uf0a7\uf0b7]\s*|\(?\d{1,3}[.),;\t]\s*(?=[^\d\s])|\[[ xX]\]\s+)+"
)
_SEPARATORS = ",;\t|，、；"
_CELL = re.compile(
    rf"""[ ]*(?:and[ ](?=["“']))?(?:"(?P<csv>(?:[^"]|"")*)"|[“„«‘‚'`「](?P<quoted>.*?)[”“»’‘'`」])
      (?=[ .]*(?:[{_SEPARATORS}]|$)|[ ]+["“])
    | (?P<bare>(?:[^{_SEPARATORS}]|(?<=\d),(?=\d{{3}}(?!\d)|\d\d?(?:\s|$)))+)""",
    re.VERBOSE,
)
# What follows a comma inside one name.
_TAIL = re.compile(
    r"(?:inc|incorporated|ltd|limited|llc|llp|lp|plc|pc|co|corp|gmbh|ag|sa|sl|srl|spa|nv|bv|na|jr|sr|ii|iii|iv|esq|md|phd"
    r"|dc|\d{4})",
    re.IGNORECASE,
)


def read_ban_file(path: Path) -> list[str]:
    """The lines of a file of bans."""
    return [line.strip() for line in read_text(Path(path)).splitlines() if line.strip()]


def interpret(entries: Iterable[str]) -> tuple[list[str], list[str]]:
    """The phrases that the entries' author meant, and a warning for each kind of doubt."""
    phrases: list[str] = []
    kept, parted = [], []
    for line in (line.strip() for entry in entries for line in entry.splitlines()):
        cells, is_kept, is_parted = _cells(_BULLET.sub("", line) or line)
        phrases += cells or ([] if set(line) <= set(_SEPARATORS + '" ') else [line])
        kept += [line] * is_kept
        parted += [line] * is_parted
    doubts = [
        (kept, "may be one phrase or several, and the whole of it is banned", "To ban each part, give it its own line"),
        (parted, "was cut at the comma, and each part is banned", "If it is one phrase, put it in quotation marks"),
    ]
    return phrases, [
        f"The ban “{lines[0]}”{f' (like {len(lines) - 1} more)' * (len(lines) > 1)} has a comma: it {what}. {fix}."
        for lines, what, fix in doubts
        if lines
    ]


def _cells(line: str) -> tuple[list[str], bool, bool]:
    """A line's phrases; whether a comma was kept inside one; and whether a lone comma was taken to part two."""
    cells: list[str] = []
    is_kept, bare = False, 0
    for match in _CELL.finditer(line):
        text = (match["bare"] or match["quoted"] or (match["csv"] or "").replace('""', '"')).strip()
        if not text.strip("."):
            continue
        follows_comma = bool(match["bare"] and cells) and line[match.start() - 1 : match.start() + 1] == ", "
        if follows_comma and (
            _TAIL.fullmatch(text.replace(".", "")) or _is_stop_word(text) or _is_stop_word(cells[-1])
        ):
            cells[-1] += f", {text}"
            is_kept = True
        else:
            cells.append(re.sub(r"^(?:and|or|&) ", "", text) if follows_comma else text)
            bare += follows_comma
    return cells, is_kept, bare == 1 and len(cells) == 2


def _is_stop_word(text: str) -> bool:
    """As in "no, thanks". Nobody bans such a word by itself, but "US" and "May" are names."""
    return text.islower() and text.isalpha() and len(text) > 1 and not ENGLISH.content_stems(text)
