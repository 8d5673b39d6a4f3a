"""Equations on one line. Without their structure, a quarter would read as 14 and 10^5 as 105."""

import re
from collections.abc import Iterable

from lxml.etree import _Element as Element

_ONE_TERM = re.compile(r"[-−]?(?:\d+(?:[.,]\d+)*|[^\W\d_])|\([^()]*\)|[^\w\s]+")
_NOT_SHOWN = ("del", "moveFrom", "annotation", "annotation-xml", "mphantom")


def from_office(element: Element) -> str:
    """An equation in Office Math Markup, as Word and PowerPoint write it."""
    tag = _name(element)
    if tag == "t":
        return element.text or ""
    if tag in _NOT_SHOWN or tag.endswith("Pr") or _is_struck(element):
        return ""
    children = [(_name(child), from_office(child)) for child in element]
    named, terms = dict(children), [text for name, text in children if name in ("e", "mr", "oMath")]
    body, below, above = named.get("e", ""), named.get("sub", ""), named.get("sup", "")
    match tag:
        case "f" if _setting(element, "type", "") == "noBar":
            return f"{named.get('num', '')}, {named.get('den', '')}"
        case "f":
            return _fraction(named.get("num", ""), named.get("den", ""))
        case "sSub" | "sSup" | "sSubSup":
            return _scripts(body, below, above)
        case "sPre":
            return f"{_scripts('', below, above)} {body}"
        case "limLow":
            return _scripts(body, named.get("lim", ""), "")
        case "limUpp":
            return _scripts(body, "", named.get("lim", ""))
        case "rad":
            return _root(body, named.get("deg", ""))
        case "nary":
            return f"{_scripts(_setting(element, 'chr', '∫'), below, above)} {body}"
        case "d":
            inside = _setting(element, "sepChr", "|").join(terms)
            return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
        case "func":
            return named.get("fName", "") + ("" if body.startswith("(") else " ") + body
        case "acc":
            return body + _setting(element, "chr", "\u0302")
        case "bar":
            return body + "\u0305"
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(terms)
        case "mr":
            return ", ".join(terms)
    return _row((text, name in ("f", "sSub", "sSup", "sSubSup", "rad", "func", "nary")) for name, text in children)


def from_mathml(element: Element) -> str:
    tag = _name(element)
    if tag in _NOT_SHOWN:
        return ""
    if not len(element):
        return " " if tag == "mspace" else element.text or ""
    terms = [from_mathml(child) for child in element]
    first, second, third = [*terms, "", ""][:3]
    match tag:
        case "mfrac":
            return _fraction(first, second)
        case "msup" | "mover":
            return _scripts(first, "", second)
        case "msub" | "munder" | "msubsup" | "munderover":
            return _scripts(first, second, third)
        case "msqrt":
            return _root("".join(terms), "")
        case "mroot":
            return _root(first, second)
        case "mfenced":
            return element.get("open", "(") + ", ".join(terms) + element.get("close", ")")
        case "mtable":
            return "; ".join(terms)
        case "mtr":
            return " ".join(terms)
    return _row((text, len(child) > 0 and _name(child) != "mrow") for child, text in zip(element, terms, strict=True))


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def _value(element: Element) -> str | None:
    return next((value for key, value in element.items() if key.endswith("val")), None)


def _is_struck(run: Element) -> bool:
    settings = [each for child in run if _name(child) == "rPr" for each in child]
    return any(_name(s) in ("strike", "dstrike", "vanish") and _value(s) not in ("0", "false", "off") for s in settings)


def _setting(element: Element, name: str, default: str) -> str:
    found = element.find(f"{{*}}{_name(element)}Pr/{{*}}{name}")
    return default if found is None else _value(found) or "".join(found.itertext()).strip()


def _row(terms: Iterable[tuple[str, bool]]) -> str:
    """A space keeps a built-up term apart from its neighbour: 2 1/2 is not 21/2."""
    pieces, was_built = [""], False
    for text, built in terms:
        if text:
            if (built or was_built) and pieces[-1][-1:].isalnum() and text[0].isalnum():
                pieces.append(" ")
            pieces.append(text)
            was_built = built
    return "".join(pieces)


def _term(text: str) -> str:
    text = text.strip()
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _fraction(above: str, below: str) -> str:
    return f"{_term(above)}/{_term(below)}"


def _scripts(body: str, below: str, above: str) -> str:
    return body + (f"_{_term(below)}" if below else "") + (f"^{_term(above)}" if above else "")


def _root(body: str, degree: str) -> str:
    return f"{_term(body)}^(1/{_term(degree)})" if degree else f"√{_term(body)}"
