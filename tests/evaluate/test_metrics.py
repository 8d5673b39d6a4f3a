import pytest
from rouge_score.rouge_scorer import RougeScorer

from peeksum.evaluate import metrics
from peeksum.evaluate.data import Item
from peeksum.evaluate.scoring import scored
from peeksum.reading import from_text
from peeksum.results.summary import Summary, SummarySentence


def test_english_with_symbols_scores_as_in_rouge_score():
    sentences = ["The naïve β-cells weren't running (p<0.05).", "İt cost $1,200\u00a0in Zürich."]
    references = ["It costs 1,200 dollars.\nNaive β cells ran.", "The cells were not running in Zürich."]
    theirs = RougeScorer(metrics.ROUGE, use_stemmer=True).score_multi(references, "\n".join(sentences))
    expected = {kind: 100 * score.fmeasure for kind, score in theirs.items()}
    assert metrics.rouge(" ".join(sentences), sentences, references) == pytest.approx(expected)
    assert metrics.rouge1(" ".join(sentences), references) == pytest.approx(expected["rouge1"])


def test_lsum_forgives_the_order_of_sentences_and_l_does_not():
    reference = metrics.sentence_per_line("Dr. Lee fed the cats.\u00a0Rain fell all day.")
    assert reference == "Dr. Lee fed the cats.\nRain fell all day."
    swapped = reference.split("\n")[::-1]
    scores = metrics.rouge(" ".join(swapped), swapped, [reference])
    assert (scores["rougeLsum"], scores["rougeL"]) == pytest.approx((100, 100 * 5 / 9))


@pytest.mark.parametrize(
    ("summary", "reference"), [("Мост закрыт", "мост открыт"), ("今天下雨", "今天晴朗"), ("पुल बंद", "पुल खुला")]
)
def test_other_scripts_are_scored_rather_than_dropped(summary, reference):
    assert metrics.tokenizer_for([reference]) == "unicode"
    assert metrics.rouge1(summary, [reference]) == pytest.approx(50)


def test_wording_is_measured_against_the_document_and_the_bans():
    item = Item(from_text("The bridge closed on the day. Cars waited."), ("The bridge closed.",))
    origins = {"The bridge closed on the day.": "extracted", "The bridge closed 17 times.": "generated"}
    sentences = [SummarySentence(text, 0, 29, None, None, origin) for text, origin in origins.items()]
    summary = Summary("a", " ".join(origins), sentences, "m", "e", {}, {"total": 1.0}, {}, [])
    expected = {
        "words": 11,
        "generated_share": 5 / 11,
        "novel_unigrams": 2 / 11,
        "novel_bigrams": 3 / 10,
        "repeated_trigrams": 1 / 9,
        "unsupported": 1,
        "ban_violations": 1,
    }
    scores = scored(summary, item, ["TIMES", "tunnel"], None)["scores"]
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
