import random
from itertools import pairwise

import pytest

from peeksum.chunking import TokenCounter, split
from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.errors import ConfigError
from peeksum.reading import Block, Document

HARD = {
    "repeated line": "The same line again.\n" * 900,
    "long word": "before " + "abcdefghi" * 1000 + " after",
    "chinese": "这是一个没有空格也没有标点的很长的句子" * 100,
    "white space": "a" + " " * 5000 + "b" + "\n" * 5000 + "c \t",
    "emoji": "👩‍👩‍👧e\u0301" * 200,
}


def words(text):
    return len(text.split())


def sentence(size, name="Word"):
    return " ".join([name, *["word"] * (size - 2), "ends."])


def assert_sound(text, chunks, count, limit, overlap=0):
    covered = 0
    for chunk in chunks:
        assert chunk.text == text[chunk.start : chunk.end] == chunk.text.strip() != ""
        assert chunk.tokens == count(chunk.text) <= limit
        assert not text[covered : chunk.start].strip()
        assert chunk.end > covered
        assert chunk.start >= covered or (overlap and count(text[chunk.start : covered]) <= overlap)
        covered = chunk.end
    assert not text[covered:].strip()


def test_chunks_fit_the_models_own_encoding(folder, prose):
    tokenizer = ModelTokenizer.load(folder)
    counter = TokenCounter.from_tokenizer(tokenizer)
    for text in [prose, *HARD.values()]:
        assert_sound(text, split(text, counter, 64), lambda text: len(tokenizer.encode(text)), 64)


@pytest.mark.parametrize("overlap", [0, 10])
@pytest.mark.parametrize("name", HARD)
def test_hard_texts_are_split_soundly(small_ranks, name, overlap):
    counter = TokenCounter.load(small_ranks)
    assert_sound(HARD[name], split(HARD[name], counter, 50, overlap), counter, 50, overlap)


def test_any_callable_serves_even_one_whose_counts_do_not_grow(small_ranks, awkward):
    rng = random.Random(7)
    counters = [len, words, TokenCounter.load(small_ranks), lambda text: len(text) // 3 + len(text) % 4]
    for text in awkward(1500, seed=7):
        count, limit = rng.choice(counters), rng.randint(4, 40)
        overlap = rng.choice([0, rng.randrange(limit)])
        assert_sound(text, split(text, count, limit, overlap), count, limit, overlap)


def test_real_documents_give_full_chunks_of_whole_sentences(shared, documents):
    counter = TokenCounter.load(shared / "models" / "pegasus-xsum")
    for text in documents:
        chunks = split(text, counter, 510)
        assert_sound(text, chunks, counter, 510)
        assert sum(chunk.tokens for chunk in chunks) / len(chunks) > 350
        assert chunks[-1].tokens > 100
        assert all(chunk.text[-1] in '.?!")]' or text[chunk.end] == "\n" for chunk in chunks[:-1])


def test_white_space_alone_gives_no_chunk():
    assert split("", len) == split(" \n\u3000", len) == []


def test_a_heading_is_preferred_and_stays_with_its_text():
    first, second = f"# One\n\n{sentence(20)}", f"## Two\n\n### Three\n\n{sentence(10)}\n\n{sentence(20)}"
    assert [chunk.text for chunk in split(f"{first}\n\n{second}", words, 40)] == [first, second]


def test_a_comment_in_fenced_code_is_no_heading():
    first = f"{sentence(15)}\n\n```\nx\n# comment\ny\n```"
    assert split(f"{first}\n\n{sentence(30)}", words, 40)[0].text == first


def test_a_documents_own_headings_are_preferred():
    parts = [sentence(20), "Costs", sentence(10, "Next"), sentence(20, "Last")]
    text = "\n\n".join(parts)
    blocks = [Block(text.index(p), text.index(p) + len(p), "heading" if p == "Costs" else "prose") for p in parts]
    assert split(Document(text, tuple(blocks)), words, 40)[1].text.startswith("Costs")
    assert split(text, words, 40)[1].text.startswith("Last")


@pytest.mark.parametrize("gap", ["\n\n", "\r\n \r\n", "\n"])
def test_a_paragraph_is_preferred_to_a_sentence(gap):
    paragraph = " ".join([sentence(8)] * 3)
    assert [chunk.text for chunk in split(gap.join([paragraph] * 4), words, 40)] == [paragraph] * 4


def test_a_sentence_is_preferred_to_a_line_break_or_an_abbreviation():
    one = "We asked the old and\nvery kind Dr. Smith about Fig. 2 today."
    assert [chunk.text for chunk in split(" ".join([one] * 5), words, 21)] == [one] * 5


def test_a_sentence_that_fits_alone_is_not_broken_to_fill_a_chunk():
    parts = [sentence(4), sentence(39), sentence(20)]
    assert [chunk.text for chunk in split(" ".join(parts), words, 40)] == parts


def test_chinese_is_cut_after_its_sentences():
    assert {chunk.text[-1] for chunk in split("今天天气很好，我们去公园散步。" * 50, len, 40)} == {"。"}


@pytest.mark.parametrize("overlap", [0, 5, 19])
def test_words_that_fit_are_never_broken(prose, overlap):
    for chunk in split(prose, len, 20, overlap):
        assert f" {prose} "[chunk.start].isspace()
        assert f"{prose} "[chunk.end].isspace()


def test_an_accent_stays_with_its_letter():
    assert {chunk.text[0] for chunk in split("e\u0301" * 100, len, 7)} == {"e"}


@pytest.mark.parametrize("unit", ["word ", sentence(4) + " ", sentence(4) + "\n\n"])
def test_the_last_chunk_is_not_tiny(unit):
    for repeats in range(101, 160):
        assert split(unit * repeats, words, 100)[-1].tokens >= 25


def test_overlap_repeats_whole_sentences():
    text = " ".join(sentence(6, f"Number{number}") for number in range(40))
    for before, after in pairwise(split(text, words, 40, overlap=15)):
        assert after.text.startswith("Number")
        assert words(text[after.start : before.end]) == 12


@pytest.mark.parametrize(("text", "count"), [("word " * 300, words), ("字" * 300, len)])
def test_overlap_falls_back_on_words_and_characters(text, count):
    assert {count(text[after.start : before.end]) for before, after in pairwise(split(text, count, 40, 7))} == {7}


@pytest.mark.parametrize("unit", ["a", "word ", "A line.\n", "字"])
def test_the_counter_reads_each_character_a_few_times_at_most(unit):
    read = []
    split(unit * 20_000, lambda text: read.append(len(text)) or len(text) // 3, 100)
    assert sum(read) < 8 * len(unit) * 20_000


@pytest.mark.parametrize(("limit", "overlap", "key"), [(0, 0, "max_tokens"), (8, 8, "overlap"), (8, -1, "overlap")])
def test_impossible_limits_are_refused(limit, overlap, key):
    with pytest.raises(ConfigError, match=f"^{key}: "):
        split("text", len, limit, overlap)


def test_a_character_over_the_limit_is_refused_not_dropped():
    with pytest.raises(ConfigError, match=r"at offset 2\. Use 4 or more"):
        split("a 😀", lambda text: len(text.encode()), 3)
