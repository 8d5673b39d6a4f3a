import json
import random
import re
from statistics import fmean

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from peeksum import Pipeline, read
from peeksum.errors import ConfigError
from peeksum.evaluate.crossvalidation import cross_validate, read_examples, scores
from peeksum.language import ENGLISH
from peeksum.selection.passages import Sizes, stitch
from peeksum.selection.prose import read_sentences
from peeksum.selection.salience.fitting import export
from peeksum.selection.salience.model import SHIPPED, SalienceModel

METHODS = ["salience", "lexrank", "centroid", "lead"]
NOUNS = "apple bridge canal dune engine forest garden harbour island jetty kiln lake meadow nest orchard pond quarry"


def test_numpy_evaluates_the_trees_as_scikit_learn_does():
    rows = np.random.default_rng(0).integers(0, 9, (3000, 5)).astype(np.float32)
    labels = (rows[:, 0] * rows[:, 1] + rows[:, 4]) % 3 == 0
    classifier = HistGradientBoostingClassifier(max_iter=20, max_leaf_nodes=16).fit(rows, labels)
    np.testing.assert_allclose(export(classifier).probabilities(rows), classifier.predict_proba(rows)[:, 1], atol=1e-3)


def test_the_shipped_model_is_small_holds_no_text_and_survives_a_round_trip(tmp_path):
    SalienceModel.load().save(tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_bytes() == SHIPPED.read_bytes()
    assert SHIPPED.stat().st_size < 500_000

    def strings(value):
        if isinstance(value, dict | list):
            return [text for inner in (value.values() if isinstance(value, dict) else value) for text in strings(inner)]
        return [value] if isinstance(value, str) else []

    stored = json.loads(SHIPPED.read_text())
    assert [text for text in strings(stored) if not re.fullmatch("[0-9a-f]{12}", text)] == ["peeksum-salience"]
    assert list(stored["background"]) == ["documents", "hash_steps", "seen", "kept"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{}", "not a salience model"),
        ("nonsense", "not a salience"),
        ('{"kind": "peeksum-salience", "format": 9}', "newer"),
    ],
)
def test_a_wrong_salience_file_is_refused_by_name(tmp_path, content, message):
    (tmp_path / "model.json").write_text(content)
    with pytest.raises(ConfigError, match=rf"model.json: .*{message}"):
        Pipeline.from_config("extract", {"select.salience": tmp_path / "model.json"})


@pytest.mark.parametrize("method", METHODS)
def test_a_query_steers_every_selector(report, method):
    aside = "\n\nThe volcano observatory recorded tremors under the northern crater during the night.\n\n"
    text = report.text[:8000] + aside + report.text[8000:]
    pipeline = Pipeline.from_config("extract", {"select.method": method, "words": 70})
    assert "volcano" not in pipeline(text).text
    assert "volcano" in pipeline(text, query="What happened at the volcano's crater?").text
    assert "No answer to the query" in pipeline(text, query="xylophone").warnings[0]


def test_a_users_function_selects(report):
    def last_is_best(sentences, query):
        return range(len(sentences))

    summary = Pipeline.from_config("extract", {"select.method": last_is_best})(report, words=80)
    assert min(sentence.start for sentence in summary.sentences) > 0.8 * len(report.text)
    with pytest.raises(ConfigError, match="finite number for each"):
        Pipeline.from_config("extract", {"select.method": lambda sentences, query: [1]})(report)


@pytest.mark.parametrize("opening", ["This", "They said that the", "Such a", "Its"])
def test_no_sentence_comes_without_the_one_that_it_refers_to(opening):
    context, dependent = (
        "The trustees signed a lease for the mill.",
        f"{opening} lease costs nine million pounds a year.",
    )
    filler = [f"Visitors can walk to the {noun} in {n} minutes." for n, noun in enumerate(NOUNS.split(), 2)]
    pipeline = Pipeline.from_config("extract", {"select.method": lambda texts, _: ["million" in one for one in texts]})
    text = " ".join([*filler[:8], context, dependent, *filler[8:]])
    assert pipeline(text, words=20).text == f"{context} {dependent}"
    assert "million" not in pipeline(text, words=10).text


def test_passages_keep_their_order_and_their_topic(report):
    class Words:
        count = staticmethod(lambda text: len(text.split()))
        __call__ = count

    sentences = read_sentences(report, ENGLISH)
    chosen = list(range(0, len(sentences), 2))
    passages = stitch(sentences, chosen, set(), Words(), Sizes(least=0, target=60, most=120))
    assert [index for passage in passages for index in passage.sources] == chosen
    assert all(len({sentences[index].section for index in passage.sources}) == 1 for passage in passages)


def test_fit_learns_what_these_summaries_keep(cli, tmp_path):
    """Here a summary is always the sentence near the middle that begins with "Verdict"."""
    chance = random.Random(0)

    def sentence(opening):
        return f"{opening} {' '.join(chance.choice(NOUNS.split()) + str(chance.randrange(99)) for _ in range(9))}."

    with (tmp_path / "pairs.jsonl").open("w") as file:
        for _ in range(25):
            lines = [sentence("Verdict" if line == 13 else "Note") for line in range(30)]
            print(json.dumps({"document": " ".join(lines), "summary": lines[13]}), file=file)
    done = cli("fit", tmp_path / "pairs.jsonl", "-o", tmp_path / "ours.json")
    assert done.returncode == 0, done.stderr
    own, shipped = (float(word) for word in done.stdout.split() if word.replace(".", "").isdigit())
    assert own > shipped + 30
    unseen = " ".join(sentence("Verdict" if line == 13 else "Note") for line in range(30))
    assert (
        Pipeline.from_config("extract", {"select.salience": tmp_path / "ours.json"})(unseen, 10).text[:7] == "Verdict"
    )
    assert cli("fit", tmp_path / "pairs.jsonl", "-o", tmp_path / "pairs.jsonl").returncode == 2


def test_cross_validated_salience_beats_lexrank_on_papers(shared):
    papers = read_examples(shared / "data" / "plos.jsonl", 230)[:15]
    lexrank = Pipeline.from_config("extract", {"select.method": "lexrank"})
    assert fmean(cross_validate(papers)) > fmean(scores(lexrank, papers)) + 1
    assert SalienceModel.load().was_fitted_on(papers[0].document.text.replace("\n", " "))


def test_what_changed_comes_before_how_things_were(shared):
    summary = Pipeline.from_config("extract")(read(shared / "documents" / "crs-report.pdf"))
    assert "only a handful of ships" in summary.text
