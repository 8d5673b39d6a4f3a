import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from peeksum.errors import ModelError, ModelUnavailableError
from peeksum.models import cross_encoder_export
from peeksum.models.cross_encoder import CrossEncoder, PairTokenizer
from peeksum.summarize.inventory import inventory

WORDS = "[PAD] [UNK] [CLS] [SEP] the bridge was closed open on monday repairs take six weeks a ferry".split()  # noqa: SIM905
PAIRS = [
    ("the bridge was closed on monday", "the bridge was open"),
    ("a ferry", "repairs take six weeks"),
    ("repairs take six weeks " * 7, "the bridge"),
    ("the ferry was open on monday", "a bridge was closed"),
    ("", ""),
]
SHAPE = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
FAMILIES = {
    "bert": lambda **common: transformers.BertConfig(**SHAPE, **common),
    "deberta": lambda **common: transformers.DebertaV2Config(
        relative_attention=True, pos_att_type=["p2c", "c2p"], pooler_hidden_size=32, **SHAPE, **common
    ),
}


def checkpoint(folder, family="bert"):
    tokenizer = Tokenizer(models.WordLevel({word: id for id, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.add_special_tokens(WORDS[:4])
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    labels = {0: "CONTRADICTION", 1: "Entailment"}
    config = FAMILIES[family](vocab_size=len(WORDS), max_position_embeddings=66, id2label=labels, initializer_range=0.2)
    torch.manual_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    rows = []
    for encoding in tokenizer.encode_batch(PAIRS):
        types = {"token_type_ids": torch.tensor([encoding.type_ids])} if family == "bert" else {}
        rows.append(model(torch.tensor([encoding.ids]), **types).logits.detach().numpy())
    return np.vstack(rows)


@pytest.fixture(scope="module", params=FAMILIES)
def converted(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    expected = checkpoint(folder, request.param)
    return CrossEncoder.load(str(folder), threads=1), expected


def test_int8_computes_what_the_checkpoint_does(converted):
    encoder, expected = converted
    assert (encoder.precision, encoder.labels) == ("int8", ("contradiction", "entailment"))
    assert np.abs(encoder.logits(PAIRS) - expected).max() < 0.2 * expected.std()
    assert encoder.logits([]).shape == (0, 2)


def test_a_score_depends_on_neither_its_batch_nor_other_threads(converted):
    encoder, _ = converted
    with ThreadPoolExecutor(4) as pool:
        alone = np.vstack(list(pool.map(encoder.logits, [[pair] for pair in PAIRS * 4])))
    np.testing.assert_allclose(encoder.logits(PAIRS * 4), alone, atol=1e-5)


def test_a_conversion_that_is_off_steps_up_to_float32(tmp_path, monkeypatch):
    expected = checkpoint(tmp_path)
    monkeypatch.setitem(cross_encoder_export.TOLERANCE, "int8", 1e-6)
    encoder = CrossEncoder.load(str(tmp_path), threads=1)
    assert encoder.precision == "float32"
    np.testing.assert_allclose(encoder.logits(PAIRS), expected, atol=1e-4)


def test_a_long_pair_loses_its_first_text_before_its_second(converted):
    def counts(first, second):
        [(_, inputs)] = PairTokenizer(converted[0].folder).batches([("bridge " * first, "ferry " * second)])
        return [int((inputs["input_ids"] == WORDS.index(word)).sum()) for word in ("bridge", "ferry")]

    assert counts(100, 50) == [11, 50]
    assert counts(3, 100) == [3, 58]
    assert counts(100, 100) == [7, 54]


def test_a_converted_model_is_listed_and_loads_without_torch(converted, tmp_path):
    encoder, _ = converted
    assert encoder.folder in [item.path for item in inventory()]
    copy = shutil.copytree(encoder.folder, tmp_path / "copy")
    script = (
        "import sys; from peeksum.models.cross_encoder import CrossEncoder\n"
        "for name in sys.argv[1:]: CrossEncoder.load(name).logits([('a', 'b')])\n"
        "assert not {'torch', 'transformers', 'onnx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, encoder.name, copy], check=True)


def test_a_model_that_cannot_serve_is_explained(tiny_bart, monkeypatch):
    with pytest.raises(ModelError, match="not a sequence-classification model"):
        CrossEncoder.load(str(tiny_bart))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ModelUnavailableError, match="offline"):
        CrossEncoder.load("nobody/nothing")
