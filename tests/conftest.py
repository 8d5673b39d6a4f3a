import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real test material beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real test material in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or writes the developer's own cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PEEKSUM_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cli():
    """Run the real command in a process of its own."""

    def run(*args, stdin=b"", env=None, cwd=None):
        command = [sys.executable, "-m", "peeksum", *map(str, args)]
        done = subprocess.run(command, input=stdin, capture_output=True, env=os.environ | (env or {}), cwd=cwd)
        return subprocess.CompletedProcess(command, done.returncode, done.stdout.decode(), done.stderr.decode())

    return run


DEMO = next((Path(__file__).resolve().parents[1] / "examples").glob("*.md"))


@pytest.fixture(scope="session")
def report():
    """The bundled document."""
    from peeksum import read

    return read(DEMO)


def random_checkpoint(folder, config, tokenizer=None, seed=0):
    """Save a model whose every parameter is random. Fresh biases and layer norms are 0 and 1, which hides faults."""
    import torch
    import transformers

    torch.manual_seed(seed)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config)
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if parameter.requires_grad:
                parameter.normal_(1 if "norm" in name and name.endswith("weight") else 0, 0.15)
        if hasattr(model, "final_logits_bias"):
            model.final_logits_bias.normal_(0, 0.15)
    model.save_pretrained(folder)
    if tokenizer:
        tokenizer.save_pretrained(folder)
    return folder


def small_tokenizer(specials, template):
    """A byte-level BPE trained on the bundled document."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast

    raw = Tokenizer(models.BPE())
    raw.pre_tokenizer, raw.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=1500, special_tokens=specials, initial_alphabet=alphabet, show_progress=False
    )
    raw.train_from_iterator([DEMO.read_text()], trainer)
    ids = [(token, specials.index(token)) for token in specials]
    raw.post_processor = processors.TemplateProcessing(single=template, special_tokens=ids)
    names = {"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>", "unk_token": "<unk>"}
    return PreTrainedTokenizerFast(
        tokenizer_object=raw, **{key: name for key, name in names.items() if name in specials}
    )


SMALL = {
    "d_model": 32,
    "encoder_layers": 2,
    "decoder_layers": 2,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "encoder_ffn_dim": 64,
    "decoder_ffn_dim": 64,
}


@pytest.fixture(scope="session")
def tiny_bart(tmp_path_factory):
    from transformers import BartConfig

    tokenizer = small_tokenizer(["<s>", "<pad>", "</s>", "<unk>"], "<s> $A </s>")
    config = BartConfig(vocab_size=len(tokenizer), max_position_embeddings=256, **SMALL)
    return random_checkpoint(tmp_path_factory.mktemp("bart"), config, tokenizer)


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    from transformers import T5Config

    tokenizer = small_tokenizer(["<pad>", "</s>", "<unk>"], "$A </s>")
    shape = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 2, "num_heads": 2}
    config = T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **shape)
    return random_checkpoint(tmp_path_factory.mktemp("t5"), config, tokenizer)


@pytest.fixture(scope="session")
def tiny_led(tmp_path_factory):
    from transformers import LEDConfig

    tokenizer = small_tokenizer(["<s>", "<pad>", "</s>", "<unk>"], "<s> $A </s>")
    config = LEDConfig(vocab_size=len(tokenizer), max_encoder_position_embeddings=8192, attention_window=64, **SMALL)
    return random_checkpoint(tmp_path_factory.mktemp("led"), config, tokenizer)


@pytest.fixture(scope="session")
def tiny_pegasus(tmp_path_factory, shared):
    """PEGASUS-XSum's real tokenizer and settings, with small random weights."""
    from transformers import PegasusConfig

    real = shared / "models" / "pegasus-xsum"
    settings = json.loads((real / "config.json").read_text())
    for key in ["length_penalty", "max_length", "num_beams", "normalize_before", "normalize_embedding"]:
        del settings[key]
    folder = random_checkpoint(tmp_path_factory.mktemp("pegasus"), PegasusConfig(**settings | SMALL))
    for name in ["tokenizer.json", "tokenizer_config.json", "spiece.model", "generation_config.json"]:
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(real / name)
    return folder
