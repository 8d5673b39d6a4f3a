import io
import json
import subprocess
import sys
import tracemalloc
import zipfile

import pytest

from peeksum.errors import ConfigError, InputError
from peeksum.reading import Columns, Unreadable, read_all
from peeksum.reading.collections import rows

TEXT = "The café’s pier, built in 1900; it is “unsafe”, and the board of the harbour will close it for the winter."


def results(*inputs, **options):
    return [(r.id, r.error if isinstance(r, Unreadable) else r.text) for r in read_all(inputs, **options)]


def test_a_folder_is_read_in_order_and_nothing_is_passed_over_in_silence(saved, tmp_path):
    for name in ["b.txt", "a/z.MD", ".git/config", "~$lock.docx", "c.xlsx"]:
        saved(name, "Some words.")
    saved("a/empty.txt", "")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    found = {id.removeprefix(f"{tmp_path}/"): text for id, text in results(tmp_path)}
    assert list(found) == ["a/empty.txt", "a/z.MD", "b.txt", "c.xlsx"]
    assert found["a/z.MD"] == found["b.txt"] == "Some words."
    assert "not supported" in found["c.xlsx"]


def test_an_empty_folder_is_reported(tmp_path):
    assert "no files" in results(tmp_path)[0][1]


def test_skip_is_asked_once_per_id_and_spares_the_parsing(saved):
    pdf, rows = saved("a.pdf", "damaged"), saved("b.jsonl", '{"id": 7, "document": "One."}\n{"document": "Two."}\n')
    asked = []
    assert results(pdf, rows, skip=lambda id: asked.append(id) or len(asked) < 3) == [(f"{rows}:2", "Two.")]
    assert asked == [str(pdf), "7", f"{rows}:2"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"document": "cut', "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"text": "x"}', "no column 'document' (found 'text')"),
        ('{"document": null}', "empty"),
        ('{"document": ["a"]}', "holds list"),
        ('{"document": "a", "Document": "b"}', "two columns"),
        ('{"document": "\\ud800"}', "not text"),
    ],
)
def test_a_bad_row_costs_only_itself(saved, line, cause):
    path = saved("a.jsonl", f'{line}\n\n{{"ID": "ok", "Document": "Fine."}}')
    (id, error), good = results(path)
    assert (id, good) == (f"{path}:1", ("ok", "Fine."))
    assert error.startswith(f"{path}:1: ") and cause in error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_a_spreadsheet_export_reads_like_a_clean_file(saved, encoding, separator):
    lines = [["Reports of 2024"], [], ["ID", " Document "], ["", ""], ["007", f'"{TEXT}\r\nMore."']]
    content = "".join(separator.join(cells) + "\r\n" for cells in lines).encode(encoding)
    assert results(saved("a.CSV", content)) == [("007", f"{TEXT}\r\nMore.")]


def test_a_cell_may_hold_megabytes(saved):
    text = "Many words here. " * 150_000
    assert results(saved("a.csv", f"id,document\na,{text}\n")) == [("a", text)]


def test_a_stray_comma_or_quote_never_cuts_text_in_silence(saved):
    comma, good, quote = results(saved("a.csv", 'id,document\na,One, two.\nb,Fine.\nc,"Open\nd,Lost.\n'))
    assert "3 cells under 2 columns" in comma[1]
    assert good == ("b", "Fine.")
    assert "lines 4 to 5" in quote[1]


def test_a_tsv_may_hold_bare_quotation_marks(saved):
    assert results(saved("a.tsv", 'id\tdocument\na\t"No," he said.\n')) == [("a", '"No," he said.')]


def test_parquet_with_columns_of_other_names(tmp_path):
    import pyarrow.parquet

    path = tmp_path / "a.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"Key": [5], "Body": [TEXT], "Ask": ["Why?"]}), path)
    (document,) = read_all([path], Columns("key", "BODY", "ask"))
    assert (document.id, document.text, document.query) == ("5", TEXT, "Why?")
    assert "no column 'document'" in results(path)[0][1]
    path.write_bytes(path.read_bytes()[:-20])
    assert "damaged" in results(path)[0][1]


def test_rows_gives_every_column_with_its_line(saved):
    (row,) = rows(saved("a.csv", "\nDocument;Summary\nLong.;Short.\n"), ["document", "summary"])
    assert (row.line, row.values, row.error) == (3, {"document": "Long.", "summary": "Short."}, None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_standard_input_is_text_or_jsonl(monkeypatch, encoding):
    for content, id in [(TEXT, "stdin"), (json.dumps({"id": "a", "document": TEXT}), "a")]:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode(encoding))))
        assert results("-") == [(id, TEXT)]


def test_a_collection_is_not_held_in_memory(saved):
    path = saved("a.jsonl", (json.dumps({"document": "Many words here. " * 6000}) + "\n") * 200)
    tracemalloc.start()
    count = sum(1 for _ in read_all([path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 200
    assert peak < path.stat().st_size / 4


@pytest.mark.parametrize("variable", ["PEEKSUM_MAX_FILE_MB", "PEEKSUM_MAX_TEXT_MB"])
def test_a_limit_names_the_variable_that_raises_it(load, monkeypatch, variable):
    monkeypatch.setenv(variable, "0.001")
    with pytest.raises(InputError, match=variable):
        load("a.txt", TEXT * 20)
    monkeypatch.setenv(variable, "1")
    assert load("a.txt", TEXT * 20).text == TEXT * 20
    monkeypatch.setenv(variable, "lots")
    with pytest.raises(ConfigError, match=variable):
        load("a.txt", TEXT)


@pytest.mark.parametrize("name", ["a.docx", "a.epub"])
def test_an_archive_that_unpacks_too_large_is_refused(load, monkeypatch, name):
    monkeypatch.setenv("PEEKSUM_MAX_UNPACKED_MB", "1")
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(2_000_000))
    with pytest.raises(InputError, match="PEEKSUM_MAX_UNPACKED_MB"):
        load(name, data.getvalue())


def test_reading_text_imports_no_other_format_s_library(saved):
    code = "import sys, peeksum.reading as r; r.read(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, saved("a.txt", TEXT)], text=True).split()
    assert not {"pypdfium2", "docx", "trafilatura", "markdown_it", "pyarrow", "lxml", "numpy"} & set(loaded)
