import json

import pytest

from peeksum import InputError, check
from peeksum.language import ENGLISH
from peeksum.summarize.checks.words import SourceWords

SOURCE = (
    "The council approved the new bridge on Monday. It will cost 12 million euros and open in 2031. "
    "Two members voted against the plan, because the old ferry will close. The weather was fine."
)
FILLER = " ".join(f"Engineers measured span {number} and found it sound." for number in range(40))


@pytest.fixture(scope="module")
def nli(hub_model):
    hub_model("cross-encoder/nli-deberta-v3-small")


@pytest.mark.parametrize(
    ("source", "written", "reason"),
    [
        ("All routes stay open this winter except the coast road.", "All routes stay open this winter.", "exception"),
        (
            "A steady rise in the fund due to more traffic supported new roads.",
            "A steady rise in the fund due to more traffic.",
            "its verb",
        ),
        (
            "Only 3% of ships now pass the guards, who are stopping most of the tankers.",
            "The guards are stopping most of the tankers.",
            "the figure",
        ),
        (
            "He said that the plant will close, and that is simply untrue.",
            "He said that the plant will close.",
            "denial",
        ),
        ("The plant will close in June if the loan is refused.", "The plant will close in June.", "condition"),
        ("The new drug may reduce the risk of stroke.", "The new drug reduce the risk of stroke.", "hedge"),
        ("The union claims that the firm hid its losses.", "The firm hid its losses.", "who says"),
        ("In the retail segment, sales rose by 14% last year.", "Sales rose by 14% last year.", "scope"),
        ("The fine could reach up to 5 million euros.", "The fine could reach 5 million euros.", "limit"),
        ("The Gulf exports aluminium to Japan every year.", "The Gulf imports aluminium to Japan every year.", "for"),
        (
            "The mayor opened the new school. The flood destroyed the old library.",
            "The mayor opened the old library.",
            "spliced",
        ),
    ],
)
def test_a_copy_that_changes_the_meaning_gives_way(scripted, source, written, reason):
    def script(passage, _):
        return written if source in passage else passage

    settings = {"model.profile": "copies", "passages.tokens": 200}
    summary = scripted(script, "split", **settings)[0](f"{source} {FILLER}", words=60)
    [rejected] = [line for passage in summary.passages for line in passage.rejected if written in line]
    assert reason in rejected and written not in [one.text for one in summary.sentences]


def test_a_harmless_shortening_stands(scripted):
    source = "The harbour, which dates from the Middle Ages, has silted up badly."
    script = lambda passage, _: "The harbour has silted up badly." if source in passage else passage  # noqa: E731
    summary = scripted(script, "split", **{"model.profile": "copies"})[0](f"{source} {FILLER}", words=60)
    assert "harbour" in summary.passages[0].output and not summary.passages[0].rejected


@pytest.mark.parametrize(
    ("source", "sentence", "missing"),
    [
        ("Three ships sank.", "One ship sank.", ["One ship"]),
        ("A ship sank.", "One ship sank.", []),
        ("Some ships sank.", "Half of the ships sank.", ["Half"]),
        ("In all, 50% of the ships sank.", "Half of the ships sank.", []),
        ("Five ships sank.", "A dozen ships sank.", ["dozen"]),
        ("It cost 235, 000 euros.", "It cost 235,000 euros.", []),
    ],
)
def test_amounts_in_words_are_checked(source, sentence, missing):
    assert SourceWords(source, ENGLISH).unsupported(sentence) == missing


def test_check_gives_a_verdict_and_evidence_for_each_sentence(nli):
    summary = (
        "The council approved a bridge that will open in 2031. The council rejected the bridge. It costs 15 million."
    )
    good, reversed_, wrong = check(summary, SOURCE)
    assert good.supported and good.support > 0.5 and good.reason is None and len(good.evidence) == 2
    assert "approved" in SOURCE[reversed_.start : reversed_.end] and not reversed_.supported
    assert "15 million" in wrong.reason and wrong.support < 0.5


def test_evidence_may_lie_in_any_source():
    [sentence] = check("The old ferry will close.", ["Nothing of note happened here.", SOURCE], entailment="none")
    assert sentence.document == "text 2" and sentence.supported


def test_another_language_is_checked_by_its_words_and_says_so(caplog):
    source = "Der Rat hat die neue Brücke am Montag beschlossen, und sie wird zwölf Millionen Euro kosten. " * 3
    [sentence] = check("Der Rat hat die neue Brücke am Montag beschlossen.", source)
    assert sentence.supported and "knows only English" in caplog.text


def test_nothing_to_check_is_an_error():
    with pytest.raises(InputError):
        check("...", SOURCE, entailment="none")


def test_a_model_that_rewrites_is_checked_by_entailment(scripted, nli):
    def script(passage, _):
        return "The council has rejected the new bridge." if "council" in passage else passage

    settings = {"constraints.entailment": "cross-encoder/nli-deberta-v3-small"}
    summary = scripted(script, "truncate", **settings)[0](f"{SOURCE} {FILLER}", words=40)
    assert "rejected" not in summary.text and "does not follow" in summary.passages[0].rejected[0]


def test_the_command_exits_by_the_verdict(cli, tmp_path):
    (tmp_path / "source.txt").write_text(SOURCE)
    arguments = ("check", "-", tmp_path / "source.txt", "--entailment", "none", "--json")
    assert cli(*arguments, stdin=b"The council approved the new bridge on Monday.").returncode == 0
    done = cli(*arguments, stdin=b"The council approved 7 bridges.")
    assert done.returncode == 1 and json.loads(done.stdout)["reason"] == "not in the source (7)"
    assert cli("check", "-", tmp_path / "missing.txt", stdin=b"Anything at all.").returncode == 2


def test_judged_sentences_are_told_apart(nli, shared):
    rows = [json.loads(line) for line in (shared / "data" / "claims.jsonl").read_text().splitlines()][::8]
    scores = {True: [], False: []}
    for row in rows:
        for claim in row["claims"]:
            scores[claim["supported"]].append(min(one.support for one in check(claim["text"], row["document"])))
    pairs = [good > bad for good in scores[True] for bad in scores[False]]
    assert sum(pairs) / len(pairs) > 0.75
