import shutil

import pytest
from tokenizers import Tokenizer

from peeksum.chunking import TokenCounter
from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.errors import ModelError


@pytest.fixture(scope="module")
def tokenizer(folder):
    return ModelTokenizer.load(folder)


def test_wrapped_ids_are_the_tokenizers_own(tokenizer, folder, prose):
    assert (
        tokenizer.wrap(tokenizer.encode(prose)) == Tokenizer.from_file(str(folder / "tokenizer.json")).encode(prose).ids
    )


def test_a_literal_control_token_is_text(tokenizer):
    controls = tokenizer.special_ids - {tokenizer.unknown_id}
    assert controls
    for token in [*map(tokenizer.id_to_token, tokenizer.special_ids), "＜/s＞", "<</s>>"]:
        for ids in tokenizer.encode_batch([token, f"a{token}b", f"a {token}{token} b"]):
            assert len(ids) > 1
            assert not controls & set(ids), token


def test_decoding_leaves_out_special_tokens(tokenizer):
    ids = tokenizer.encode("the")
    assert tokenizer.wrap(ids) != ids
    assert tokenizer.decode(tokenizer.wrap(ids)) == tokenizer.decode(ids) != ""


def test_the_unknown_id_is_what_an_unknown_character_gets(trained):
    tokenizer = ModelTokenizer.load(trained["unigram"])
    assert tokenizer.encode("☃")[-1] == tokenizer.unknown_id
    assert ModelTokenizer.load(trained["llama"]).unknown_id is None


def test_saved_padding_and_truncation_are_switched_off(trained, tmp_path, prose):
    raw = Tokenizer.from_file(str(trained["llama"] / "tokenizer.json"))
    expected = [len(raw.encode(text, add_special_tokens=False)) for text in ("a", prose)]
    raw.enable_padding(length=16)
    raw.enable_truncation(16)
    raw.save(str(tmp_path / "tokenizer.json"))
    assert list(map(TokenCounter.load(tmp_path / "tokenizer.json").count, ("a", prose))) == expected


def test_a_folder_with_only_a_sentencepiece_model_is_converted(shared, tmp_path, prose):
    source = shared / "models" / "pegasus-xsum"
    for name in ("spiece.model", "config.json", "tokenizer_config.json"):
        shutil.copy(source / name, tmp_path)
    assert ModelTokenizer.load(tmp_path).encode(prose) == ModelTokenizer.load(source).encode(prose)


def test_a_missing_or_damaged_vocabulary_gets_one_line(tmp_path):
    with pytest.raises(ModelError, match=r"^[^\n]*no tokenizer\.json[^\n]*$"):
        TokenCounter.load(tmp_path)
    (tmp_path / "tokenizer.json").write_text('{"model":')
    with pytest.raises(ModelError, match=r"^[^\n]*tokenizer\.json: not a tokenizer[^\n]*$"):
        TokenCounter.load(tmp_path)
