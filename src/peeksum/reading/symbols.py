"""Fonts that draw other characters than the ones stored: "m" in Symbol is μ."""

_SYMBOL = dict(
    zip(
        [*range(0x20, 0x7F), *range(0xA0, 0xFF)],
        " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
        " ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"
        "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪€⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
        strict=True,
    )
)
_WINGDINGS = dict(
    zip(
        b"(*JKLlnoqx\x9f\xa8\xab\xd8\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xef\xf0\xf1\xf2\xf3\xfb\xfc\xfd\xfe",
        "☎✉☺😐☹●■□□☒•☐★➢←→↑↓←→↑↓⇦⇨⇧⇩⇔✗✓☒☑",
        strict=True,
    )
)
_FONTS = {
    "symbol": _SYMBOL,
    "symbolmt": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings2": dict(zip(b"OPQRST\xa3", "✗✓☒☑☒☒☐", strict=True)),
    "wingdings3": {},
    "webdings": dict(zip(b"ar", "✓✗", strict=True)),
    "zapfdingbats": dict(zip(b"345678", "✓✓✗✗✗✗", strict=True)),
}
_PICTURE = "▪"  # for the other dingbats, which are nearly always bullets
# Office stores a symbol either at its place in the font or at U+F000 above it.
_TABLES = {
    font: {shift + code: table.get(code, _PICTURE) for shift in (0, 0xF000) for code in range(0x21, 0x100)}
    | {0xA0: " ", 0xF020: " "}
    for font, table in _FONTS.items()
}


def is_symbol_font(font: str | None) -> bool:
    return _key(font) in _TABLES


def as_drawn(text: str, font: str | None) -> str:
    """The characters that `font` shows for `text`."""
    table = _TABLES.get(_key(font))
    return text.translate(table) if table else text


def _key(font: str | None) -> str:
    return (font or "").partition(",")[0].strip("\"' ").lower().replace(" ", "")
