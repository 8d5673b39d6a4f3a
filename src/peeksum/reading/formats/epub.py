"""EPUB: the chapters of the spine, in order."""

import posixpath
from dataclasses import replace
from urllib.parse import unquote
from zipfile import ZipFile

from peeksum.errors import InputError
from peeksum.reading import markup
from peeksum.reading.archives import open_archive, xml_member
from peeksum.reading.assembly import assemble
from peeksum.reading.css import struck_selectors
from peeksum.reading.decoding import decode
from peeksum.reading.document import Document
from peeksum.reading.options import ReadOptions


def read(data: bytes, options: ReadOptions) -> Document:
    name = options.name
    archive = open_archive(data, name)
    members = set(archive.namelist())
    locked = set()
    if "META-INF/encryption.xml" in members:  # most often it lists only fonts
        references = xml_member(archive, "META-INF/encryption.xml").iterfind(".//{*}CipherReference")
        locked = {unquote(reference.get("URI", "")) for reference in references}
    parts, warnings = [], []
    # Only the selectors are wanted, and those are ASCII.
    sheets = {each: struck_selectors(archive.read(each).decode("latin-1")) for each in members if each.endswith(".css")}
    for chapter in _chapters(archive):
        if chapter in locked:
            raise InputError(f"{name}: the book is encrypted (DRM); use a copy without it")
        if chapter not in members:
            warnings.append(f"the chapter {chapter} is missing from the book")
            continue
        decoded = decode(archive.read(chapter), replace(options, name=f"{name} ({chapter})"))
        warnings += [warning for warning in decoded.warnings if warning not in warnings]
        root = markup.parse(decoded.text, name, xml=True)
        linked = (sheets.get(_resolved(link.get("href", ""), chapter), ()) for link in root.iter("link"))
        struck = frozenset[str]().union(*linked)
        parts += [part for part, _ in markup.extract(root, struck)]
    return assemble(parts, name, warnings)


def _chapters(archive: ZipFile) -> list[str]:
    location = xml_member(archive, "META-INF/container.xml").findall(".//{*}rootfile")[0].get("full-path")
    package = xml_member(archive, location)
    items = {item.get("id"): item for item in package.iterfind(".//{*}manifest/{*}item")}
    ids = [reference.get("idref", "") for reference in package.iterfind(".//{*}spine/{*}itemref")]
    # An entry that the manifest lacks goes by its id, and so is reported as missing.
    spine = [(id, items.get(id, {})) for id in ids]
    return [
        _resolved(item.get("href", id), location)
        for id, item in spine
        if "nav" not in item.get("properties", "").split() and not item.get("media-type", "").startswith("image/")
    ]


def _resolved(link: str, member: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(member), unquote(link.partition("#")[0])))
