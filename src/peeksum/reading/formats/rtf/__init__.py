"""Rich Text Format, as it reads with tracked changes accepted."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from peeksum.errors import InputError
from peeksum.reading.assembly import assemble
from peeksum.reading.decoding import decode_document
from peeksum.reading.document import Document
from peeksum.reading.formats.rtf.formatting import Format, Piece, Source
from peeksum.reading.options import ReadOptions
from peeksum.reading.parts import Kind, Part
from peeksum.reading.runs import Run, kind_of_style, paragraph_parts
from peeksum.reading.tables import row_parts

OPENING = b"{\\rtf"
_CODE_PAGE = re.compile(rb"\\ansicpg([1-9]\d*)|\\(mac|pca?)\b")
_CHARACTER_SETS = {b"mac": "mac_roman", b"10000": "mac_roman", b"pc": "cp437", b"pca": "cp850", b"65001": "utf-8"}
# Pictures and objects, which are most of a large file.
_BULK = re.compile(rb"\\\\|\\bin(\d{1,10}) ?|\\(?:pict|objdata)\b")
_HEX = re.compile(rb"(?:[^\\{}]++|\\(?!bin\d)[a-zA-Z]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+")


def read(data: bytes, options: ReadOptions) -> Document:
    warnings: list[str] = []
    return assemble(parts(data, options, warnings), options.name, warnings)


def parts(data: bytes, options: ReadOptions, warnings: list[str]) -> list[Part]:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not data.startswith(OPENING):
        raise InputError(f"{options.name}: this is not RTF; give it the ending of its format, such as .txt or .docx")
    encoding = options.encoding
    if not encoding and (declared := list(_CODE_PAGE.finditer(data, 0, 200))):
        page = declared[-1][1] or declared[-1][2]
        encoding = _CHARACTER_SETS.get(page, f"cp{page.decode()}")
    decoded = decode_document(b"".join(_without_pictures(data)), replace(options, encoding=encoding))
    warnings += decoded.warnings
    # striprtf would put the file's own code page before the one that the user gave.
    source = Source(re.sub(r"\\ansicpg(?=\d)", r"\\cpg", decoded.text, count=1), encoding or "cp1252")
    return list(_parts(source.pieces(), source.styles))


def _without_pictures(data: bytes) -> Iterator[bytes]:
    done = position = 0
    while found := _BULK.search(data, position):
        position = found.end()
        if found[1]:
            yield data[done : found.start()] + b" "
            done = position = position + int(found[1])
        elif found[0] != b"\\\\" and (digits := _HEX.match(data, position)):
            yield data[done:position] + b" "
            done = position = digits.end()
    yield data[done:]


def _parts(pieces: Iterable[Piece], styles: dict[int, str]) -> Iterator[Part]:
    runs: list[Run] = []
    box: list[Piece] = []
    row: list[list[Part]] = [[]]
    number, last = "", Format()
    for text, format, ends in [*pieces, Piece("", Format(), "par")]:
        if format.in_box:
            box.append(Piece(text, format._replace(in_box=False), ends))
        elif ends == "par" and (format.deleted or format.hidden):
            number = number if runs else ""
        elif ends in ("par", "cell", "row"):
            found = paragraph_parts(runs, _kind(last, styles, number), number)
            found += _parts(box, styles) if box else []
            if ends == "par" and not format.in_table:
                yield from [*row_parts(row), *found]
                row = [[]]
            else:
                row[-1] += found
                if ends == "row":
                    yield from row_parts(row)
                    row = [[]]
                elif ends == "cell":
                    row.append([])
            runs, box, number = [], [], ""
        elif format.place == "number":
            number += text
        elif format.shows:
            runs.append(Run(text, format.raised, format.bold))
            last = format


def _kind(format: Format, styles: dict[int, str], number: str) -> Kind:
    by_style = kind_of_style(styles.get(format.style, ""))
    return by_style or ("heading" if format.outline else "item" if number.strip() else "text")
