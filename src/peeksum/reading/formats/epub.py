"""EPUB: the chapters of the spine, in order."""

import posixpath
from dataclasses import replace
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from peeksum.errors import InputError
from peeksum.reading import markup
from peeksum.reading.archives import open_archive
from peeksum.reading.assembly import assemble
from peeksum.reading.decoding import decode
from peeksum.reading.document import Document
from peeksum.reading.options import ReadOptions


def read(data: bytes, options: ReadOptions) -> Document:
    name = options.name
    archive = open_archive(data, name)
    members = set(archive.namelist())
    locked = set()
    if "META-INF/encryption.xml" in members:  # most often it lists only fonts
        references = _xml(archive, "META-INF/encryption.xml").iterfind(".//{*}CipherReference")
        locked = {unquote(reference.get("URI", "")) for reference in references}
    parts, warnings = [], []
    for chapter in _chapters(archive):
        if chapter in locked:
            raise InputError(f"{name}: the book is encrypted (DRM); use a copy without it")
        if chapter not in members:
            warnings.append(f"the chapter {chapter} is missing from the book")
            continue
        decoded = decode(archive.read(chapter), replace(options, name=f"{name} ({chapter})"))
        warnings += [warning for warning in decoded.warnings if warning not in warnings]
        root = markup.parse(decoded.text, name)
        parts += [part for part, _ in markup.extract(root)]
    return assemble(parts, name, warnings)


def _chapters(archive: ZipFile) -> list[str]:
    location = _xml(archive, "META-INF/container.xml").findall(".//{*}rootfile")[0].get("full-path")
    package = _xml(archive, location)
    items = {item.get("id"): item for item in package.iterfind(".//{*}manifest/{*}item")}
    spine = [items[reference.get("idref")] for reference in package.iterfind(".//{*}spine/{*}itemref")]
    return [
        posixpath.normpath(posixpath.join(posixpath.dirname(location), unquote(item.get("href"))))
        for item in spine
        if "nav" not in item.get("properties", "").split() and not item.get("media-type", "").startswith("image/")
    ]


def _xml(archive: ZipFile, member: str) -> etree._Element:
    return etree.fromstring(archive.read(member), etree.XMLParser(resolve_entities=False, no_network=True))
