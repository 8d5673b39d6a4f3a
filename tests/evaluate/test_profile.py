import csv
import shutil

import pytest

from peeksum.errors import ConfigError
from peeksum.evaluate.profiling.advice import advise
from peeksum.evaluate.profiling.profile import profile
from peeksum.summarize.inventory import inventory

SMALLEST = {"beams": "1", "input_tokens": "16", "output_tokens": "4", "batch": "1", "callers": "1", "repeats": 1}


def run(model, folder, **settings):
    return profile({"model": str(model)} | settings, folder, lambda line: None)


def test_the_default_varies_every_factor_on_both_engines(tiny_bart, tmp_path, browser_dom):
    result = run(tiny_bart, tmp_path, repeats=1)
    rows = result["rows"]
    assert {(row["beams"], row["input_tokens"]) for row in rows} == {(b, n) for b in (1, 2, 4) for n in (32, 128, 256)}
    assert [{row[name] for row in rows} for name in ("output_tokens", "batch", "callers")] == [
        {16, 32, 64},
        *[{1, 4}] * 2,
    ]
    assert len(rows) == 14
    assert [engine.partition(":")[0] for engine in result["cold"]] == ["ctranslate2", "transformers"]
    assert [row["generated_tokens"] for row in rows] == [row["output_tokens"] for row in rows]
    assert result["weights"] == "trained"
    assert browser_dom(tmp_path / "profile.html").count("<svg") == 2


def test_a_folder_without_weights_is_timed_on_random_ones_and_says_so(tiny_t5, tmp_path):
    shape = shutil.copytree(tiny_t5, tmp_path / "shape", ignore=shutil.ignore_patterns("*.safetensors"))
    run(shape, tmp_path, **SMALLEST | {"engines": "auto", "beams": "1,2", "batch": "1,3", "full": True})
    with (tmp_path / "profile.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [(row["weights"], float(row["generated_tokens"])) for row in rows] == [("random", 4)] * 4
    assert "timed on random weights" in (tmp_path / "profile.html").read_text()
    assert any(item.path.name.startswith("random-checkpoint") for item in inventory())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"input_tokens": "257"}, "--input-tokens: .* 8 to 256"),
        ({"beams": "1,x"}, "beams"),
        ({"engines": "onnx"}, "onnx"),
    ],
)
def test_an_impossible_setting_is_refused(tiny_bart, tmp_path, settings, message):
    with pytest.raises(ConfigError, match=message):
        run(tiny_bart, tmp_path, **settings)


def test_the_command_passes_its_flags_on(cli, tiny_bart, tmp_path):
    flags = [part for key, value in SMALLEST.items() for part in (f"--{key.replace('_', '-')}", value)]
    done = cli("profile", "--model", tiny_bart, "-o", tmp_path, "--engines", "ctranslate2", *flags)
    assert done.returncode == 0, done.stderr
    [line] = [line for line in done.stdout.splitlines() if line.startswith("ctranslate2:")]
    assert [cell.strip() for cell in line.split("|")[1:6]] == ["1", "16", "4", "1", "1"]


def measured(rate, spread=0.01, **changes):
    row = {"engine": "a", "beams": 2, "input_tokens": 512, "output_tokens": 32, "batch": 1, "callers": 1} | changes
    row |= {"tokenize_seconds": 0.0, "encode_seconds": 0.25, "decode_seconds": 0.75, "latency_seconds": 1 / rate}
    rates = {"": rate, "_min": rate - spread, "_max": rate + spread}
    return row | {f"passages_per_second{end}": value for end, value in rates.items()}


def test_advice_ranks_single_changes_that_exceed_the_noise():
    rows = [measured(1), measured(1.5, beams=1), measured(2, input_tokens=128), measured(0.5, engine="b")]
    shares, first, then, slower = advise([*rows, measured(9, beams=1, batch=4), measured(3, spread=2.5, callers=4)])
    assert "decoding 75%" in shares
    assert first.startswith("First try passages of 128 tokens")
    assert then.startswith("Then try a beam of 1")
    assert slower.startswith("Slower with the engine b")
    assert advise([measured(1), measured(1.03, beams=1)])[1].startswith("No single change")
