"""What is kept of a document in order to choose among thousands: hashes of its words, and none of its text."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from peeksum.language import Language, language_named
from peeksum.reading.document import Document
from peeksum.selection.prose import language_of

VERSION = 1  # of a stored sketch, and of the reading behind it
_SIGNATURE = 256
Hashes = NDArray[np.int32]


@dataclass(frozen=True)
class Sketch:
    language: Language
    has_pages: bool
    words: int
    stems: Hashes  # ascending
    counts: Hashes  # of each stem
    signature: Hashes  # the lowest hashes of its runs of three words, ascending: a fair sample, the same in any copy

    @classmethod
    def of(cls, document: Document, language_setting: str) -> "Sketch":
        language = language_of(document, language_setting)
        kept = (block for block in document.blocks if block.kind != "aside")
        words = language.words(" ".join(document.wording[block.start : block.end] for block in kept).lower())
        spellings = list(dict.fromkeys(words))
        stems = language.stem_words(spellings)
        hash_of = dict(zip(spellings, hashes(stems).tolist(), strict=True))
        run = np.array([hash_of[word] for word in words], dtype=np.uint64)
        triples = (
            run[:-2] * 1_000_003**2 + run[1:-1] * 1_000_003 + run[2:] if len(run) > 2 else run
        ) * 0x9E3779B97F4A7C15
        counts: Counter[int] = Counter(run.tolist())
        content = np.array(sorted(counts.keys() - set(hashes(language.stop_stems).tolist())), dtype=np.int32)
        uses = np.array([counts[stem] for stem in content.tolist()], dtype=np.int32)
        return cls(
            language,
            bool(document.pages),
            len(words),
            content,
            uses,
            np.unique(triples >> 33)[:_SIGNATURE].astype(np.int32),
        )

    def packed(self) -> list[int]:
        code = self.language.code.encode()
        head = [self.has_pages, self.words, len(self.stems), len(code), *code]
        return [*head, *np.concatenate([self.stems, self.counts, self.signature]).tolist()]

    @classmethod
    def unpacked(cls, numbers: Sequence[int]) -> "Sketch":
        has_pages, words, stems, letters = numbers[:4]
        arrays = np.split(np.array(numbers[4 + letters :], dtype=np.int32), [stems, 2 * stems])
        return cls(language_named(bytes(numbers[4 : 4 + letters]).decode()), bool(has_pages), words, *arrays)


def hashes(stems: Iterable[str]) -> Hashes:
    return np.array([zlib.crc32(stem.encode(errors="replace")) >> 1 for stem in stems], dtype=np.int32)
