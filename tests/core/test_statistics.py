import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pqrig.core import statistics
from pqrig.core.comparison import paired_ratio

counts = st.integers(1, 10**12)


def test_summary_of_known_samples():
    figures = statistics.summary([7, 1, 3, 5, 9, 11, 13, 1000])
    assert (figures["min"], figures["median"], figures["max"], figures["count"]) == (1, 8, 1000, 8)
    assert figures["mean"] == 131.1
    figures = statistics.summary([7, 1, 3, 5, 9, 11, 13, 1000] * 2)
    assert (figures["q1"], figures["q3"]) == (4.5, 11.5)
    assert (figures["stq1"], figures["stq2"], figures["stq3"]) == (4, 8, 12)


@pytest.mark.parametrize(("name", "least"), [("q1", 11), ("stq3", 11), ("p90", 29), ("p99", 299)])
def test_a_percentile_needs_samples_beyond_it(name, least):
    assert name in statistics.summary(range(least))
    assert name not in statistics.summary(range(least - 1))


def test_the_interval_of_symmetric_samples_is_students():
    figures = statistics.summary([1000, 1010, 1020, 1030, 1040])
    assert figures["stdev"] == 15.8
    assert (figures["mean_low"], figures["mean_high"]) == (1000.4, 1039.6)  # t(4) = 2.776


def test_stabilized_quartiles_cut_inside_samples():
    assert statistics.stabilized_quartiles([0, 60, 120]) == (10, 60, 110)


def test_one_sample_has_no_interval():
    assert "mean_low" not in statistics.summary([5])


@given(st.lists(counts, min_size=29, max_size=50))
def test_statistics_are_ordered(samples):
    f = statistics.summary(samples)
    assert f["min"] <= f["q1"] <= f["median"] <= f["q3"] <= f["p90"] <= f["max"]
    assert f["min"] <= f["stq1"] <= f["stq2"] <= f["stq3"] <= f["max"]


@given(
    st.lists(st.tuples(st.integers(1000, 9000), st.integers(1000, 9000)), min_size=3, max_size=20)
)
def test_swapping_sides_inverts_the_ratio(pairs):
    forward = paired_ratio("op", [[pair] for pair in pairs])
    backward = paired_ratio("op", [[pair[::-1]] for pair in pairs])
    assert forward.ratio * backward.ratio == pytest.approx(1, rel=1e-4)
    assert forward.low * backward.high == pytest.approx(1, rel=1e-2)


def test_equal_cycles_are_no_difference():
    ratio = paired_ratio("op", [[(n, n)] for n in (5, 900, 70)])
    assert (ratio.low, ratio.ratio, ratio.high, ratio.verdict) == (1, 1, 1, "no difference")


def test_a_slowdown_on_a_fifth_of_the_inputs_shows():
    group = [(100, 100)] * 4 + [(100, 200)]
    ratio = paired_ratio("op", [group] * 10)
    assert (ratio.ratio, ratio.verdict) == (1.2, "slower")
    assert ratio.exceeds(19)
    assert not ratio.exceeds(21)


def test_interval_covers_the_truth_despite_a_bias_in_each_process():
    rng = random.Random(1)

    def group():
        bias = rng.gauss(1, 0.02)
        costs = (1000 * (1 + int(rng.expovariate(0.2))) for _ in range(20))
        return [(cost, round(0.8 * cost * bias * rng.gauss(1, 0.01))) for cost in costs]

    ratios = [paired_ratio("op", [group() for _ in range(10)]) for _ in range(400)]
    assert 0.92 <= sum(r.low <= 0.8 <= r.high for r in ratios) / 400 <= 0.98
