import sys
from itertools import pairwise, product

import pytest
import regex
import tiktoken

from peeksum.chunking import pretokenize

PATTERN = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
BYTES = [bytes([byte]) for byte in range(256)]


def assert_same_as_tiktoken(texts, found):
    """tiktoken does not show its pieces. But given ours as its vocabulary, it returns each of its own as one token.

    It could also merge a longer piece of its own into several of ours, so every two neighbours are a token as well.
    """
    encoded = [[piece.encode() for piece in each] for each in found]
    pairs = (left + right for each in encoded for left, right in pairwise(each))
    vocabulary = dict.fromkeys([*BYTES, *(piece for each in encoded for piece in each), *pairs])
    ranks = {token: rank for rank, token in enumerate(vocabulary)}
    encoding = tiktoken.Encoding("ours", pat_str=PATTERN, mergeable_ranks=ranks, special_tokens={})
    for text, each in zip(texts, encoded, strict=True):
        assert encoding.encode_ordinary(text) == [ranks[piece] for piece in each], ascii(text[:300])


def members(pattern, text):
    """tiktoken drops what its pattern does not match, so it can list the members of a class."""
    ranks = {byte: rank for rank, byte in enumerate(BYTES)}
    encoding = tiktoken.Encoding("class", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    return set(encoding.decode(encoding.encode_ordinary(text)))


def test_the_oracle_notices_a_missing_cut_and_an_extra_one():
    assert_same_as_tiktoken(["ab cd"], [["ab", " cd"]])
    for wrong in (["ab cd"], ["a", "b", " cd"]):
        with pytest.raises(AssertionError):
            assert_same_as_tiktoken(["ab cd"], [wrong])


def test_every_code_point_has_the_class_that_tiktoken_gives_it(twin):
    characters = [chr(code) for code in range(sys.maxunicode + 1) if not 0xD800 <= code <= 0xDFFF]
    text = "".join(characters)
    letters, numbers, white = (members(pattern, text) for pattern in (r"\p{L}", r"\p{N}", r"\s"))
    others = set(characters) - letters - numbers - white
    assert len(pretokenize("a" + "".join(letters))) == 1
    assert len(pretokenize("!" + "".join(others))) == 1
    assert all(len(pretokenize(f"1{number}1")) == 1 for number in numbers)
    assert len(pretokenize("\t" + "".join(white))) == 1


def test_only_the_letters_that_tiktoken_folds_make_a_contraction(twin):
    letters = [chr(code) for code in range(0x2200) if chr(code).isalpha()]
    texts = [f"x'{c}x x'{c}ex x'{c}lx x'l{c}x x'v{c}x" for c in letters]
    assert_same_as_tiktoken(texts, list(map(pretokenize, texts)))


def test_pieces_equal_tiktokens_for_awkward_strings(twin, awkward):
    texts = list(awkward(3000, seed=1))
    assert_same_as_tiktoken(texts, list(map(pretokenize, texts)))


def test_every_short_sequence_of_classes_is_cut_like_the_regex(twin):
    pattern = regex.compile(PATTERN.replace("$", r"\Z"))
    texts = ["".join(characters) for size in range(6) for characters in product(" '\ns\t1!", repeat=size)]
    for text in [*texts, "".join(texts)]:
        assert pretokenize(text) == pattern.findall(text)


def test_real_documents_are_cut_like_tiktoken(twin, documents):
    assert_same_as_tiktoken(documents, list(map(pretokenize, documents)))


def test_white_space_at_the_end_is_one_piece(twin):
    assert pretokenize("a\n  ") == ["a", "\n  "]


def test_lone_surrogates_are_kept_as_marks(twin):
    assert pretokenize("a \ud800! b\udfff") == ["a", " \ud800!", " b", "\udfff"]
