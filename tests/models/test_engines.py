"""One contract, for every row of the engine table."""

import json
import os
import shutil
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from peeksum import Pipeline
from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.errors import ConfigError, ModelError
from peeksum.models.card import ModelCard
from peeksum.models.engines.onnxruntime import _guess
from peeksum.models.engines.protocol import Decoding, length_buckets
from peeksum.models.engines.table import BEAMS, BIAS, ENGINES, NO_REPEATS
from peeksum.models.loading import load_engine
from peeksum.summarize.schema import ModelSettings

TEXTS = [
    "The marsh was surveyed in spring, and the birds had returned.",
    "Salt water came in.",
    "Work on the wall ended.",
]


every_engine = pytest.mark.parametrize("name", ENGINES)


def engine_for(folder, name="ctranslate2", needs=(), **settings):
    card = ModelCard.read(str(folder), folder)
    if obstacle := ENGINES[name].obstacle(card.family, needs):
        pytest.skip(obstacle)
    engine, warnings = load_engine(card, ModelSettings(engine=name, precision="float32", device="cpu", **settings))
    assert (engine.name, warnings) == (name, [])
    return engine


def sources(folder):
    tokenizer = ModelTokenizer.load(folder)
    return [tokenizer.wrap(tokenizer.encode(text)) for text in TEXTS]


def assert_engine_agrees(folder, name="ctranslate2"):
    source, target, _ = sources(folder)
    found, expected = (engine_for(folder, one).log_probabilities(source, target) for one in (name, "transformers"))
    assert np.ptp(expected) > 0.1  # flat scores would agree whatever the conversion did
    np.testing.assert_allclose(found, expected, atol=2e-3)
    return expected


@every_engine
@pytest.mark.parametrize("model", ["tiny_bart", "tiny_t5", "tiny_pegasus"])
def test_an_engine_computes_and_decodes_as_the_checkpoint_does(request, name, model):
    folder = request.getfixturevalue(model)
    assert_engine_agrees(folder, name)
    engine, rows, bans = engine_for(folder, name), sources(folder), ()
    for _ in range(4):  # random weights repeat one token, until it is banned from following itself
        expected = [
            engine_for(folder, "transformers").generate([row], Decoding(1, 8, 8, suppress=bans))[0] for row in rows
        ]
        assert engine.generate(rows, Decoding(1, 8, 8, suppress=bans)) == expected
        bans += (*(row[:2] for row in expected), expected[0][2:3])


@every_engine
def test_an_engine_loads_in_its_default_precision(tiny_bart, name):
    engine_for(tiny_bart, name)
    engine, warnings = load_engine(ModelCard.read("model", tiny_bart), ModelSettings(engine=name, device="cpu"))
    assert (engine.precision, warnings) == (ENGINES[name].precisions["cpu"][0], [])


@every_engine
def test_a_setting_that_an_engine_has_no_hook_for_is_refused_by_name(tiny_bart, name):
    for key, value in {BEAMS: 2, NO_REPEATS: 2, BIAS: {"marsh": 1}}.items():
        pipeline = Pipeline.from_config("select", {"model.name": str(tiny_bart), "model.engine": name, key: value})
        with nullcontext() if key in ENGINES[name].hooks else pytest.raises(ConfigError, match=key):
            pipeline.load()


def test_a_bin_checkpoint_without_sinusoids_gets_them_from_the_formula(tiny_pegasus, tmp_path):
    folder = shutil.copytree(tiny_pegasus, tmp_path / "model", symlinks=True)
    weights = load_file(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    torch.save({key: value for key, value in weights.items() if "positions" not in key}, folder / "pytorch_model.bin")
    np.testing.assert_allclose(assert_engine_agrees(folder), assert_engine_agrees(tiny_pegasus), atol=1e-4)
    angles = np.arange(512)[:, None] / 10_000 ** (np.arange(16) / 16)
    model = engine_for(folder, "transformers").model.model
    for stack in (model.encoder, model.decoder):
        np.testing.assert_allclose(
            stack.embed_positions.weight.detach(), np.hstack([np.sin(angles), np.cos(angles)]), atol=1e-6
        )


def test_a_checkpoint_that_lacks_weights_is_refused(tiny_bart, tmp_path):
    folder = shutil.copytree(tiny_bart, tmp_path / "model")
    weights = load_file(tiny_bart / "model.safetensors")
    save_file({key: value for key, value in weights.items() if "fc1" not in key}, folder / "model.safetensors")
    with pytest.raises(ModelError, match=r"lacks .*fc1"):
        engine_for(folder)


@every_engine
@pytest.mark.parametrize("model", ["tiny_bart", "tiny_t5"])
@pytest.mark.parametrize("beams", [1, 3])
def test_lengths_and_suppression_reach_the_decoder(request, name, model, beams):
    folder = request.getfixturevalue(model)
    engine, card = engine_for(folder, name, [BEAMS] * (beams > 1)), ModelCard.read("model", folder)
    free = engine.generate(sources(folder), Decoding(beams, min_new_tokens=6, max_new_tokens=6))
    assert [len(row) for row in free] == [6, 6, 6]
    assert not set(card.never_written) & set(zip(free[0]))
    single = engine.generate(sources(folder), Decoding(beams, 6, 6, suppress=(free[0][:1],)))
    assert all(free[0][0] not in row for row in single)
    [pair] = engine.generate(sources(folder)[:1], Decoding(beams, 6, 6, suppress=(free[0][1:3],)))
    assert all(pair[at : at + 2] != free[0][1:3] for at in range(5))
    if NO_REPEATS in ENGINES[name].hooks:
        [varied] = engine.generate(sources(folder)[:1], Decoding(beams, 6, 6, no_repeat_ngram_size=1))
        assert len(set(varied)) == 6


@every_engine
def test_the_start_token_is_suppressed_however_likely_and_the_end_waits_for_the_minimum(tiny_bart, tmp_path, name):
    folder = shutil.copytree(tiny_bart, tmp_path / "model")
    weights = load_file(tiny_bart / "model.safetensors")
    weights["final_logits_bias"][0, [0, 2]] = torch.tensor([30.0, 20.0])
    save_file(weights, folder / "model.safetensors")
    settings = {"min_length": 40, "no_repeat_ngram_size": 1, "decoder_start_token_id": 2, "eos_token_id": 2}
    (folder / "generation_config.json").write_text(json.dumps(settings))
    assert engine_for(folder, name).generate(sources(folder), Decoding()) == [(0, 2)] * 3  # unforced, it may come once
    (folder / "generation_config.json").write_text(json.dumps(settings | {"forced_bos_token_id": 0}))
    engine = engine_for(folder, name)
    assert engine.generate(sources(folder), Decoding(suppress=((2,),))) == [(2,)] * 3
    [row] = engine.generate(sources(folder)[:1], Decoding(min_new_tokens=4))
    assert len(row) == 5
    assert 0 not in row


@every_engine
def test_a_row_stops_on_request_and_the_others_go_on(tiny_bart, name):
    engine, decoding = engine_for(tiny_bart, name), Decoding(min_new_tokens=8, max_new_tokens=8)
    whole = engine.generate(sources(tiny_bart), decoding)
    assert engine.generate(sources(tiny_bart), decoding, lambda row: len(row) == 4) == [row[:4] for row in whole]
    stops = iter([False, True, False] + [False] * 30)
    assert sorted(map(len, engine.generate(sources(tiny_bart), decoding, lambda _: next(stops)))) == [1, 8, 8]


def test_guesses_from_the_source_change_nothing_that_is_written(tiny_bart, monkeypatch):
    engine, rows = engine_for(tiny_bart, "onnxruntime"), sources(tiny_bart)
    decoding = Decoding(1, 12, 12, suppress=tuple((token, token) for token in range(3, 300)))
    expected = engine_for(tiny_bart, "transformers").generate(rows, decoding)
    answers, steps, step = dict(zip(map(tuple, rows), expected, strict=True)), [], engine._step

    def guess(source, row):
        """Right for as many tokens as differs from row to row, and then wrong."""
        return [*answers[tuple(source)][len(row) :][: 2 + rows.index(source)], 7, 8] if row else []

    monkeypatch.setattr("peeksum.models.engines.onnxruntime._guess", guess)
    monkeypatch.setattr(engine, "_step", lambda *arguments: steps.append(1) or step(*arguments))
    assert engine.generate(rows, decoding) == expected
    assert len(steps) <= 5


def test_a_guess_follows_the_longest_match_and_needs_two_tokens():
    source = [1, 2, 9, 3, 1, 2, 4, 5, 6, 7, 8]
    assert [_guess(source, row) for row in ([], [2], [1, 2], [3, 1, 2])] == [[], [], [9, 3, 1, 2, 4, 5], [4, 5, 6, 7]]


@pytest.mark.parametrize(
    ("model", "needs", "name"),
    [("tiny_bart", [], "onnxruntime"), ("tiny_bart", [BEAMS], "ctranslate2"), ("tiny_t5", [], "ctranslate2")],
)
def test_auto_takes_the_fastest_engine_that_serves_without_a_word(request, model, needs, name):
    card = ModelCard.read("model", request.getfixturevalue(model))
    engine, warnings = load_engine(card, ModelSettings(device="cpu"), needs=needs)
    assert (engine.name, warnings) == (name, [])


def test_a_batch_is_halved_when_memory_runs_out(tiny_bart, monkeypatch):
    engine = engine_for(tiny_bart, "transformers", threads=1)
    expected, generate = engine.generate(sources(tiny_bart), Decoding(max_new_tokens=3)), engine.model.generate

    def cramped(input_ids, **settings):
        if len(input_ids) > 1:
            raise torch.OutOfMemoryError
        return generate(input_ids=input_ids, **settings)

    monkeypatch.setattr(engine.model, "generate", cramped)
    assert engine.generate(sources(tiny_bart), Decoding(max_new_tokens=3)) == expected


def test_buckets_hold_similar_lengths_within_both_limits():
    assert length_buckets([10, 500, 12, 480, 11, 9], most_rows=3, most_tokens=1000) == [[1, 3], [2, 4, 0], [5]]


def test_bias_moves_auto_to_transformers_and_says_why(tiny_bart, report):
    settings = {"model.name": str(tiny_bart), "constraints.bias": {"marsh": 50}, "generate.max_new_tokens": 4}
    summary = Pipeline.from_config("truncate", settings)(report)
    assert summary.engine == "transformers"
    assert "constraints.bias" in summary.warnings[0]
    assert "marsh" in summary.passages[0].output.lower()
    with pytest.raises(ConfigError, match="no hook"):
        Pipeline.from_config("truncate", settings | {"model.engine": "ctranslate2"}).load()


def test_pegasus_is_never_run_in_float16(tiny_pegasus):
    with pytest.raises(ConfigError, match="overflows"):
        Pipeline.from_config("select", {"model.name": str(tiny_pegasus), "model.precision": "float16"}).load()


@pytest.mark.skipif(not os.environ.get("PEEKSUM_TEST_PEGASUS"), reason="set PEEKSUM_TEST_PEGASUS=1 to fetch 2.3 GB")
@every_engine
def test_the_real_pegasus_writes_a_summary(report, name):
    summary = Pipeline.from_config("select", {"model.name": "google/pegasus-xsum", "model.engine": name})(report)
    assert summary.engine == name
    assert 160 <= len(summary.text.split()) <= 220
    assert "<n>" not in summary.text
    assert sum(sentence.origin == "generated" for sentence in summary.sentences) >= 3
