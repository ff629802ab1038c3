"""Means and their intervals, against samplers whose long-run mean is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pqrig.core.comparison import guided_ratio, independent_ratio, median_ratio, paired_ratio
from pqrig.core.estimate import Estimate, Guide, LongRun, plain_mean, t_quantile
from scipy import stats

TRIALS = 1500


def work_of(attempts):
    return np.stack([500 + 900 * attempts, 3 + 8 * attempts], axis=1).tolist()


def cycles_of(rng, attempts, noise=0.0):
    """Each attempt ends at a stage that the count of work does not show."""
    return 2e5 + 1e5 * (attempts + noise * np.sqrt(attempts) * rng.normal(size=len(attempts)))


def coverage(estimates, truth):
    return sum(each.low <= truth <= each.high for each in estimates) / len(estimates)


@pytest.mark.parametrize("acceptance", [0.15, 0.25, 0.5])
@pytest.mark.parametrize("count", [10, 100])
def test_a_plain_interval_covers_a_rejection_samplers_mean(acceptance, count):
    rng = np.random.default_rng(1)
    draws = (cycles_of(rng, rng.geometric(acceptance, count)) for _ in range(TRIALS))
    assert 0.93 <= coverage(list(map(plain_mean, draws)), 2e5 + 1e5 / acceptance) <= 0.97


@pytest.mark.parametrize(("acceptance", "noise"), [(0.2, 0), (0.2, 0.1), (0.5, 0.02), (0.9, 0)])
def test_a_guided_interval_is_narrow_and_covers_it_too(acceptance, noise):
    rng, estimates = np.random.default_rng(2), []
    for _ in range(TRIALS // 2):
        attempts = rng.geometric(acceptance, 1000)
        work = work_of(attempts)
        estimates.append(Guide(LongRun.of(work), work).mean(cycles_of(rng, attempts[:12], noise)))
    assert 0.93 <= coverage(estimates, 2e5 + 1e5 / acceptance) <= 0.975
    assert np.median([each.margin for each in estimates]) < 0.05


def test_a_restart_that_no_sample_took_is_not_forgotten():
    work = work_of(np.array([1] * 950 + [2] * 50))
    estimate = Guide(LongRun.of(work), work).mean([300_000] * 12)
    assert estimate.low <= 305_000 <= estimate.high and estimate.p99 is None


def test_the_tail_follows_from_the_long_run():
    rng = np.random.default_rng(3)
    attempts = rng.geometric(0.2, 20_000)
    work = work_of(attempts)
    estimate = Guide(LongRun.of(work), work).mean(cycles_of(rng, attempts[:12]))
    assert estimate.p99 == pytest.approx(2e5 + 21e5, rel=0.05)
    assert estimate.effective_count == pytest.approx(20_000, rel=0.01)


def test_code_with_other_rejections_is_not_guided():
    rng = np.random.default_rng(4)
    attempts = rng.geometric(0.2, 1000)
    guide = Guide(LongRun.of(work_of(attempts)), work_of(attempts))
    assert guide.explains(cycles_of(rng, attempts[:12], 0.1))
    others = (cycles_of(rng, rng.geometric(0.2, 12)) for _ in range(200))
    assert sum(map(guide.explains, others)) <= 2


def test_a_constant_added_to_a_rejection_sampler_is_found_exactly():
    rng = np.random.default_rng(5)
    attempts = rng.geometric(0.2, 20_000)
    guide = Guide(LongRun.of(work_of(attempts)), work_of(attempts))
    ratio = guided_ratio(
        "sign", [(c, c + 2100) for c in cycles_of(rng, attempts[:12])], guide, guide
    )
    assert (ratio.difference_low, ratio.difference, ratio.difference_high) == (2100,) * 3
    assert 1.0029 < ratio.low < 1.003 < ratio.high < 1.0031


@pytest.mark.parametrize(
    ("costs", "verdict"), [((995, 1005), "no difference"), ((700, 1300), "undecided")]
)
def test_only_a_narrow_interval_shows_no_difference(costs, verdict):
    assert paired_ratio("op", [[(1000, cost)] for cost in costs * 3]).verdict == verdict


def test_means_on_other_inputs_have_both_margins():
    ratio = independent_ratio("op", Estimate(100, 97, 103), Estimate(200, 192, 208), 12)
    assert (ratio.ratio, ratio.difference) == (2, 100) and 0.05 < ratio.margin < 0.052


def test_medians_are_paired_too():
    assert median_ratio([(n, 2 * n) for n in (5, 900, 70, 31)]) == (2, 0)


@given(st.lists(st.integers(0, 10**12), min_size=2, max_size=40))
def test_an_interval_holds_its_mean(samples):
    estimate = plain_mean(samples)
    assert estimate.low <= estimate.mean <= estimate.high


@pytest.mark.parametrize("degrees", [*range(1, 13), 99, 300, 20_001])
def test_the_t_quantile_is_scipys(degrees):
    assert t_quantile(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-9)
