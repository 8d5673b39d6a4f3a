"""Intervals, paired tests and the Pareto front."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

RESAMPLES = 5_000
SIGNIFICANCE = 0.05
# Flipping the signs of five differences gives a two-sided p of 2/32 at the least.
FEWEST_TO_TELL_APART = 6
# With fewer documents than this, not even one is expected beyond the percentile (or two beyond the median).
FEWEST_FOR_PERCENTILE = {50: 5, 95: 20, 99: 100}
_BATCH = 500


def interval(groups: Sequence[Sequence[float]], seed: int) -> tuple[float, float]:
    """The 95% percentile-bootstrap interval of the mean of all values.

    Each group is resampled by itself: how many documents each data set gives is chosen, and not left to chance.
    """
    values = [value for group in groups for value in group]
    if len(set(values)) == 1:
        return values[0], values[0]

    def mean(*resampled: np.ndarray, axis: int) -> Any:
        return sum(group.sum(axis) for group in resampled) / len(values)

    samples = groups if min(map(len, groups)) > 1 else [values]  # a group of one would never vary
    low, high = stats.bootstrap(
        samples, mean, n_resamples=RESAMPLES, batch=_BATCH, method="percentile", rng=seed
    ).confidence_interval
    return float(low), float(high)


def paired_p_value(differences: Sequence[float], seed: int) -> float:
    """Two-sided: how often flipping the signs at random gives a mean as far from zero."""
    if len(differences) < 2 or not any(differences):
        return 1.0
    test = stats.permutation_test(
        (differences,), np.mean, permutation_type="samples", n_resamples=RESAMPLES, batch=_BATCH, rng=seed
    )
    return float(test.pvalue)


def pareto_front(points: Sequence[tuple[float, float]]) -> list[bool]:
    """For each (seconds, score), whether no other point is at least as good in both and better in one."""
    return [
        not any(other != point and other[0] <= point[0] and other[1] >= point[1] for other in points)
        for point in points
    ]
