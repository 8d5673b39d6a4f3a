import json

import pytest

from peeksum import Pipeline
from peeksum.errors import ConfigError
from peeksum.language import ENGLISH, detect, language_named
from peeksum.language.words import count_words
from peeksum.selection.salience.model import SHIPPED, SalienceModel

MARKED = {
    "de": "Am 12. Mai kamen ca. 3 Mio. Gäste, d. h. Touristen. |Er wurde 5. |Das freute Dr. Roth. |„Gut.“ |Alle gehen.",
    "fr": "Mme Roy a dit : « Il pleut. Rentrons. » |M. Blanc est resté dehors. |Pourquoi ? |Il attendait le train.",
    "es": "La Sra. Ruiz vive en EE. UU. desde hace años. |¿Por qué se fue? |Nadie lo sabe en la ciudad.",
    "ru": "Мост в г. Туле стоит 5 млн. руб. и уже построен. |Его открыл проф. И. Петров. |Жители довольны.",
    "zh": "市议会决定更换旧桥。|工程将于四月开始！|商人担心顾客减少。",
    "hi": "प्रो. शर्मा ने कहा कि पुल पुराना है। |काम अगले महीने शुरू होगा।",
    "ar": "قرر المجلس استبدال الجسر القديم في المدينة. |متى يبدأ العمل؟ |سيبدأ العمل في الربيع.",
    "fi": "Silta avataan 3. kesäkuuta kaupungin keskustassa. |Työt alkavat huomenna aamulla.",
}


@pytest.mark.parametrize("code", MARKED)
def test_a_language_is_detected_and_split_by_its_own_rules(code):
    text = MARKED[code].replace("|", "")
    language = detect(text)
    assert language.code == code
    found = [text[start:end] for start, end in language.sentence_spans(text)]
    assert found == [sentence.strip() for sentence in MARKED[code].split("|")]
    assert any(map(language.is_statement, found))


@pytest.mark.parametrize(
    ("code", "one", "other"),
    [
        ("de", "die Brücken", "einer Brücke"),
        ("fr", "les travaux terminés", "des travaux terminées"),
        ("es", "los puentes", "un puente"),
        ("ru", "о мостах", "и мосты"),
        ("zh", "桥的", "桥"),
        ("hi", "पुलों का", "पुलों"),
    ],
)
def test_stems_and_stop_words_follow_the_language(code, one, other):
    language = language_named(code)
    assert language.content_stems(one) == language.content_stems(other) != frozenset()


def test_scripts_without_spaces_have_words():
    assert count_words("市议会决定更换旧桥") == 5
    assert count_words("สภาเมืองตัดสินใจเปลี่ยนสะพานเก่า") == 7


@pytest.mark.parametrize("name", ["DE", "de-AT", "de_DE", " German", "Deutsch"])
def test_a_language_has_several_names(name):
    assert Pipeline.from_config("extract", {"language": name})("Short text.").to_dict()["language"] == "de"


def test_an_unknown_language_is_refused():
    with pytest.raises(ConfigError, match=r"`language`.*Elvish.*code"):
        Pipeline.from_config("extract", {"language": "Elvish"})


def test_any_text_can_be_judged(awkward):
    assert detect("Q3 EBITDA") is ENGLISH
    for text in awkward(200, 3):
        for language in (detect(text), language_named("ru")):
            assert "".join("".join(text[a:b] for a, b in language.sentence_spans(text)).split()) == "".join(
                text.split()
            )


def test_a_salience_model_of_format_1_keeps_its_stems(tmp_path):
    (tmp_path / "old.json").write_text(json.dumps(json.loads(SHIPPED.read_text()) | {"format": 1}))
    german = language_named("de")
    assert SalienceModel.load(tmp_path / "old.json").stemming(german) is ENGLISH
    assert SalienceModel.load().stemming(german) is german


@pytest.mark.parametrize("mark", ["[1]", "[12][13]", "[a]", "[note 4]", "[citation needed]", "[5]:23", "²", "7"])
def test_a_sentence_with_a_note_mark_can_be_chosen(mark):
    assert ENGLISH.without_citations(f"The council voted to replace the bridge.{mark}").endswith("the bridge.")


def test_an_index_is_no_note_mark():
    assert ENGLISH.without_citations("It returns items[1] in 3 m².") == "It returns items[1] in 3 m²."


def test_every_real_extract_is_detected(shared):
    for line in (shared / "data" / "answers.jsonl").read_text().splitlines():
        row = json.loads(line)
        assert detect(row["document"]).code == row["language"], row["id"]
