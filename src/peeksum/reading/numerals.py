"""The numbers that a word processor writes before the items of a list."""

_ROMAN = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)


def numeral(number: int, style: str) -> str:
    """`style` is how the list writes one: "a", "A", "i", "I", "01" or, for anything else, digits."""
    if style == "01":
        return f"{number:02}"
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    if style in "aA":
        return chr(ord(style) + (number - 1) % 26) * ((number - 1) // 26 + 1)
    text = ""
    for value, letters in _ROMAN:
        times, number = divmod(number, value)
        text += letters * times
    return text.upper() if style == "I" else text


def count(counters: dict[int, int], level: int, start: int) -> None:
    """Count one more item at `level`, after which the levels under it begin again."""
    counters[level] = counters.get(level, start - 1) + 1
    for deeper in [each for each in counters if each > level]:
        del counters[deeper]
