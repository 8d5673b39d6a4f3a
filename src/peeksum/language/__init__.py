"""What peeksum knows about a language: sentences, words, stems, stop words, and what a sentence needs to be clear."""

from peeksum.language.english import ENGLISH
from peeksum.language.language import Language
from peeksum.language.table import detect, language_named

__all__ = ["ENGLISH", "Language", "detect", "language_named"]
