"""Fractions built from small digits. Left apart, the numerator would pass for a footnote mark or an exponent."""

from peeksum.reading.formats.pdf.words import Word


def join_fractions(words: list[Word]) -> list[Word]:
    """`words`, with each fraction as one word that is set apart from a whole number before it: "2 1/2"."""
    joined: list[Word] = []
    index = 0
    while index < len(words):
        word, before = words[index], joined[-1] if joined else None
        count = word.text.isdecimal() and _length(before, *words[index : index + 3])
        if count:
            last = words[index + count - 1]
            middle = (word.y + last.y) / 2
            beside = [*joined[-1:], *words[index + count : index + count + 1]]
            line = next((other for other in beside if abs(other.y - middle) < 0.5 * other.size), last)
            whole = before is line and line.text.isdecimal()
            slash = words[index + 1].text if count == 3 else "/"
            text = " " * whole + word.text + slash + last.text
            left, right = min(word.left, last.left), max(word.right, last.right)
            word = word._replace(text=text, left=left, right=right, y=line.y, size=line.size)
        joined.append(word)
        index += count or 1
    return joined


def _length(before: Word | None, top: Word, second: Word | None = None, third: Word | None = None) -> int:
    """How many words make up the fraction whose numerator is `top`, or 0."""
    if second is None:
        return 0
    touches = before is not None and abs(top.y - before.y) < before.size and top.left - before.right < 0.15 * top.size
    if third and second.text in ("⁄", "∕", "/") and third.text.isdecimal():
        raised = 0.15 * top.size < third.y - top.y < 1.2 * top.size and 0 < third.left - top.left < 4 * top.size
        # In 10²/4 the raised digit is an exponent.
        return 3 if raised and (second.text != "/" or not touches or third.size < 1.15 * top.size) else 0
    if not second.text.isdecimal() or (before and touches and not before.text[-1].isdecimal()):
        return 0  # a letter may have both a superscript and a subscript
    centred = abs(top.left + top.right - second.left - second.right) < 0.2 * top.size
    in_line = any(other and top.y < other.y < second.y and top.size < 0.85 * other.size for other in (before, third))
    return 2 if centred and in_line and second.y - top.y < 1.5 * top.size else 0
