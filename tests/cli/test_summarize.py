import json
import os
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from peeksum import Pipeline, read
from peeksum.cli import app, main
from peeksum.cli.printer import Printer
from peeksum.cli.progress import Progress
from peeksum.summarize.batch.rows import Detail
from peeksum.summarize.schema import ModelSettings


@pytest.fixture
def summarize(monkeypatch, capsys):
    """Run the command in this process, which spares its start-up time."""

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["peeksum", "summarize", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(args, stop.value.code, *capsys.readouterr())

    return run


def test_help_imports_no_stage(cli):
    done = cli("summarize", "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--ban-file" in done.stdout
    assert "typer" in imported
    assert not imported & {"torch", "transformers", "huggingface_hub", "numpy", "ray"}


def test_one_document_prints_its_summary_alone(summarize, report_file):
    done = summarize(report_file, "-c", "extract", "--words", "80")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == Pipeline.from_config("extract")(read(report_file), words=80).text + "\n"


def test_the_demo_report_is_long_and_its_label_is_not_summarized(report_file):
    text = read(report_file).text
    assert "Model-written" in report_file.read_text(encoding="utf-8")
    assert "model-written" not in text.lower()
    assert len(text.split()) >= 2000


def test_several_documents_are_titled_and_a_bad_one_stops_nothing(summarize, report_file):
    done = summarize(report_file, "absent.txt", report_file, "-c", "lead")
    assert done.returncode == 1
    assert done.stdout.count(f"==> {report_file} <==\n") == 2
    assert "error: absent.txt: no such file" in done.stderr
    assert "2 summarized, 1 failed" in done.stderr


@pytest.mark.parametrize(
    "content", [None, b"", b" \n", bytes(range(256)) * 8], ids=["absent", "empty", "blank", "binary"]
)
def test_a_bad_file_is_one_line_and_needs_no_model(summarize, tmp_path, content):
    path = tmp_path / "bad.txt"
    if content is not None:
        path.write_bytes(content)
    arguments = [path, "--model", tmp_path / "no-such-model"]
    done = summarize(*arguments)
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (1, "")
    assert line.startswith(f"error: {path}: ")
    assert json.loads(summarize(*arguments, "--json").stdout) == {"format": 1, "id": str(path), "error": line[7:]}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--words", "50", "--sentences", "2"], "--sentences"),
        (["--words", "many"], "words"),
        (["--sentences", "0"], "sentences"),
        (["--deadline", "0"], "deadline"),
        (["--set", "generate.beems=2"], "generate.beams"),
        (["--ban-file", "absent.txt"], "absent.txt"),
        (["-c", "extrakt"], "extract"),
        (["--model", "/no/such/model"], "/no/such/model"),
        (["-c", "lead", "-o", "."], "not a regular file"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(summarize, report_file, arguments, named):
    done = summarize(report_file, *arguments)
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert named in line


def test_bans_of_the_file_and_both_flags_add_up(summarize, report_file, tmp_path):
    (tmp_path / "config.yaml").write_text("extends: lead\nconstraints: {ban: [farmland]}")
    (tmp_path / "bans.txt").write_text("funding agreement\n")
    banned = ["farmland", "funding agreement", "harbour"]
    free = summarize(report_file, "-c", "lead").stdout
    done = summarize(
        report_file, "-c", tmp_path / "config.yaml", "--ban", "harbour", "--ban-file", tmp_path / "bans.txt"
    )
    assert [phrase in free for phrase in banned] == [True] * 3
    assert [phrase in done.stdout for phrase in banned] == [False] * 3
    assert "Ellerwick" in done.stdout


def test_a_length_flag_wins_over_set(summarize, report_file):
    row = json.loads(summarize(report_file, "-c", "lead", "--set", "words=500", "--sentences", "2", "--json").stdout)
    assert len(row["sentences"]) == 2
    assert len(summarize(report_file, "-c", "lead", "--set", "sentences=1", "--words", "200").stdout.split()) > 150


def test_named_columns_are_read_and_a_row_keeps_its_own_query(summarize, report_file, tmp_path):
    rows = [
        {"key": "own", "body": read(report_file).text, "ask": "oyster growers"},
        {"key": "none", "body": read(report_file).text},
    ]
    path = tmp_path / "rows.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    columns = ["--id-column", "key", "--document-column", "body", "--query-column", "ask"]
    done = summarize(path, "-c", "extract", "--words", "60", "--query", "pumps", "--json", *columns)
    found = {row["id"]: row["summary"] for row in map(json.loads, done.stdout.splitlines())}
    pipeline = Pipeline.from_config("extract", {"words": 60})
    assert found["own"] == pipeline(read(report_file).text, query="oyster growers").text
    assert found["none"] == pipeline(read(report_file).text, query="pumps").text != found["own"]


def test_cite_gives_each_sentence_its_heading_and_quote(summarize, report_file):
    arguments = [report_file, "-c", "extract", "--sentences", "3", "--cite"]
    sentences = json.loads(summarize(*arguments, "--json").stdout)["sentences"]
    page = MarkdownIt().render(summarize(*arguments).stdout)
    assert len(sentences) == 3
    for sentence in sentences:
        assert sentence["quote"] == read(report_file).text[sentence["start"] : sentence["end"]]
        assert f"Under “{sentence['heading']}” (copied)</p>\n<blockquote>\n<p>{sentence['quote']}" in page


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x> ![a](http://example.org/a) *b* _c_ `d` ~~e~~ &amp; \\* <http://example.org> #",
        "1. First",
        "- item",
        "---",
        "# Title",
        "> quote",
        "[1]: http://example.org",
    ],
)
def test_text_stays_text_in_markdown(capsys, text):
    sentence = {"text": text, "quote": text, "heading": text, "page": 7, "origin": "extracted", "document": "a"}
    Printer(False, Detail(cite=True), False).print({"id": text, "sentences": [sentence], "warnings": [text]})
    tokens = MarkdownIt().enable("strikethrough").parse(capsys.readouterr().out)
    inline = [child for token in tokens for child in token.children or []]
    assert [child.type for child in inline if child.type != "text"] == ["em_open", "em_close"]  # our subtitle
    shown = [text, "In the source's own words.", f"{text} [1]", "Warnings", text, "Sources"]
    assert [child.content for child in inline if child.content] == [*shown, f"Page 7, under “{text}” (copied)", text]


def test_control_characters_do_not_reach_the_terminal(capsys):
    row = {"id": "a\x1b[2J", "summary": "b\x9b\u202e\x7f\ud800"}
    Printer(False, Detail(), True).print(row)
    Printer(True, Detail(), True).print(row)
    lines = capsys.readouterr().out.split("\n")
    assert all(line.isprintable() for line in lines)
    assert json.loads(lines[-2]) == row


def test_explain_shows_the_chosen_passages(summarize, report_file):
    arguments = [report_file, "-c", "extract", "--words", "60", "--explain"]
    passages = json.loads(summarize(*arguments, "--json").stdout)["passages"]
    printed = summarize(*arguments).stdout
    assert passages
    assert all(f"Source: {passage['text']}" in printed for passage in passages)


def test_a_warning_of_all_documents_is_said_once_and_no_other_is_lost(capsys):
    progress = Progress(None, True, ModelSettings())
    for id, warnings in {"a": ["all", "two"], "b": ["all", "two"], "c": ["all"], "d": ["two", "all"]}.items():
        progress.add({"id": "short", "model": None, "warnings": []})
        progress.add({"id": id, "model": "bart", "warnings": warnings})
    assert [line for line in capsys.readouterr().err.splitlines() if line.startswith("warning")] == [
        "warning: a: all",
        "warning: a: two",
        "warning: the first 2 summaries made by bart: two",
        "warning: d: two",
    ]


@pytest.mark.parametrize(
    ("arguments", "address"),
    [
        (["--ray"], "local"),
        (["--ray", "--json"], "local"),
        (["--ray", "notes.txt"], "local"),
        (["--ray", "auto"], "auto"),
        (["--ray", "head:6379"], "head:6379"),
        (["--ray=head:6379"], "head:6379"),
        (["--query", "--ray"], None),
    ],
)
def test_the_address_after_ray_is_optional(monkeypatch, report_file, arguments, address):
    seen = []
    monkeypatch.setitem(sys.modules, "peeksum.summarize.batch.ray", None)  # no Ray starts if the next line misses
    monkeypatch.setattr("peeksum.cli.running.summarize_all", lambda *args: seen.append(args[-1]) or [])
    assert CliRunner().invoke(app, ["summarize", str(report_file), *arguments]).exit_code == 0
    assert seen == [address]


@pytest.mark.parametrize("other", [["--words", "70"], ["--query", "costs"], ["--explain"], ["--ban", "marsh"]])
def test_an_output_is_not_resumed_under_other_settings(summarize, report_file, tmp_path, other):
    out = tmp_path / "out.jsonl"
    summarize(report_file, "-c", "lead", "-o", out)
    before = out.read_bytes()
    assert "1 already in" in summarize(report_file, "-c", "lead", "-o", out, "--no-cache").stderr
    done = summarize(report_file, "-c", "lead", "-o", out, *other)
    assert done.returncode == 2
    assert "other settings" in done.stderr
    assert out.read_bytes() == before


def test_an_output_inside_the_input_folder_is_not_input(summarize, records, outcomes, tmp_path):
    (tmp_path / "a.jsonl").write_text("".join(records(3)))
    out = tmp_path / "out.jsonl"
    assert [summarize(tmp_path, "-c", "lead", "-o", out).returncode for _ in range(2)] == [0, 0]
    assert [row["id"] for row in outcomes(out)] == ["d0", "d1", "d2"]
    done = summarize(tmp_path, "-c", "lead", "-o", tmp_path / "z.jsonl", "--document-column", "summary")
    assert "read back as input" in done.stderr


def test_a_closed_pipe_is_quiet(report_file):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "peeksum", "summarize", report_file, "-c", "lead"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
