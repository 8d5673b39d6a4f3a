import json
import shutil

import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

from peeksum import Pipeline
from peeksum.errors import ModelError
from peeksum.hub import revision
from peeksum.models.card import ModelCard


def test_bart_is_known_by_its_weights_however_it_was_saved_and_a_tuned_copy_is_not(real_bart, tmp_path):
    assert ModelCard.read("anything", real_bart).profile.copies
    shutil.copy(real_bart / "config.json", tmp_path)
    with safe_open(real_bart / "model.safetensors", "np") as file:
        biases = {key: file.get_tensor(key).astype("float16") for key in file.keys() if "bias" in key}  # noqa: SIM118
    save_file(biases, tmp_path / "model.safetensors")
    assert ModelCard.read("mine", tmp_path).profile.name == "bart-large-cnn"
    save_file({key: value + 0.001 for key, value in biases.items()}, tmp_path / "model.safetensors")
    assert ModelCard.read("facebook/bart-large-cnn", tmp_path).profile.name == "rewrites"


def test_real_bart_writes_most_of_a_summary_that_keeps_to_the_source(real_bart, report):
    """The path that the README's figures measure."""
    summary = Pipeline.from_config("select", {"model.name": str(real_bart)})(report, words=80)
    generated = [sentence for sentence in summary.sentences if sentence.origin == "generated"]
    assert summary.warnings == []
    assert 66 <= len(summary.text.split()) <= 88
    assert sum(len(sentence.text.split()) for sentence in generated) >= 0.7 * len(summary.text.split())
    assert "flood" in summary.text
    assert summary.tokens["encoded"] < summary.tokens["document"] / 4
    for sentence in generated:
        own, source = (
            set(text.lower().split()) for text in (sentence.text, report.text[sentence.start : sentence.end])
        )
        assert len(own & source) >= 0.7 * len(own)


def test_a_models_revision_follows_its_commit_or_content_and_not_its_place(tiny_bart, tmp_path):
    copy = shutil.copytree(tiny_bart, tmp_path / "copy", copy_function=shutil.copyfile)
    assert revision(copy) == revision(tiny_bart)
    weights = bytearray((copy / "model.safetensors").read_bytes())
    weights[-1] ^= 1
    (copy / "model.safetensors").write_bytes(weights)
    assert revision(copy) != revision(tiny_bart)
    here, there, newer = (tmp_path / f"{hub}/models--a--b/snapshots/{digit * 40}" for hub, digit in ["x1", "y1", "x2"])
    assert revision(here) == revision(there) != revision(newer)


def test_a_decoder_only_model_has_a_card_and_no_engine(tiny_bart, tmp_path):
    folder = shutil.copytree(tiny_bart, tmp_path / "model")
    (folder / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    assert ModelCard.read("model", folder).kind == "decoder"
    with pytest.raises(ModelError, match="not sequence-to-sequence"):
        Pipeline.from_config("select", {"model.name": str(folder)}).load()
