"""An HTML tree to parts. Web pages, e-books and Markdown all come this way."""

import re
from html import escape
from itertools import islice

from lxml import etree, html
from lxml.html import HtmlElement as Element

from peeksum.errors import InputError
from peeksum.reading import css, equations
from peeksum.reading.assembly import tidy
from peeksum.reading.hyphens import Joiner
from peeksum.reading.paragraphs import paragraphs
from peeksum.reading.parts import Kind, Part
from peeksum.reading.plain import is_typed_prose, plain_parts
from peeksum.reading.speakers import speaker_label
from peeksum.reading.superscripts import raised
from peeksum.reading.symbols import as_drawn
from peeksum.reading.tables import row_parts


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HEADINGS = _words("h1 h2 h3 h4 h5 h6")
_BLOCKS = _words(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form"
    " header hgroup hr li main ol p pre section summary table td th tr ul"
).union(_HEADINGS)
_UNSEEN_TAGS = _words(
    "head title script style noscript template svg canvas iframe object video audio button select textarea nav dialog"
    " rt rp del s strike annotation annotation-xml"
)
_ASIDE_TAGS = _words("aside footer figcaption caption address")
# Classes, ARIA roles and EPUB types.
_UNSEEN = _words(
    "navigation navbar navbox breadcrumb breadcrumbs banner search sr-only visually-hidden screen-reader-text noprint"
    " mw-editsection headerlink hash-link noteref footnote-ref fnanchor backlink pagebreak pagenum pageno"
    " x-ebookmaker-pageno page-list landmarks cookie-banner cookie-consent cookie-notice"
)
_ASIDE = _words(
    "toc footnote footnotes endnote endnotes rearnotes bibliography references reflist colophon imprint titlepage"
    " halftitlepage copyright-page acknowledgments dedication loi lot pg-boilerplate caption thumbcaption"
    " wp-caption-text infobox hatnote sidebar complementary contentinfo footer comments byline filename"
)
_SELF_CLOSED = re.compile(
    r"<(title|script|style|textarea|iframe|a|span|div|p|s|del|strike)(\s[^<>]*)?/>", re.IGNORECASE
)
_DECLARATION = re.compile(r"^\s*<\?xml[^>]*>")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_CODE_CLASS = re.compile(r"code|highlight|lang|brush|prettyprint|listing|screen|console|terminal|src", re.IGNORECASE)
_BREAK = "\u2028"
_BLANK_LINE = re.compile(rf"{_BREAK}[^\S{_BREAK}]*{_BREAK}")


def parse(text: str, name: str, xml: bool = False) -> Element:
    if xml or _DECLARATION.match(text):  # to an HTML parser, CDATA is a comment
        text = _CDATA.sub(lambda section: escape(section[1], quote=False), text)
    # XHTML's <title/> would open an element that swallows the page.
    text = _SELF_CLOSED.sub(r"<\1\2></\1>", _DECLARATION.sub("", text))
    # libxml2 drops whatever follows the closing tags, though browsers show it.
    text = re.sub(r"(?i)</(?:body|html)\s*>", "", text)
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, no_network=True)
    root = etree.fromstring(text.encode(), parser)
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise InputError(f"{name}: the markup is damaged or nested too deeply to read whole; save it as text")
    return html.Element("html") if root is None else root


def extract(root: Element, struck: frozenset[str] = frozenset()) -> list[tuple[Part, Element]]:
    """The parts under `root`, each with the block element it came from. `struck` are selectors from style sheets."""
    own = css.struck_selectors("\n".join(style.text or "" for style in root.iter("style")))
    return _Walk(root, struck | own).run()


class _Walk:
    def __init__(self, root: Element, struck: frozenset[str]) -> None:
        self.root, self.struck = root, struck
        self.fonts: list[tuple[Element, str | None]] = [(root, None)]
        self.open: list[tuple[Element, Kind]] = [(root, "text")]
        self.found: list[tuple[Part, Element]] = []
        self.rows: list[list[int]] = []  # for each open table row, where in `found` it and its cells begin
        self.pieces: list[str] = []
        self.linked: list[str] = []
        self.size = len(root.text_content())

    def run(self) -> list[tuple[Part, Element]]:
        # Not recursive: unclosed tags nest a page thousands deep.
        walker = etree.iterwalk(self.root, events=("start", "end"))
        for event, element in walker:
            if event == "end":
                self._leave(element)
            elif not self._enter(element):
                walker.skip_subtree()
        self._flush()
        return self.found

    def _enter(self, element: Element) -> bool:
        tag, names = element.tag, self._names(element)
        if tag in _UNSEEN_TAGS or names & _UNSEEN or (element.attrib and self._is_removed(element)):
            return False
        if tag.rpartition(":")[2] == "math" and len(element):
            self.pieces.append(equations.from_mathml(element))
            return False
        if font := css.font(element.get("style", "")) or element.get("face"):
            self.fonts.append((element, font))
        if tag == "sup" or (tag == "a" and _is_note_link(element)):
            before = "" if tag == "a" or element.find(".//a") is not None else "".join(self.pieces[-3:])
            self.pieces.append(raised(element.text_content(), before))
            return False
        if tag == "a" and "href" in element.attrib:
            self.linked.append(element.text_content())
        elif tag == "br":
            self.pieces.append(_BREAK)
        elif tag in _BLOCKS:
            self._flush()
            self.open.append((element, self._kind(element, names)))
            if tag == "tr":
                self.rows.append([len(self.found)])
            elif tag in ("td", "th") and self.rows:
                self.rows[-1].append(len(self.found))
        self.pieces.append(as_drawn(element.text or "", self.fonts[-1][1]))
        return True

    def _is_removed(self, element: Element) -> bool:
        classes = element.get("class", "").lower().split()
        struck = any(f".{name}" in self.struck or f"{element.tag}.{name}" in self.struck for name in classes)
        return struck or "hidden" in element.attrib or css.removes(element.get("style", ""))

    def _names(self, element: Element) -> set[str]:
        if not element.attrib:
            return set()
        declared = f"{element.get('role', '')} {element.get('epub:type', '')}".replace("doc-", "").split()
        styled = set(element.get("class", "").lower().split()) & (_UNSEEN | _ASIDE)
        # A class on the wrapper of the whole page describes the layout ("has a sidebar"), not the content.
        if styled and "pg-boilerplate" not in styled and len(element.text_content()) > 0.8 * self.size:
            styled = set()
        return styled.union(declared)

    def _kind(self, element: Element, names: set[str]) -> Kind:
        tag, outer = element.tag, self.open[-1][1]
        if outer == "aside" or tag in _ASIDE_TAGS or names & _ASIDE or (tag == "pre" and not _holds_prose(element)):
            return "aside"
        return "heading" if tag in _HEADINGS else "item" if tag == "li" else outer

    def _leave(self, element: Element) -> None:
        if element is self.open[-1][0] and len(self.open) > 1:
            self._flush()
            self.open.pop()
            if element.tag == "tr":
                self._close_row(element)
        if element is not self.root:
            if element is self.fonts[-1][0]:
                self.fonts.pop()
            self.pieces.append(as_drawn(element.tail or "", self.fonts[-1][1]))

    def _close_row(self, row: Element) -> None:
        starts = self.rows.pop()
        ends = [*starts[1:], len(self.found)]
        cells = [[part for part, _ in self.found[start:end]] for start, end in zip(starts, ends, strict=True)]
        self.found[starts[0] :] = [(part, row) for part in row_parts(cells)]

    def _flush(self) -> None:
        text, linked = "".join(self.pieces), "".join(self.linked)
        self.pieces = []
        if not text.strip():
            return
        self.linked = []
        element, kind = self.open[-1]
        if element.tag == "pre":
            text = text.replace(_BREAK, "\n")
            parts = [Part(text.strip(), kind)] if kind == "aside" else plain_parts(text, "<pre>")
        elif kind == "heading":
            parts = [Part(tidy(text).strip("#¶ "), kind)]
        elif not self.rows and _letters(linked) > 0.8 * _letters(text) and not text.rstrip().endswith("."):
            parts = []  # a menu, a contents list, a row of buttons
        else:
            parts = [part for stretch in _BLANK_LINE.split(text) for part in _line_parts(stretch, kind)]
        self.found += [(part, element) for part in parts if part.text]


def _holds_prose(pre: Element) -> bool:
    """Statutes and mail archives are set in <pre>, as code is."""
    wrappers = [pre, *islice(pre.iterancestors("div"), 2)]
    if pre.find("code") is not None or pre.find("samp") is not None:
        return False
    names = [name for each in wrappers for name in each.get("class", "").split()]
    return not any(map(_CODE_CLASS.search, names)) and is_typed_prose(pre.text_content())


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _is_note_link(link: Element) -> bool:
    text = link.text_content().strip()
    return "#" in link.get("href", "") and (text[:1] + text[-1:] in ("[]", "**", "††") or link.find("sup") is not None)


def _line_parts(text: str, kind: Kind) -> list[Part]:
    """Line breaks mostly wrap a paragraph or a stanza, but some people end each paragraph or turn with just one."""
    lines = [line for line in map(tidy, text.split(_BREAK)) if line]
    separate = any(len(line) > 200 for line in lines) or sum(bool(speaker_label(line)) for line in lines) > 1
    if kind == "text" and len(lines) > 1 and separate:
        return [Part(tidy(part.text), part.kind) for part in paragraphs("\n".join(lines))]
    return [Part(Joiner(lines).join(lines), kind)] if lines else []
