"""The package that a DOCX or PPTX file is, in the one form that their libraries open."""

import io
import re
import zipfile

from peeksum.errors import InputError
from peeksum.reading.archives import open_archive
from peeksum.reading.options import ReadOptions

OLE = b"\xd0\xcf\x11\xe0"
_STRICT = re.compile(rb"""(=\s*["'])http://purl\.oclc\.org/ooxml/(\w+)/""")


def open_package(data: bytes, options: ReadOptions, ending: str) -> tuple[io.BytesIO, int]:
    """The package, decrypted and in the usual namespaces, and its size when unpacked."""
    if data.startswith(OLE):
        data = _decrypted(data, options, ending)
    archive = open_archive(data, options.name)
    size = sum(member.file_size for member in archive.infolist())
    if not _STRICT.search(archive.read("_rels/.rels")):
        return io.BytesIO(data), size
    # For what is read here, Strict Open XML differs only in its namespaces.
    with zipfile.ZipFile(package := io.BytesIO(), "w") as copy:
        for member in dict.fromkeys(archive.namelist()):
            content = archive.read(member)
            if member.endswith((".xml", ".rels")):
                content = _STRICT.sub(rb"\1http://schemas.openxmlformats.org/\2/2006/", content)
            copy.writestr(member, content)
    return package, size


def _decrypted(data: bytes, options: ReadOptions, ending: str) -> bytes:
    from msoffcrypto.exceptions import DecryptionError
    from msoffcrypto.format.ooxml import OOXMLFile

    name = options.name
    if "EncryptionInfo".encode("utf-16-le") not in data:
        raise InputError(
            f"{name}: this is an old binary Office file under a new ending, or is encrypted with rights management;"
            f" open it in Office or LibreOffice and save an unprotected {ending}"
        )
    if not options.password:
        raise InputError(f"{name}: the file is encrypted; give its password, or save a copy without one")
    try:
        locked = OOXMLFile(io.BytesIO(data))
        locked.load_key(password=options.password, verify_password=True)
        locked.decrypt(plain := io.BytesIO())
    except DecryptionError:
        raise InputError(f"{name}: the password does not open the file; check it, or save a copy without one") from None
    return plain.getvalue()
