"""One module per file format. Each has `read(data: bytes, name: str) -> Document` and a row in `files.FORMATS`."""
