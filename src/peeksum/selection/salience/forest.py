"""Boosted decision trees, stored as JSON and evaluated by numpy."""

from collections import defaultdict
from typing import Any

import numpy as np

from peeksum.selection.salience.features import Matrix
from peeksum.selection.terms import Floats

MOST_LEAVES = 16
_ALL = 2**MOST_LEAVES - 1
_ROWS_AT_ONCE = 2048


class Forest:
    """A tree is a leaf's value, or `[feature, threshold, tree if at most the threshold, tree otherwise]`.

    Trees are not walked. A tree's leaves are the bits of an integer, and a test that goes right clears those on
    its left; the lowest bit that survives is the leaf reached. So one look-up per feature serves all trees.
    """

    def __init__(self, bias: float, trees: list[Any]) -> None:
        self.bias, self.trees = float(bias), trees
        self._values = np.zeros((len(trees), MOST_LEAVES), dtype=np.float32)
        self._tests: dict[int, list[tuple[float, int, int]]] = defaultdict(list)
        for index, tree in enumerate(trees):
            self._index(tree, index, 0)
        self._tables = []
        for feature, tests in self._tests.items():
            tests.sort()
            masks = np.full((len(tests) + 1, len(trees)), _ALL, dtype=np.uint16)
            for row, (_, index, mask) in enumerate(tests, 1):
                masks[row, index] = mask
            self._tables.append((feature, np.array([test[0] for test in tests]), np.bitwise_and.accumulate(masks)))

    @property
    def features(self) -> int:
        """How many columns the trees need."""
        return max(self._tests, default=-1) + 1

    def probabilities(self, rows: Matrix) -> Floats:
        """The predicted probability for each row."""
        logits = np.full(len(rows), self.bias)
        offsets = np.arange(len(self.trees), dtype=np.int32) * MOST_LEAVES
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            block = rows[first : first + _ROWS_AT_ONCE]
            alive = np.full((len(block), len(self.trees)), _ALL, dtype=np.uint16)
            for feature, thresholds, masks in self._tables:
                alive &= masks.take(np.searchsorted(thresholds, block[:, feature]), axis=0)
            leaves = np.bitwise_count(~alive & (alive - 1))
            logits[first : first + len(block)] += self._values.take(leaves + offsets).sum(axis=1)
        return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))

    def _index(self, node: Any, tree: int, first: int) -> int:
        """Number the leaves under `node` from `first`, and return the next free number."""
        if not isinstance(node, list):
            self._values[tree, first] = float(node)
            return first + 1
        feature, threshold, left, right = node
        middle = self._index(left, tree, first)
        self._tests[int(feature)].append((float(threshold), tree, _ALL ^ (2**middle - 2**first)))
        return self._index(right, tree, middle)
