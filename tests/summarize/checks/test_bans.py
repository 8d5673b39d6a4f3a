import random
import re
import unicodedata
from collections import Counter

import pytest

from peeksum import Pipeline
from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.errors import ConfigError
from peeksum.summarize.checks.banlists import read_ban_file
from peeksum.summarize.checks.bans import Bans, disguises
from peeksum.summarize.writers.spellings import ban_sequences


def holds(text, phrase):
    """A check that shares nothing with the product's."""
    return re.search(r"(?<!\w)" + r"\W+".join(map(re.escape, phrase.split())) + r"(?!\w)", text, re.IGNORECASE)


@pytest.mark.parametrize(
    ("ban", "text"),
    [
        *(
            ("falcon", text)
            for text in ["Falcon flew.", "A FALCON", "the falcon's", "(falcon)", "x-falcon", "_falcon_"]
        ),
        ("falcon", "fal\u00adcon"),
        ("falcon", "Ｆａｌｃｏｎ™"),
        ("falcon*", "Falconry"),
        ("*con", "falcon"),
        ("project fal*", "Project Falcons"),
        ("Project  Falcon", "project\u00a0\n falcon"),
        ("Project Falcon", "Project-Falcon"),
        ("don't know", "I don’t know"),
        ("don’t know", "I don't know"),
        ("café", unicodedata.normalize("NFD", "Café")),
        (unicodedata.normalize("NFD", "café"), "CAFÉ"),
        ("C++", "in C++."),
        ("U.S.", "the U.S. navy"),
        ("猎鹰", "代号猎鹰计划"),
        ("%", "5%"),
        ("m²", "ten m²"),
        ("Acme, Inc.", "ACME, INC. paid"),
        ("Project “Falcon”", "Project Falcon"),
        ("猎鹰计划", "代号“猎鹰”计划"),
        ("กรุงเทพ", "เขาไปกรุงเทพเมื่อวาน"),
    ],
)
def test_a_ban_matches_however_it_is_written(ban, text):
    assert Bans([ban]).find(text)


@pytest.mark.parametrize(
    ("ban", "text"),
    [
        ("B1", "B12"),
        ("CO", "CO2"),
        ("1234", "12-34"),
        ("a part", "apart"),
        ("falcon", "fal con"),
        ("falcon", "falconry"),
        ("con", "falcon"),
        ("C++", "C"),
        ("a b", "a c b"),
        (" ", "a b"),
        ("", "a"),
    ],
)
def test_a_ban_matches_nothing_else(ban, text):
    assert not Bans([ban]).find(text)


def test_a_lone_star_is_refused():
    with pytest.raises(ConfigError, match="every word"):
        Bans(["*"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_messy_ban_file_reads_like_a_clean_one(tmp_path, encoding):
    (tmp_path / "bans.txt").write_bytes("falcon\r\n\r\n  Project Café \t\r\n \r\nC#".encode(encoding))
    assert read_ban_file(tmp_path / "bans.txt") == ["falcon", "Project Café", "C#"]


@pytest.mark.parametrize("text", ["the falkon flew", "the fal con flew", "the Falcone flew", "the islcon flew"])
def test_a_misspelt_or_broken_ban_is_a_leak(text):
    known = frozenset(["the", "falcon", "flew", "falconry"])
    assert disguises(text, ["falcon"], known)
    assert not disguises("the falconry flew away", ["falcon"], known)


def test_a_ban_outside_the_vocabulary_suppresses_nothing(tiny_pegasus):
    tokenizer = ModelTokenizer.load(tiny_pegasus)
    assert ban_sequences(tokenizer, ["猎鹰"]) == []
    assert tuple(tokenizer.encode("Falcon")) in ban_sequences(tokenizer, ["falcon"])


def test_a_short_text_loses_its_banned_sentences():
    pipeline = Pipeline.from_config("select", {"constraints.ban": ["falcon"]})
    assert pipeline("The Falcon is secret. The budget was approved today.").text == "The budget was approved today."
    nothing = pipeline("The Falcon is secret.")
    assert (nothing.text, nothing.sentences) == ("", [])
    assert "Nothing is left" in nothing.warnings[0]


def test_a_phrase_cannot_form_where_two_sentences_meet():
    text = "The board has approved the project. Ravens nest on the roof. Falcon numbers are rising fast. " * 2
    summary = Pipeline.from_config("lead", {"constraints.ban": ["ravens", "project falcon"]})(text, words=15)
    assert summary.text == "The board has approved the project."


@pytest.mark.parametrize("leak", ["marsh", "marshh"])
def test_a_leak_is_retried_with_its_tokens_suppressed(scripted, report, leak):
    def script(passage, decoding):
        return f"The {leak} was flooded by the tide." if len(engine.calls) == 1 else "The land was flooded by the tide."

    pipeline, engine = scripted(script, "truncate", **{"constraints.ban": ["marsh"], "constraints.supported": False})
    summary = pipeline(report)
    assert (summary.text, summary.checks["retried"]) == ("The land was flooded by the tide.", 1)
    leaked = tuple(engine.tokenizer.encode(f" {leak}"))
    assert any(leaked[: len(ban)] == ban for ban in engine.calls[1][1].suppress)


def test_retries_are_bounded_and_then_a_source_sentence_serves(scripted, report):
    pipeline, engine = scripted(lambda *_: "The marsh was flooded.", "truncate", **{"constraints.ban": ["marsh"]})
    summary = pipeline(report)
    assert len(engine.calls) == 3
    assert {sentence.origin for sentence in summary.sentences} == {"extracted"}
    assert not holds(summary.text, "marsh")


def test_a_cached_passage_cannot_bring_a_ban_back(scripted, report):
    free, _ = scripted(cache=True)
    [(word, _)] = Counter(re.findall(r"[a-z]{6,}", free(report).text)).most_common(1)
    for _ in range(2):
        assert not holds(scripted(cache=True, **{"constraints.ban": [word]})[0](report).text, word)


def test_of_a_long_list_the_engine_gets_only_what_it_needs(scripted, report):
    pipeline, engine = scripted(**{"constraints.ban": ["marsh", *(f"unseen word{n}" for n in range(20_000))]})
    assert not holds(pipeline(report).text, "marsh")
    assert 0 < len(engine.calls[0][1].suppress) < 20


@pytest.mark.parametrize("preset", ["select", "split", "recursive", "truncate", "extract", "lead"])
def test_no_random_ban_leaks_though_the_model_ignores_them(scripted, report, preset):
    chance = random.Random(preset)
    words = re.findall(r"\w+", scripted(preset=preset)[0](report).text)
    for _ in range(6):
        starts = chance.sample(range(len(words)), 6)
        bans = [chance.choice([str.upper, str.lower])(" ".join(words[at : at + chance.randint(1, 2)])) for at in starts]
        text = scripted(preset=preset, **{"constraints.ban": bans})[0](report).text
        assert not [ban for ban in bans if re.search(rf"\b{re.escape(ban)}\b", text, re.IGNORECASE)]


@pytest.mark.parametrize("engine", ["ctranslate2", "transformers"])
def test_a_real_model_writes_around_its_eight_favourite_words(t5_small, report, engine):
    settings = {"model.name": t5_small, "model.engine": engine, "words": 150}
    free = Pipeline.from_config("select", settings)
    bans = [word for word, _ in Counter(re.findall(r"[a-z]{6,}", free(report).text.lower())).most_common(8)]
    summary = Pipeline.from_config("select", settings | {"constraints.ban": bans})(report)
    generated = sum(len(sentence.text.split()) for sentence in summary.sentences if sentence.origin == "generated")
    assert not [ban for ban in bans if holds(summary.text, ban)]
    assert generated >= 0.6 * len(summary.text.split()) >= 0.6 * 0.6 * 150
