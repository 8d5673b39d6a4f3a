"""The languages, by name or as detected in a text."""

from functools import cache

import pycld2
import regex
import Stemmer
import stop_words

from peeksum.errors import ConfigError
from peeksum.language.abbreviations import abbreviations_of
from peeksum.language.english import ENGLISH
from peeksum.language.language import Language

# The detector's older codes and near twins, and codes that people type.
_SAME = {"iw": "he", "jw": "jv", "sco": "en", "nb": "no", "nn": "no"}
_NAMES = {_SAME.get(code, code): name.title().replace("_", " ") for name, code in reversed(pycld2.LANGUAGES)}
_NAMES |= {"en": "English", "no": "Norwegian"}
_CODES = {name.lower(): code for code, name in _NAMES.items()}
_CODES |= {"deutsch": "de", "français": "fr", "español": "es", "русский": "ru", "中文": "zh"}
_PRONOUNS = {
    "de": r"(?:Er|Sie|Ihre?[mnrs]?|Seine?[mnrs]?|Dies(?:e[mnrs]?)?|Da(?:bei|durch|für|mit|nach|her|von|zu)|Deshalb)\b",
    "fr": r"(?:Ils|Elles?|Il(?! (?:y a|faut|est|existe|s['’]agit))|Cela|Ceci|Ces|Cette|Ce(?:lui|lle|ux|lles)-ci)\b",
    "es": r"(?:Él|Ell[ao]s?|Est[aeo]s?|Es[aeo]s?|Dich[ao]s?|Sus?)\b",
    "ru": r"(?:Он[аио]?|Его|Е[её]|Их|Эт(?:[аио]|от)|Так(?:ие|ая|ой|ое))\b",
    "zh": r"[他她它这這该該此]|其(?![他实實])",
}
_ASKING = {
    "de": "welche welcher welches welchem welchen wann warum wieviel viele wer wen wem wessen wofür womit worauf",
    "fr": "quel quelle quels quelles combien quand pourquoi comment résumez résume",
    "es": "qué cuál cuáles quién quiénes cuándo dónde cómo cuánto cuánta cuántos cuántas resume",
    "ru": "какой какая какое какие каком какого каких каков какова сколько почему когда кто кем чем",
    "zh": "什么 麼 哪 谁 誰 吗 嗎 呢 何 怎 多少 几",
}
_SAMPLES, _SAMPLE_LENGTH = 12, 500


def language_named(name: str) -> Language:
    """The language with a code such as `de` or `de-AT`, or a name such as `German`."""
    typed = name.strip().lower()
    code = _CODES.get(typed) or regex.split("[-_]", typed)[0]
    if (code := _SAME.get(code, code)) not in _NAMES or code == "un":
        raise ConfigError(f"{name!r} is not a known language. Give a code such as en, de or zh")
    return _language(code)


def detect(text: str) -> Language:
    """The main language of `text`, judged from all over it. A text that is too short to tell counts as English."""
    step = max(_SAMPLE_LENGTH, len(text) // _SAMPLES)
    sample = "".join(text[start : start + _SAMPLE_LENGTH] for start in range(0, len(text), step))
    letters = regex.sub(r"[^\p{L}\p{M}']+", " ", sample)
    is_foreign = len(regex.findall(r"[\p{L}--\p{Latin}]", letters, flags=regex.V1)) > len(letters) / 2
    reliable, _, guesses = pycld2.detect(letters, isPlainText=True, bestEffort=is_foreign)
    # The detector doubts plain text that has a few foreign names. Unless the text is short, its guess beats English.
    reliable = reliable or is_foreign or (len(letters) > _SAMPLE_LENGTH and guesses[0][2] >= 50)
    code = guesses[0][1].partition("-")[0]
    code = _SAME.get(code, code)
    return _language(code) if reliable and code in _NAMES and code != "un" else ENGLISH


@cache
def _language(code: str) -> Language:
    if code == "en":
        return ENGLISH
    name = _NAMES[code]
    stemmer = name.lower() if name.lower() in Stemmer.algorithms() else None
    # Japanese is read a character at a time, so the letters of its listed words would all count as stop words.
    listed = [] if code == "ja" else stop_words.safe_get_stop_words({"no": "nb"}.get(code, code))
    words = " ".join(word for word in listed if " " not in word)
    asking = _ASKING.get(code, "")
    return Language(code, name, stemmer, words, abbreviations_of(code, words), _PRONOUNS.get(code, ""), asking, asking)
