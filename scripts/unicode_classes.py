"""Write Peek2's tables of letters and numbers, for C and for Python.

    pip install unicodedata2==16.0.0 && python scripts/unicode_classes.py

The version is that of tiktoken's regex engine. Python's own `unicodedata` changes with the interpreter.
"""

import sys
import textwrap
from itertools import groupby
from pathlib import Path

import unicodedata2

VERSION = "16.0.0"
CHUNKING = Path(__file__).resolve().parents[1] / "src" / "peeksum" / "chunking"
NOTICE = f"Generated from Unicode {VERSION} by scripts/unicode_classes.py. Do not edit."
SPACE, APOSTROPHE, NEWLINE, LETTER, BLANK, NUMBER, OTHER = range(7)
BLOCK = 128


def classify(character: str) -> int:
    if character in " '\r\n":
        return {" ": SPACE, "'": APOSTROPHE}.get(character, NEWLINE)
    category = unicodedata2.category(character)
    # The White_Space property is the separators and these controls.
    if category[0] == "Z" or character in "\t\v\f\x85":
        return BLANK
    return {"L": LETTER, "N": NUMBER}.get(category[0], OTHER)


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 116, initial_indent=indent, subsequent_indent=indent)


def c_source(classes: list[int]) -> str:
    blocks: dict[tuple[int, ...], int] = {}
    index = [blocks.setdefault(tuple(classes[at : at + BLOCK]), len(blocks)) for at in range(0, len(classes), BLOCK)]
    if len(blocks) > 256:
        sys.exit("The blocks no longer fit an index of bytes: widen CLASS_INDEX.")
    index_rows = textwrap.fill(",".join(map(str, index)).replace(",", ", "), 150).replace(", ", ",")
    block_rows = "\n".join('"' + "".join(map(str, block)) + '",' for block in blocks)
    return (
        f"/* {NOTICE} */\n\n"
        f"static const uint8_t CLASS_INDEX[{len(index)}] = {{\n{index_rows}\n}};\n\n"
        f"/* A digit for each character: its place in enum Class. */\n"
        f"static const char CLASS_BLOCKS[{len(blocks)}][{BLOCK + 1}] = {{\n{block_rows}\n}};\n"
    )


def python_source(classes: list[int]) -> str:
    runs = [next(run) for _, run in groupby(range(len(classes)), key=classes.__getitem__)]
    table = wrapped(" ".join(f"{start:X}:{classes[start]}" for start in runs))
    return (
        f'"""{NOTICE}"""\n\n'
        "# The first code point of each run of characters of one class, and that class.\n"
        f'RUNS = """\n{table}\n"""\n'
    )


def main() -> None:
    if unicodedata2.unidata_version != VERSION:
        sys.exit(f"unicodedata2 holds Unicode {unicodedata2.unidata_version}. Install unicodedata2=={VERSION}.")
    classes = [classify(chr(code)) for code in range(sys.maxunicode + 1)]
    (CHUNKING / "native" / "classes.h").write_text(c_source(classes))
    (CHUNKING / "classes.py").write_text(python_source(classes))


if __name__ == "__main__":
    main()
