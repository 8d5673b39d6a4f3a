import base64
import hashlib
import random
import string
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import tiktoken

from peeksum.chunking import TokenCounter, cl100k
from peeksum.errors import ModelError, ModelUnavailableError

PATTERN = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)


def reference(path):
    ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, path.read_bytes().splitlines())}
    encoding = tiktoken.Encoding("reference", pat_str=PATTERN, mergeable_ranks=ranks, special_tokens={})
    return lambda text: len(encoding.encode_ordinary(text))


@pytest.fixture(scope="module")
def real_ranks(shared):
    return shared / "models" / "cl100k_base.tiktoken"


@pytest.fixture(scope="module")
def real_count(real_ranks):
    return reference(real_ranks)


def test_counts_equal_tiktokens_for_any_ranks(twin, small_ranks, awkward):
    counter, expected = TokenCounter.load(small_ranks), reference(small_ranks)
    for text in awkward(1500, seed=2):
        assert counter.count(text) == expected(text), ascii(text)


def test_cl100k_counts_equal_tiktokens(twin, real_ranks, real_count, awkward, documents):
    counter = TokenCounter.load(real_ranks)
    long_pieces = [unit * size for unit in ("a", "ab", " ", "=", "中文", "\n") for size in (7, 64, 129, 3000)]
    surrogates = ["a\ud800b", "\udc00\ud800", "\ud83d\ude00 is a pair"]
    for text in ["", "<|endoftext|>", *surrogates, *long_pieces, *awkward(1500, seed=3), *documents, *documents]:
        assert counter.count(text) == real_count(text), ascii(text[:300])


def test_cl100k_counts_equal_tiktokens_for_every_code_point(native, real_ranks, real_count):
    counter = TokenCounter.load(real_ranks)
    for first in range(0, sys.maxunicode + 1, 256):
        text = " ".join(map(chr, range(first, first + 256)))
        assert counter.count(text) == real_count(text), hex(first)


def test_a_full_cache_stays_bounded_and_exact(native, small_ranks):
    rng = random.Random(4)
    counter, expected = native.RankCounter(small_ranks.read_bytes()), reference(small_ranks)
    letters = bytes(string.ascii_lowercase.encode()[byte % 26] for byte in range(256))
    stream = rng.randbytes(300_000).translate(letters).decode()
    sizes = []
    for length in (6, 7, 16, 40):
        words = [stream[at : at + length] for at in range(250_000)]
        counter.count(" ".join(words))
        sizes.append(counter.cache_bytes())
        sample = " ".join(words[::100])
        assert counter.count(sample) == expected(sample)
    assert max(sizes) <= 21 << 20


def test_threads_share_a_counter(twin, small_ranks, awkward):
    counter = TokenCounter.load(small_ranks)
    texts = ["".join(awkward(100, seed)) for seed in range(24)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(counter.count, texts)) == list(map(reference(small_ranks), texts))


@pytest.mark.parametrize(
    "line", [b"YQ==", b"YQ== x", b"YQ= 1", b"Y Q 1", b"==== 1", b"YQ== -1", b"YQ== 4294967295", b"\xff"]
)
def test_a_bad_line_is_named(twin, tmp_path, line):
    (tmp_path / "bad.tiktoken").write_bytes(b"Yg== 0\r\n\n" + line)
    with pytest.raises(ModelError, match=r"bad\.tiktoken: not a rank file \(line 3 "):
        TokenCounter.load(tmp_path / "bad.tiktoken")


def test_a_rank_file_must_cover_every_byte(twin, tmp_path):
    (tmp_path / "short.tiktoken").write_bytes(b"AA== 0\n")
    with pytest.raises(ModelError, match="the byte 1 has no rank"):
        TokenCounter.load(tmp_path / "short.tiktoken")


def test_a_missing_file_and_another_encoding_are_not_taken_for_hub_models(tmp_path):
    with pytest.raises(ModelError, match=r"gone\.tiktoken: cannot be read"):
        TokenCounter.load(tmp_path / "gone.tiktoken")
    with pytest.raises(ModelError, match="o200k_base: not supported"):
        TokenCounter.load("o200k_base")


def test_tiktokens_own_cache_is_used(real_ranks, tmp_path, monkeypatch):
    (tmp_path / "9b5ad71b2ce5302211f9c61530b329a4922fc6a4").write_bytes(real_ranks.read_bytes())
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert TokenCounter.load("cl100k_base").count("hello world") == 2


@pytest.fixture
def published(small_ranks, tmp_path, monkeypatch):
    """A local file in place of the published one."""
    source = tmp_path / "published"
    source.write_bytes(small_ranks.read_bytes())
    monkeypatch.setattr(cl100k, "URL", source.as_uri())
    monkeypatch.setattr(cl100k, "SHA256", hashlib.sha256(source.read_bytes()).hexdigest())
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    return source


def test_ranks_are_downloaded_once(published):
    content = published.read_bytes()
    assert cl100k.rank_file() == content
    published.unlink()
    assert cl100k.rank_file() == content


def test_a_damaged_copy_is_replaced_or_else_named(published, tmp_path, monkeypatch):
    cl100k.rank_file()
    [copy] = (tmp_path / "cache").iterdir()
    copy.write_bytes(b"AA== 0\n")
    assert cl100k.rank_file() == copy.read_bytes() == published.read_bytes()
    copy.write_bytes(b"AA== 0\n")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ModelUnavailableError, match="is damaged, and offline mode is on"):
        cl100k.rank_file()


def test_a_wrong_or_failed_download_is_refused(published, tmp_path):
    published.write_bytes(b"<html>")
    with pytest.raises(ModelError, match="wrong SHA-256"):
        cl100k.rank_file()
    assert not (tmp_path / "cache").exists()
    published.unlink()
    with pytest.raises(ModelUnavailableError, match=r"download failed.*TIKTOKEN_CACHE_DIR"):
        cl100k.rank_file()
