import numpy as np
import pytest

from peeksum.evaluate.statistics import FEWEST_TO_TELL_APART, SIGNIFICANCE, interval, paired_p_value, pareto_front


def test_the_interval_of_a_large_sample_is_the_normal_one():
    values = np.random.default_rng(0).normal(40, 8, 400)
    margin = 1.96 * values.std() / 20
    assert interval([values], 0) == pytest.approx((values.mean() - margin, values.mean() + margin), abs=0.05)
    assert interval([values], 0) == interval([values], 0)


def test_the_gap_between_data_sets_does_not_widen_the_pooled_interval():
    hard, easy = [10.0, 11.0, 12.0], [50.0, 51.0, 52.0]
    low, high = interval([hard, easy], 0)
    assert 30 <= low < 31 < high <= 32
    assert interval([hard + easy], 0)[0] < 20


def test_one_document_or_no_difference_is_no_evidence():
    assert interval([[3.0]], 0) == (3.0, 3.0)
    assert paired_p_value([3.0], 0) == paired_p_value([0.0] * 9, 0) == paired_p_value([1.0, -1.0] * 4, 0) == 1


def test_winning_everywhere_is_significant_only_from_six_documents():
    wins = [float(gain) for gain in range(1, FEWEST_TO_TELL_APART + 1)]
    assert paired_p_value(wins, 0) == pytest.approx(2 / 64)
    assert paired_p_value(wins[1:], 0) > SIGNIFICANCE


def test_the_front_drops_only_what_is_beaten_on_both_counts():
    assert pareto_front([(1, 30), (1, 30), (1, 29), (2, 30), (3, 40)]) == [True, True, False, False, True]
