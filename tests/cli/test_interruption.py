import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

ARGUMENTS = ["summarize", "-c", "lead", "--words", "40", "-o"]


@contextmanager
def running(out, source):
    """A run that cannot finish before it is stopped, since its last input is a pipe that stays open."""
    with subprocess.Popen(
        [sys.executable, "-m", "peeksum", *ARGUMENTS, out, source, "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_batch_killed_twice_finishes_whole(cli, records, outcomes, wait_for_lines, tmp_path):
    lines = records(300)
    lines[5], lines[7], lines[9] = "not JSON\n", lines[6], lines[9].replace('"d9"', '"d8"')
    source, out, whole = tmp_path / "in.jsonl", tmp_path / "out.jsonl", tmp_path / "whole.jsonl"
    for given, awaited in [(100, 20), (250, 120)]:
        source.write_text("".join(lines[:given]))
        with running(out, source) as process:
            wait_for_lines(process, out, awaited)
        assert process.returncode == -signal.SIGKILL
    early = out.read_text().splitlines()[0]
    source.write_text("".join(lines))
    done = cli(*ARGUMENTS, out, source)
    cli(*ARGUMENTS, whole, source)
    assert (done.returncode, done.stdout) == (1, "")
    assert len(outcomes(out)) == 300
    assert outcomes(out) == outcomes(whole)
    assert out.read_text().splitlines()[0] == early  # its timings too, so it was not made again


def test_ctrl_c_is_quiet_and_keeps_whole_lines(records, outcomes, wait_for_lines, tmp_path):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text("".join(records(200)))
    with running(out, source) as process:
        wait_for_lines(process, out, 10)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=120) == 130
        said = process.stderr.read().decode().splitlines()
    assert [line for line in said if not line.startswith("So far")] == []
    assert len(outcomes(out)) >= 10


def closed(descriptor, *args):
    command = [sys.executable, "-m", "peeksum", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=lambda: os.close(descriptor))


@pytest.mark.parametrize("command", [["summarize", "-c", "lead"], ["count", "--tokenizer"], ["cache"]], ids=str)
def test_a_closed_stdout_is_one_line(report_file, tiny_bart, command):
    rest = {"summarize": [report_file], "count": [tiny_bart, report_file], "cache": []}[command[0]]
    done = closed(1, *command, *rest)
    assert done.returncode == 2
    assert done.stderr.startswith("error: stdout: is closed") and done.stderr.count("\n") == 1


@pytest.mark.parametrize("descriptor", [0, 1, 2])
def test_a_run_into_a_file_needs_no_standard_stream(report_file, outcomes, tmp_path, descriptor):
    done = closed(descriptor, *ARGUMENTS, tmp_path / "out.jsonl", report_file)
    assert (done.returncode, done.stdout) == (0, "")
    assert len(outcomes(tmp_path / "out.jsonl")) == 1
