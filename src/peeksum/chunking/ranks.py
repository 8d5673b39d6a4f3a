"""Counting by byte-pair merges, with the ranks of a .tiktoken file: the readable twin of native/ranks.c."""

import heapq
import re
from base64 import b64decode
from collections.abc import Callable
from functools import lru_cache, partial

from peeksum.chunking import extension
from peeksum.chunking.peek2 import pieces

_LINE = re.compile(rb"([A-Za-z0-9+/]+={0,2}) ([0-9]{1,9})")
_CACHED_PIECES = 1 << 16
_LONGEST_CACHED = 64


def rank_counter(rank_file: bytes) -> Callable[[str], int]:
    """A function that counts tokens. Raises ValueError, with the reason, for a file that holds anything else."""
    if extension.native:
        return extension.native.RankCounter(rank_file).count
    fresh = partial(_count_piece, _parse(rank_file))
    cached = lru_cache(_CACHED_PIECES)(fresh)
    return lambda text: sum((cached if len(piece) <= _LONGEST_CACHED else fresh)(piece) for piece in pieces(text))


def _parse(rank_file: bytes) -> dict[bytes, int]:
    ranks = {}
    for number, line in enumerate(rank_file.split(b"\n"), 1):
        if line := line.removesuffix(b"\r"):
            match = _LINE.fullmatch(line)
            if not match or len(match[1]) % 4:
                raise ValueError(f"line {number} is not a base64 token and its rank")
            ranks[b64decode(match[1])] = int(match[2])
    for byte in range(256):
        if bytes([byte]) not in ranks:
            raise ValueError(f"the byte {byte} has no rank")
    return ranks


def _count_piece(ranks: dict[bytes, int], text: str) -> int:
    """Join the neighbours of lowest rank, leftmost first, until no two make a token."""
    piece = text.encode()
    if piece in ranks:
        return 1
    ends = {start: start + 1 for start in range(len(piece))}
    starts = {end: start for start, end in ends.items()}
    merges: list[tuple[int, int, int, int]] = []

    def offer(middle: int) -> None:
        if (
            middle in starts
            and middle in ends
            and (rank := ranks.get(piece[starts[middle] : ends[middle]])) is not None
        ):
            heapq.heappush(merges, (rank, starts[middle], middle, ends[middle]))

    for middle in range(1, len(piece)):
        offer(middle)
    while merges:
        _, start, middle, end = heapq.heappop(merges)
        if ends.get(start) == middle and ends.get(middle) == end:
            del starts[middle], ends[middle]
            ends[start], starts[end] = end, start
            offer(start)
            offer(end)
    return len(ends)
