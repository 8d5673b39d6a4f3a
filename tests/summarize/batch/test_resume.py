import json
import subprocess
import sys
import tracemalloc

import pytest

from peeksum.errors import ConfigError
from peeksum.reading import Unreadable, from_text
from peeksum.summarize.batch.resume import ResultFile, RunKeys


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


def documents(*pairs):
    return [from_text(text, id) if text else Unreadable(id, "unreadable") for id, text in pairs]


def run(out, inputs, settings="settings", stop_after=None):
    """Give each pending document its own text as a summary, and return their ids."""
    done = []
    with ResultFile(out, RunKeys(settings)) as results:
        for document in results.pending(inputs):
            if len(done) == stop_after:
                return done
            outcome = {"error": document.error} if isinstance(document, Unreadable) else {"summary": document.text}
            results.append({"format": 1, "id": document.id, **outcome})
            done.append(document.id)
        results.finish()
    return done


def contents(out):
    return [(row["id"], row.get("summary")) for row in map(json.loads, out.read_text().splitlines())]


def test_a_file_cut_at_any_byte_resumes_to_the_same_file(out):
    inputs = documents(("a", "Café."), ("bad", None), ("a", "Other."), ("a", "Café."))
    run(out, inputs)
    whole = out.read_bytes()
    for size in range(len(whole) + 1):
        out.write_bytes(whole[:size])
        redone = run(out, inputs)
        assert out.read_bytes() == whole
        survivors = [line for line in whole[: size + 1].split(b"\n")[:-1] if b"summary" in line]
        assert len(redone) == len(inputs) - len(survivors)


def test_a_failed_document_is_tried_again_and_takes_its_place(out):
    run(out, documents(("a", "One."), ("b", None), ("c", "Three.")))
    mended = [("a", "One."), ("b", "Two."), ("c", "Three.")]
    assert run(out, documents(*mended)) == ["b"]
    assert contents(out) == mended


def test_a_changed_document_replaces_its_result_even_across_a_kill(out):
    run(out, documents(("a", "Old."), ("b", "Same."), ("c", "Old.")))
    edited = [("a", "New."), ("b", "Same."), ("c", "New.")]
    assert run(out, documents(*edited), stop_after=1) == ["a"]
    assert run(out, documents(*edited)) == ["c"]
    assert contents(out) == edited


def test_a_changed_query_counts_as_a_changed_document(out):
    run(out, [from_text("Text.", "a", "costs")])
    assert run(out, [from_text("Text.", "a", "risks")]) == ["a"]
    assert len(contents(out)) == 1


def test_results_of_documents_outside_this_run_stay(out):
    run(out, documents(("a", "One."), ("b", "Two.")))
    assert run(out, documents(("c", "Three."), ("a", "One."))) == ["c"]
    assert contents(out) == [("b", "Two."), ("c", "Three."), ("a", "One.")]


def test_other_settings_are_refused(out):
    run(out, documents(("bad", None), ("a", "One.")))
    before = out.read_bytes()
    with pytest.raises(ConfigError, match="other settings"):
        run(out, documents(("b", "Two.")), settings="others")
    assert out.read_bytes() == before


@pytest.mark.parametrize(
    "foreign",
    [
        b"my notes",
        b"\xff\xfe\x00\x01\n",
        b'{"id": "a", "document": "The input itself."}\n',
        b'{"format": 1, "id": "a", "summary": "Printed by --json."}',
        b'{\n  "format": 1\n}\n',
        b'{"name": "unfinished',
    ],
)
def test_a_foreign_file_is_refused_untouched(out, foreign):
    out.write_bytes(foreign)
    with pytest.raises(ConfigError, match="line 1 was not written by"):
        run(out, documents(("a", "One.")))
    assert out.read_bytes() == foreign


def test_a_note_added_to_the_file_is_not_taken_for_a_torn_line(out):
    run(out, documents(("a", "One.")))
    out.write_text(out.read_text() + "checked up to here")
    with pytest.raises(ConfigError, match="line 2"):
        run(out, [])


def test_a_newer_format_is_refused(out):
    run(out, documents(("a", "One.")))
    out.write_text(out.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(ConfigError, match="Upgrade"):
        run(out, [])


def test_a_second_run_on_the_same_file_is_refused_under_any_name(out):
    link = out.with_name("link.jsonl")
    link.symlink_to(out)
    with ResultFile(out, RunKeys("settings")), pytest.raises(ConfigError, match="another run"):
        run(link, [])


def test_rewriting_keeps_links_and_permissions(out):
    link = out.with_name("link.jsonl")
    link.symlink_to(out)
    run(link, documents(("a", "Old.")))
    out.chmod(0o600)
    run(link, documents(("a", "New.")))
    assert contents(out) == [("a", "New.")]
    assert out.stat().st_mode & 0o777 == 0o600


def test_a_disk_that_takes_no_more_leaves_whole_lines(out):
    script = """
import pathlib, resource, sys
from peeksum.reading import from_text
from peeksum.summarize.batch.resume import ResultFile, RunKeys
with ResultFile(pathlib.Path(sys.argv[1]), RunKeys("settings")) as results:
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    for document in results.pending(from_text("Text.", str(n)) for n in range(9)):
        results.append({"format": 1, "id": document.id, "summary": "x" * 300})
"""
    done = subprocess.run([sys.executable, "-c", script, out], capture_output=True, text=True)
    assert "out.jsonl: cannot be written" in done.stderr
    assert [id for id, _ in contents(out)] == ["0", "1"]


def test_resuming_holds_nothing_in_memory_for_each_result(out):
    def peak(count):
        run(out, (from_text("Text.", str(n)) for n in range(count)))
        tracemalloc.start()
        try:
            assert run(out, (from_text("Text.", str(n)) for n in range(count))) == []
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    few = peak(300)
    assert peak(3000) < few + 50_000
