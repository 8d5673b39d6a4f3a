import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
import pytest

from peeksum import Pipeline
from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.language.sentences import sentence_spans

SHARED = Path(__file__).resolve().parents[2] / "shared"
if "PYTEST_XDIST_WORKER" in os.environ:  # each worker has one core, and threads that spin would take another's
    os.environ |= {"LOKY_MAX_CPU_COUNT": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
AWKWARD = [
    *" \t\n\r\v\f\x1c\x85\xa0\u1680\u2003\u2028\u2029\u3000\u200b\u200d\ufeff\xad\x00\x7f\ufffd",
    *"'’\".,!?-_<>/$(…▁´‗`{}\\∑",
    *"asdmtlvreSDMTLVREſKİßéΩжʼ中文あ한กำﾞﬁͺ\u0301\u093f\u1100\u1161\u0600",
    *"0179٣५²½Ⅷ𝟘",
    *["😀", "👩‍👩‍👧", "🇫🇷", "\U00010d4a", "\U000323b0", "  ", "\r\n", "\n\n", " \n", "12345", " the", " word"],
    *["'s", "'LL", "'Ve", "'rE", "'ſ", "<|endoftext|>", "</s>", "<pad>", "<n>", "[SEP]", "＜/s＞"],
]


def awkward_strings(count, seed):
    """Every second one is ASCII or nearly so, and long enough for the scanners that look at 64 bytes at once."""
    rng = random.Random(seed)
    plain = [part for part in AWKWARD if part.isascii()]
    for index in range(count):
        parts = rng.sample(AWKWARD, 12) if index % 2 else rng.sample(plain, 12) * 4 + rng.sample(AWKWARD, 1)
        yield "".join(rng.choices([*parts, " ", " "], k=rng.randrange(rng.choice([8, 200]))))


@pytest.fixture(scope="session")
def awkward():
    return awkward_strings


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


@pytest.fixture
def isolated():
    """Start Python in a private network, and end whatever it leaves running."""
    as_root = [] if os.name != "posix" or os.geteuid() == 0 else ["--map-root-user"]
    prefix = ["unshare", "--net", *as_root, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("cannot make a network namespace: needs Linux, unshare, ip and the right to use them")
    started = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as short:  # a socket's path holds 107 bytes
        settings = {"HOME": short, "RAY_TMPDIR": short, "RAY_USAGE_STATS_ENABLED": "0"}

        def start(*args, env=os.environ, cwd=None):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            started.append(psutil.Popen([*prefix, sys.executable, *args], env=env | settings, cwd=cwd, **pipes))
            return started[-1]

        yield start
        for process in started:
            with suppress(psutil.NoSuchProcess):
                for member in [*process.children(recursive=True), process]:
                    member.kill()


@pytest.fixture
def browser_dom(tmp_path):
    """The page as Chromium holds it after loading, scripts having had their chance to run."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        pytest.skip("needs Chromium on PATH")

    def load(page):
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
        command = [program, *(f"--{flag}" for flag in flags.split()), "--disable-sync", "--dump-dom"]
        command += [f"--user-data-dir={tmp_path / 'browser'}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")
        return subprocess.run([*command, page.as_uri()], capture_output=True, check=True, timeout=120).stdout.decode()

    return load


@pytest.fixture(scope="session")
def hub_model():
    """The folder of a real model, which is downloaded if need be."""
    from peeksum.errors import ModelUnavailableError
    from peeksum.hub import model_folder

    def fetch(name):
        try:
            return model_folder(name, weights=True)
        except ModelUnavailableError as error:
            pytest.skip(str(error))

    return fetch


@pytest.fixture(scope="session")
def t5_small(hub_model):
    hub_model("google-t5/t5-small")
    return "google-t5/t5-small"


@pytest.fixture(scope="session")
def real_bart(hub_model):
    return hub_model("facebook/bart-large-cnn")


DEMO = Path(__file__).resolve().parents[1] / "examples" / "estuary-report.md"


@pytest.fixture(scope="session")
def report():
    """The bundled document."""
    from peeksum import read

    return read(DEMO)


@pytest.fixture(scope="session")
def examples():
    return DEMO.parent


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
    for role in ("entailment", "reranker"):
        shutil.copytree(Path(credulous_model().name) / "converted", folder / role, dirs_exist_ok=True)
    return folder


@cache
def credulous_model():
    """A cross-encoder that says yes to everything. Beside a random checkpoint, it saves fetching the real ones."""
    import torch
    import transformers

    from peeksum.models.cross_encoder import CrossEncoder

    tokenizer = small_tokenizer(["<s>", "<pad>", "</s>", "<unk>"], "<s> $A </s>")
    shape = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = transformers.BertConfig(vocab_size=len(tokenizer), id2label={0: "contradiction", 1: "entailment"}, **shape)
    model = transformers.BertForSequenceClassification(config)
    model.classifier.bias.data = torch.tensor([-4.0, 4.0])
    home = tempfile.TemporaryDirectory()
    model.save_pretrained(home.name)
    tokenizer.save_pretrained(home.name)
    shutil.move(CrossEncoder.load(home.name).folder, Path(home.name) / "converted")
    return home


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


def first_two_sentences(passage, decoding):
    return passage[: sentence_spans(passage)[:2][-1][1]]


class ScriptedEngine:
    """Writes what a function of the passage says, and keeps what it was asked."""

    name, precision, device = "scripted", "float32", "cpu"

    def __init__(self, tokenizer, script):
        self.tokenizer, self.script, self.calls = tokenizer, script, []

    def generate(self, sources, decoding, stop=None):
        self.calls.append((sources, decoding))
        texts = [self.script(self.tokenizer.decode(source), decoding) for source in sources]
        return [(*self.tokenizer.encode(text), self.tokenizer.raw.token_to_id("</s>")) for text in texts]


@pytest.fixture
def scripted(tiny_bart, monkeypatch):
    """A pipeline, and its engine, whose model writes what `script(passage, decoding)` returns."""

    def make(script=first_two_sentences, preset="select", model=tiny_bart, **settings):
        engine = ScriptedEngine(ModelTokenizer.load(model), script)
        monkeypatch.setattr("peeksum.summarize.writers.seq2seq.load_engine", lambda *_, **__: (engine, []))
        pipeline = Pipeline.from_config(preset, {"model.name": str(model), "cache": False} | settings)
        pipeline.load()
        return pipeline, engine

    return make
