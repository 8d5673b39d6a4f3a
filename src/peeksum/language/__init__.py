"""What peeksum knows about a language: sentences, words, stems and stop words."""
