"""What each family's settings mean to transformers, and what a GPU can really do."""

import json
import shutil

import pytest
import torch
from tokenizers import Tokenizer
from transformers import BigBirdPegasusConfig, BigBirdPegasusForConditionalGeneration

from peeksum.models import loading
from peeksum.models.card import ModelCard
from peeksum.models.engines.protocol import Decoding
from peeksum.models.engines.table import ENGINES
from peeksum.models.loading import load_engine
from peeksum.summarize.schema import ModelSettings


def card_of(folder, **config):
    (folder / "config.json").write_text(json.dumps({"eos_token_id": 2, "pad_token_id": 1, **config}))
    return ModelCard.read("model", folder)


@pytest.mark.parametrize(
    ("stated", "forced"),
    [({}, ()), ({"forced_bos_token_id": 0}, (0,)), ({"force_bos_token_to_be_generated": True}, (0,))],
)
def test_barts_start_token_is_forced_only_where_the_checkpoint_says_so(tmp_path, stated, forced):
    card = card_of(tmp_path, model_type="bart", bos_token_id=0, **stated)
    assert (card.decoder_start, card.forced_start) == (2, forced)


def test_a_max_length_that_is_the_window_is_no_length_of_output(tmp_path):
    assert card_of(tmp_path, model_type="pegasus_x", max_length=16384).longest_output == 128
    assert card_of(tmp_path, model_type="pegasus_x", max_length=256).longest_output == 256


def test_mbart_begins_with_its_language(tiny_bart, tmp_path):
    tokenizer = Tokenizer.from_file(str(tiny_bart / "tokenizer.json"))
    tokenizer.add_special_tokens(["en_XX", "de_DE"])
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    assert card_of(tmp_path, model_type="mbart").decoder_start == tokenizer.token_to_id("en_XX")
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "MBart50Tokenizer", "tgt_lang": "de_DE"}')
    card = card_of(tmp_path, model_type="mbart", decoder_start_token_id=2)
    assert (card.decoder_start, card.forced_start) == (2, (tokenizer.token_to_id("de_DE"),))


def test_bigbird_reads_a_long_passage_alike_after_a_short_one(tiny_bart, tmp_path):
    folder = shutil.copytree(tiny_bart, tmp_path / "model")
    sizes = {
        f"{side}_{part}": 2 for side in ("encoder", "decoder") for part in ("layers", "attention_heads", "ffn_dim")
    }
    config = BigBirdPegasusConfig(vocab_size=99, d_model=16, block_size=4, num_random_blocks=1, init_std=0.5, **sizes)
    torch.manual_seed(0)
    BigBirdPegasusForConditionalGeneration(config).save_pretrained(folder)
    engine, _ = load_engine(ModelCard.read("model", folder), ModelSettings(device="cpu"))
    long = list(range(3, 99))
    before = engine.log_probabilities(long, [5, 6])
    engine.generate([[5, 6, 7]], Decoding(max_new_tokens=1))
    assert engine.log_probabilities(long, [5, 6]) == before


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU that fails is played by having none")
def test_a_gpu_that_is_found_and_cannot_run_gives_way_to_the_cpu(tiny_bart, monkeypatch):
    card = ModelCard.read("model", tiny_bart)
    monkeypatch.setattr("ctranslate2.get_cuda_device_count", lambda: 1)
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    engine, [warning] = load_engine(card, ModelSettings())
    assert (engine.device, warning[:23]) == ("cpu", "The GPU cannot be used ")
    monkeypatch.setattr(loading, "resolve_device", lambda _: ("cuda", []))  # torch works there, and CTranslate2 not
    engine, [warning] = load_engine(card, ModelSettings(engine="ctranslate2"))
    assert (engine.device, warning[:23]) == ("cpu", "The GPU cannot be used ")


@pytest.mark.parametrize(("model", "precision"), [("tiny_bart", "float16"), ("tiny_t5", "float32")])
def test_a_gpu_without_bfloat16_gets_what_is_safe_for_the_model(request, monkeypatch, model, precision):
    monkeypatch.setattr("ctranslate2.get_supported_compute_types", lambda *_: {"float16", "float32", "int8"})
    card = ModelCard.read("model", request.getfixturevalue(model))
    assert loading._choices(card, None, "auto", "cuda", ())[0][0] == (ENGINES["transformers"], precision)
