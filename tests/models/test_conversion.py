import errno
import shutil
import subprocess
import sys

import pytest
import torch

from peeksum.errors import ConfigError, ModelError
from peeksum.models.card import ModelCard
from peeksum.models.conversion import converted_model, export_model
from peeksum.models.loading import load_engine
from peeksum.models.probe import Probe
from peeksum.summarize.schema import ModelSettings

CPU = ModelSettings(device="cpu")


@pytest.fixture
def card(tiny_bart, tmp_path, monkeypatch):
    monkeypatch.setenv("PEEKSUM_CACHE_DIR", str(tmp_path / "cache"))
    return ModelCard.read(str(tiny_bart), tiny_bart)


def damage(monkeypatch, conversions):
    """Scramble the output layer on its way into the first few conversions."""
    load, left = Probe.model, iter(range(conversions))

    def scrambled(self, *args, **kwargs):
        model = load(self, *args, **kwargs)
        if next(left, None) is not None:
            model.lm_head.weight.data = torch.roll(model.lm_head.weight.data, 1, 0)
        return model

    monkeypatch.setattr(Probe, "model", scrambled)


@pytest.mark.parametrize(
    ("damaged", "expected", "faults"),
    [
        (0, ("onnxruntime", "int8"), 0),
        (1, ("onnxruntime", "float32"), 1),
        (2, ("ctranslate2", "int8"), 0),
        (4, ("transformers", "float32"), 2),
    ],
)
def test_a_damaged_conversion_steps_up_and_warns_on_every_load(card, monkeypatch, damaged, expected, faults):
    damage(monkeypatch, damaged)
    for _ in range(2):
        engine, warnings = load_engine(card, CPU)
        assert (engine.name, engine.precision) == expected
        assert "".join(warnings).count("is off by") == faults


def test_a_truncated_conversion_is_made_again(card):
    weights = converted_model(card, "int8")[0] / "ctranslate2" / "model.bin"
    whole = weights.read_bytes()
    weights.write_bytes(whole[:100])
    converted_model(card, "int8")
    assert weights.read_bytes() == whole


def test_a_full_disk_gets_one_line_and_leaves_nothing(card, monkeypatch, tmp_path):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("peeksum.models.engines.table.EngineRow.export", full)
    with pytest.raises(ModelError, match=r"No space left.*PEEKSUM_CACHE_DIR"):
        load_engine(card, CPU)
    assert not [path for path in (tmp_path / "cache" / "models").iterdir() if path.is_dir()]


def test_two_processes_convert_once_and_a_warm_one_imports_no_torch(card):
    settings = {"model.name": str(card.folder), "model.device": "cpu"}
    code = f"import sys, peeksum; peeksum.Pipeline.from_config({settings}).load(); print('torch' in sys.modules)"
    command = [sys.executable, "-c", code]
    racers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted(racer.communicate()[0].strip() for racer in racers) == ["False", "True"]


def test_an_exported_folder_needs_neither_the_checkpoint_nor_the_cache(card, tmp_path):
    folder, _ = export_model(card, tmp_path / "export")
    shutil.rmtree(tmp_path / "cache")
    exported = ModelCard.read(str(folder), folder)
    assert load_engine(exported, CPU)[0].name == "ctranslate2"
    assert not (tmp_path / "cache").exists()
    with pytest.raises(ConfigError, match="converted folder"):
        load_engine(exported, ModelSettings(engine="transformers"))


def test_an_export_never_replaces_other_files(card, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ConfigError, match="holds other files"):
        export_model(card, tmp_path)
