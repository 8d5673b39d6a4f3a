"""The ZIP files that DOCX, PPTX, ODT and EPUB are."""

import io
import zipfile

from lxml import etree

from peeksum.errors import InputError
from peeksum.reading import limits


def open_archive(data: bytes, name: str) -> zipfile.ZipFile:
    """An archive that is whole, not encrypted, and within the limit when unpacked."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = archive.infolist()
    limits.UNPACKED.check(sum(member.file_size for member in members), name)
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{name}: the file is encrypted; save a copy without the password")
    # This unpacks in small steps, so a member that understates its size fails here without filling the memory.
    if broken := archive.testzip():
        raise zipfile.BadZipFile(f"{broken} does not unpack")
    return archive


def xml_member(archive: zipfile.ZipFile, member: str) -> etree._Element:
    return etree.fromstring(archive.read(member), etree.XMLParser(resolve_entities=False, no_network=True))
