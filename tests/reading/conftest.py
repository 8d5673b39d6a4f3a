import pytest

from peeksum.reading import read


@pytest.fixture
def saved(tmp_path):
    """Write a file and give its path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def load(saved):
    return lambda name, content: read(saved(name, content))


@pytest.fixture
def texts():
    """The text of a document's blocks of one kind."""

    def of(document, kind="prose"):
        return [" ".join(document.text[b.start : b.end].split()) for b in document.blocks if b.kind == kind]

    return of
