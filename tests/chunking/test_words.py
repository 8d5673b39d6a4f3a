import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers

from peeksum.chunking import TokenCounter
from peeksum.chunking.additivity import word_cuts
from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.chunking.vocabulary import Vocabulary, vocabulary


@pytest.fixture(scope="module")
def tokenizer(folder):
    return ModelTokenizer.load(folder)


def assert_exact(tokenizer, texts):
    counter, texts = TokenCounter.from_tokenizer(tokenizer), list(texts)
    for text, ids in zip(texts, tokenizer.encode_batch(texts), strict=True):
        assert counter.count(text) == len(ids), ascii(text[:300])


def test_the_common_tokenizers_are_counted_word_by_word(tokenizer):
    assert word_cuts(tokenizer)


def test_counts_equal_the_ids_for_awkward_strings(twin, tokenizer, awkward):
    assert_exact(tokenizer, ["", " ", "a\ud800 b", "x" * 3000, "中文" * 600, *awkward(1000, seed=5)])


def test_counts_equal_the_ids_whatever_character_ends_a_word(native, tokenizer):
    codes = [*range(0x3400), *range(0xFA00, 0x10000), *range(0x3400, 0x20000, 97)]
    assert_exact(
        tokenizer, ("".join(f"a{chr(code)} " for code in codes[at : at + 32]) for at in range(0, len(codes), 32))
    )


def test_counts_equal_the_ids_for_any_mixture_of_scripts_and_gaps(native, tokenizer):
    parts = [*"  \n\t\r'’aeist019.,(é中文酒の，。！…Ａ＜<α→Ж", "'s", "'ll", "'re", "the", "ing", "中" * 90]
    choose = random.Random(3).choices
    assert_exact(tokenizer, ("".join(choose(parts, k=1 + size % 30)) for size in range(6000)))


def test_counts_equal_the_unaltered_tokenizers_for_real_documents(tokenizer, folder, documents):
    counter, raw = TokenCounter.from_tokenizer(tokenizer), Tokenizer.from_file(str(folder / "tokenizer.json"))
    expected = list(map(len, raw.encode_batch_fast(documents, add_special_tokens=False)))
    assert [counter.count(text) for text in documents * 2] == expected * 2


def test_the_tokenizer_is_asked_about_a_word_once(native):
    asked = []

    def count_words(words):
        asked.extend(words)
        return list(map(len, words))

    counter, text = native.WordCounter(False, *Vocabulary()), "".join(f" w{number}" for number in range(5000)) * 2
    assert counter.count(count_words, text) == counter.count(count_words, text) == len(text)
    assert len(asked) == 5000


def test_a_failure_in_the_tokenizer_reaches_the_caller(native):
    counter = native.WordCounter(False, *Vocabulary())
    with pytest.raises(ZeroDivisionError):
        counter.count(lambda words: 1 / 0, "a b")
    assert counter.count(lambda words: [2] * len(words), "a b") == 4


@pytest.mark.parametrize("folder", ["unigram", "pegasus", "bart"], indirect=True)
def test_ordinary_words_and_chinese_need_no_tokenizer(native, tokenizer):
    counter, text = (
        native.WordCounter(True, *vocabulary(tokenizer)),
        "Permission is\n hereby granted, café α it's 2026 酒店很好，价格是300元……（不错）。",
    )
    assert counter.count(lambda words: pytest.fail(f"asked about {words}"), text) == len(tokenizer.encode(text))


def test_a_tie_between_unigram_divisions_is_left_to_the_tokenizer(native):
    counter = native.WordCounter(True, False, [["▁", -1.0], ["a", -1.0], ["aa", -2.0]], {"a": "a"}, set())
    assert counter.count(lambda words: [99], "aa") == 99


def across_words(prose):
    tokenizer = Tokenizer(models.BPE(unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(split=False)
    tokenizer.train_from_iterator(
        [prose], trainers.BpeTrainer(vocab_size=300, special_tokens=["?"], show_progress=False)
    )
    return tokenizer


@pytest.mark.parametrize(
    "change",
    [
        lambda raw: setattr(raw, "normalizer", normalizers.Replace("free of", "gratis")),
        lambda raw: setattr(raw, "normalizer", normalizers.Prepend("zq")),
        lambda raw: setattr(raw, "normalizer", normalizers.Strip()),
        lambda raw: setattr(raw, "pre_tokenizer", pre_tokenizers.Split(Regex(r"free of|\s*\S+"), "isolated")),
        lambda raw: raw.add_tokens(["free of charge"]),
        lambda raw: raw.add_tokens([AddedToken("free", rstrip=True)]),
    ],
)
def test_a_rule_that_spans_words_means_the_plain_path(trained, prose, change):
    raw = Tokenizer.from_file(str(trained["llama"] / "tokenizer.json"))
    change(raw)
    tokenizer = ModelTokenizer(raw)
    assert word_cuts(tokenizer) is None
    assert_exact(tokenizer, [prose])


def test_merges_across_words_mean_the_plain_path(prose):
    tokenizer = ModelTokenizer(across_words(prose))
    assert sum(len(tokenizer.encode(word)) for word in prose.split(" ")) != len(tokenizer.encode(prose))
    assert_exact(tokenizer, [prose])


@pytest.mark.parametrize("kind", ["llama", "unigram"])
def test_added_words_are_counted_as_the_tokenizer_finds_them(twin, trained, kind):
    raw = Tokenizer.from_file(str(trained[kind] / "tokenizer.json"))
    raw.add_tokens(["erm", AddedToken("here", lstrip=True), AddedToken("is", single_word=True)])
    assert_exact(ModelTokenizer(raw), ["Permission is hereby granted", "this  here\nis erm erm", "here is"])


def test_threads_share_a_counter(twin, trained, awkward):
    tokenizer = ModelTokenizer.load(trained["unigram"])
    counter, texts = TokenCounter.from_tokenizer(tokenizer), ["".join(awkward(100, seed)) for seed in range(24)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(counter.count, texts)) == list(map(len, tokenizer.encode_batch(texts)))


def test_counting_and_splitting_import_nothing_heavy(trained):
    script = (
        "import sys; from peeksum.chunking import TokenCounter, split;"
        "split('One. Two.', TokenCounter.load(sys.argv[1]), 6);"
        "print(*{'torch', 'transformers', 'sklearn', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, trained["llama"]]).strip() == b""
