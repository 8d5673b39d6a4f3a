import base64
import json
import random
from pathlib import Path

import pytest
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from peeksum.chunking import extension
from peeksum.errors import ModelError
from peeksum.hub import model_folder

HUB_MODELS = {"bart": "facebook/bart-large-cnn", "t5": "google-t5/t5-small", "bert": "google-bert/bert-base-uncased"}
LLAMA = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


@pytest.fixture(scope="session")
def prose():
    """English that is there in a bare clone."""
    return (Path(__file__).parents[2] / "LICENSE").read_text()


@pytest.fixture(scope="session")
def documents(shared):
    """One real document of each kind."""
    files = [shared / "data" / f"{name}.jsonl" for name in ("crs", "plos", "qmsum", "squality")]
    texts = [json.loads(file.read_text().partition("\n")[0])["document"] for file in files]
    return [*texts, (shared / "documents" / "rust-book-ownership.md").read_text()]


@pytest.fixture(scope="session")
def native():
    if not extension.native:
        pytest.skip("the C extension is not built")
    return extension.native


@pytest.fixture(params=["c", "python"])
def twin(request, monkeypatch):
    """Runs a test once with the extension, and once as if there had been no compiler."""
    if request.param == "c":
        request.getfixturevalue("native")
    else:
        monkeypatch.setattr(extension, "native", None)
    return request.param


@pytest.fixture(scope="session")
def small_ranks(tmp_path_factory, awkward):
    """A rank file of random tokens. Many can be reached by several merges, and some by none."""
    rng = random.Random(0)
    text = "".join(awkward(300, seed=0)).encode()
    starts = (rng.randrange(len(text) - 8) for _ in range(20_000))
    tokens = dict.fromkeys(
        [*(bytes([byte]) for byte in range(256)), *(text[at : at + rng.randint(2, 7)] for at in starts)]
    )
    path = tmp_path_factory.mktemp("ranks") / "small.tiktoken"
    path.write_bytes(b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(tokens)))
    return path


def byte_level(pattern):
    tokenizer = Tokenizer(models.BPE(ignore_merges=True))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(pattern), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    return tokenizer, trainers.BpeTrainer(
        vocab_size=1500, initial_alphabet=alphabet, special_tokens=["</s>", "<pad>"], show_progress=False
    )


def untrained(kind):
    if kind == "llama":
        return byte_level(LLAMA)
    if kind == "qwen":
        tokenizer, trainer = byte_level(LLAMA.replace("{1,3}", ""))
        tokenizer.normalizer = normalizers.NFC()
        return tokenizer, trainer
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.Nmt(), normalizers.NFKC(), normalizers.Replace(Regex(" {2,}"), " ")]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer, trainers.UnigramTrainer(
        vocab_size=600, special_tokens=["</s>", "<pad>", "<unk>"], unk_token="<unk>", show_progress=False
    )


@pytest.fixture(scope="session")
def trained(tmp_path_factory, prose, awkward):
    """The folder of a small tokenizer of each kind."""
    folders = {}
    for kind in ("llama", "qwen", "unigram"):
        tokenizer, trainer = untrained(kind)
        tokenizer.train_from_iterator([prose, *awkward(300, seed=0)], trainer)
        tokenizer.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 0)])
        folders[kind] = tmp_path_factory.mktemp(kind)
        tokenizer.save(str(folders[kind] / "tokenizer.json"))
    return folders


@pytest.fixture(scope="session", params=["pegasus", *HUB_MODELS, "llama", "qwen", "unigram"])
def folder(request, trained):
    """The folder of each tokenizer in turn."""
    if request.param == "pegasus":
        return request.getfixturevalue("shared") / "models" / "pegasus-xsum"
    try:
        return trained.get(request.param) or model_folder(HUB_MODELS[request.param], weights=False)
    except ModelError as error:
        pytest.skip(f"needs a tokenizer from the hub: {error}")
