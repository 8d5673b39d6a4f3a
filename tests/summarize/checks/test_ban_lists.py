import random
import re

import pytest

from peeksum import Pipeline
from peeksum.summarize.checks.banlists import read_ban_file
from peeksum.summarize.checks.bans import Bans
from peeksum.summarize.config import load_config


@pytest.mark.parametrize(
    "typed",
    [
        "Project Falcon,\nMüller,\nOsprey,\n,",
        "Project Falcon;;\nMüller;;Osprey\n;;",
        "Project Falcon\t\t\n\tMüller\tOsprey",
        "Project Falcon, Müller, and Osprey",
        "Project Falcon,Müller,Osprey",
        '"Project Falcon", "Müller", "Osprey"',
        '"Project Falcon","",\n"Müller" "Osprey"',
        "“Project Falcon”\n'Müller'\n«Osprey»",
        "- Project Falcon\n* Müller\n• Osprey",
        "1. Project Falcon\n2) Müller\n- [ ] Osprey",
        "Project Falcon，Müller、Osprey",
    ],
)
def test_a_list_bans_what_its_author_meant(tmp_path, typed):
    (tmp_path / "bans.txt").write_text(typed)
    bans = Bans(read_ban_file(tmp_path / "bans.txt"))
    assert (bans.phrases, bans.warnings) == (["Project Falcon", "Müller", "Osprey"], [])


@pytest.mark.parametrize("phrase", ["$1,200,000", "3,5 %", "-40", "+44 20", "O'Neil", "'til", "*con", "C#", "2.5"])
def test_a_plain_phrase_is_left_alone(phrase):
    assert Bans([phrase]).phrases == [phrase]


@pytest.mark.parametrize("phrase", ["Acme, Inc.", "Martin King, Jr.", "March 3, 2020", "no, thanks"])
def test_a_doubtful_comma_bans_the_whole_line_and_says_so(phrase):
    summary = Pipeline.from_config("extract", {"constraints.ban": [phrase]})("It rained all day.")
    assert Bans([phrase]).phrases == Bans([f'"{phrase}"']).phrases == [phrase]
    assert phrase in summary.warnings[0] and "comma" in summary.warnings[0]
    assert not Bans([f'"{phrase}"']).warnings


def test_a_yaml_line_with_a_comma_bans_both(tmp_path):
    (tmp_path / "p.yaml").write_text("constraints:\n  ban: Falcon, Osprey\n")
    assert Bans(load_config(tmp_path / "p.yaml").constraints.ban).phrases == ["Falcon", "Osprey"]


def test_a_guessed_encoding_shows_the_accented_phrases(tmp_path, cli, report):
    (tmp_path / "bans.txt").write_bytes("falcon\nSociété Générale\n".encode("cp1252"))
    done = cli("summarize", "-", "-c", "extract", "--ban-file", tmp_path / "bans.txt", stdin=report.text.encode())
    assert re.search("warning: .*bans.txt.*“Société Générale”.*UTF-8", done.stderr)
    assert "falcon" not in done.stderr


def decorated(phrase, rng):
    def word(text):
        cut = rng.randrange(1, len(text))
        inside = rng.choice(["", "", "-\n", "-", "\u00ad", "\u200e", "\u202c", "\u2066", "\u200b", "\ufe0f", "**"])
        text = rng.choice([str.upper, str.lower, str.title])(text[:cut] + inside + text[cut:])
        before, after = rng.choice(["  ", "  ", "“”", '""', "‘’", "()", "[]", "«»", "**", "__"])
        return (before + text + after).strip() + rng.choice(["", "", "¹", "²³", "[4]", "†", "®", "™", "*", "ᵃ"])

    text = rng.choice([" ", "\n", "\u00a0", "-", " – ", "_", ": "]).join(map(word, phrase.split()))
    first, line_break, rest = text.partition("\n")  # a phrase meets one line's end at most
    return first + line_break + rest.replace("-\n", "").replace("\n", " ")


@pytest.mark.parametrize("preset", ["extract", "select"])
def test_no_decoration_lets_a_ban_through(scripted, preset):
    rng = random.Random(12)
    phrases = ["Falcon", "Project Osprey", "Zoë van Müller"]
    pipeline, _ = scripted(preset=preset, **{"constraints.ban": phrases})
    for number in range(60):
        phrase = rng.choice(phrases)
        text = (
            f"The board said in its report that {decorated(phrase, rng)} was late by {number} weeks. "
            "The town stayed dry all winter. Costs rose by a fifth over the plan. Nobody was hurt on the site."
        )
        summary = pipeline(text, words=rng.choice([20, 30, 200]))
        # A line break may end a paragraph, and half a phrase is allowed.
        halves = ["in its report" in summary.text, "late by" in summary.text]
        assert summary.text and not (all(halves) if "\n" in text else any(halves)), text


def test_a_word_that_steering_mangled_is_refused(scripted):
    text = "The bridge will open in January after the last tests. " + " ".join(
        f"Engineers measured span {number} and found it sound." for number in range(30)
    )

    def script(passage, decoding):
        return "The bridge will open in qzary after the last tests." if "January" in passage else passage

    pipeline, _ = scripted(script, "split", **{"constraints.ban": ["January"], "constraints.supported": False})
    summary = pipeline(text, words=100)
    assert "qzary" not in summary.text and any("qzary" in passage.output for passage in summary.passages)
