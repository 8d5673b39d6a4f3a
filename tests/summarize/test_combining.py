import json
import os

import pytest

from peeksum import ConfigError, InputError, Pipeline, read
from peeksum.reading import Columns, Unreadable, files, from_text
from peeksum.summarize.batch.run import combine_files

NOTE = "The library will close for repairs in March. Its roof has leaked since the autumn storms."


@pytest.fixture(scope="module")
def extract():
    return Pipeline.from_config("extract")


@pytest.fixture
def folder(tmp_path, examples):
    (tmp_path / "in").mkdir()
    for name in ("estuary-report.md", "earnings-call.txt"):
        (tmp_path / "in" / name).write_bytes((examples / name).read_bytes())
    (tmp_path / "in" / "note.txt").write_text(NOTE)
    return tmp_path / "in"


def test_every_document_has_a_say_and_is_cited_exactly(extract, folder):
    documents = {one.id: one for one in map(read, sorted(folder.iterdir()))}
    summary = extract.combine(documents.values(), words=100)
    assert 80 <= len(summary.text.split()) <= 110
    assert {one.document for one in summary.sentences} == set(documents)
    for one in summary.sentences:
        assert one.text[-25:] in " ".join(documents[one.document].text[one.start : one.end].split())


def test_copies_count_once_and_failures_are_named(extract, report):
    near = report.text.replace("fifth", "sixth", 1)
    summary = extract.combine([report, ("copy", near), Unreadable("scan.pdf", "scan.pdf: no text"), None, NOTE])
    assert [one.status for one in summary.sources] == ["used", "duplicate", "unreadable", "unreadable", "used"]
    assert summary.sources[-1].id == "text 5" and "scan.pdf: no text" in summary.warnings


def test_a_report_in_two_formats_counts_once_and_keeps_its_pages(extract, shared):
    summary = extract.combine(read(shared / "documents" / f"crs-report.{kind}") for kind in ("md", "pdf"))
    assert [one.status for one in summary.sources] == ["duplicate", "used"]
    assert all(one.page for one in summary.sentences)


def test_a_query_uses_only_what_bears_on_it(extract, folder):
    documents = list(map(read, sorted(folder.iterdir())))
    summary = extract.combine(documents, 60, "Why has the harbour silted up?")
    assert [os.path.basename(one.id) for one in summary.sources if one.used] == ["estuary-report.md"]  # noqa: PTH119
    absent = extract.combine(documents, 60, "Which composer wrote the opera?")
    assert (absent.found, absent.text) == (False, "") and not any(one.used for one in absent.sources)


def test_the_models_work_follows_the_budget(scripted, report):
    pipeline, _ = scripted(**{"model.profile": "copies"})
    paragraphs = [text for text in report.text.split("\n\n") if len(text) > 200]
    few, many = (pipeline.combine(map(from_text, paragraphs[:count]), 80) for count in (4, len(paragraphs)))
    assert 0 < many.tokens["encoded"] < 2 * few.tokens["encoded"]


def test_what_cannot_be_combined_is_refused(extract, report):
    with pytest.raises(InputError, match="no readable document"):
        extract.combine([])
    with pytest.raises(ConfigError, match="does not select"):
        Pipeline.from_config("truncate").combine([report])


def test_a_second_question_reads_only_what_it_needs_and_notices_changes(extract, folder, monkeypatch):
    def ask(pipeline=extract):
        parsed.clear()
        return combine_files(pipeline, [str(folder)], Columns(), "When will the library close?", None, None).text

    parsed, parse = [], files.parse
    monkeypatch.setattr(files, "parse", lambda data, *rest: parsed.append(data) or parse(data, *rest))
    assert "March" in ask() and len(parsed) > 3
    assert "March" in ask() and len(parsed) == 1
    (folder / "note.txt").write_text(NOTE.replace("March", "April"))
    assert "April" in ask()
    assert "April" in ask(Pipeline.from_config("extract", {"cache": False})) and len(parsed) > 3


def test_the_command_cites_files_and_its_sketches_can_be_cleared(cli, folder, tmp_path):
    env = {"PEEKSUM_CACHE_DIR": str(tmp_path / "cache")}
    (folder / "old.doc").write_text("x")
    done = cli("summarize", folder, "--combine", "-c", "extract", env=env)
    assert done.returncode == 1 and "[1] earnings-call.txt" in done.stdout and "old.doc" in done.stderr
    assert b"library" not in (tmp_path / "cache" / "sketches.sqlite3").read_bytes()
    row = json.loads(cli("summarize", folder, "--combine", "-c", "extract", "--json", env=env).stdout)
    assert [source["used"] for source in row["sources"]] == [True, True, True, False]
    cli("cache", "--clear", env=env)
    assert not list((tmp_path / "cache").glob("*.sqlite3"))
