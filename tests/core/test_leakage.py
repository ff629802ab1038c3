import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pqrig.core import leakage
from pqrig.core.leakage import Timings
from pqrig.core.secrecy import SecretLayout
from pqrig.runner.jobs.dudect_classes import shared_spans
from scipy import stats


def signer(seed, leak=0, count=6000):
    """Rejection sampling on a drifting host, with interruptions."""
    rng = np.random.default_rng(seed)
    attempts, in_class = rng.geometric(0.23, count), rng.random(count) < 0.5
    drift = 1.5 + 0.5 * np.sin(np.arange(count) / 900)
    noise = rng.normal(0, 1500, count) + (rng.random(count) < 0.02) * 1e6
    cycles = (50_000 + 100_000 * attempts + leak * in_class) * drift + noise
    return Timings(cycles.astype(np.int64), in_class, leakage.strata(attempts, 100))


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=4, max_size=40))
def test_one_stratum_is_the_mann_whitney_test(rows):
    cycles, in_class = (np.array(column) for column in zip(*rows, strict=True))
    z = leakage.stratified_z(Timings(cycles, in_class, np.zeros_like(cycles)))
    if in_class.all() or not in_class.any() or len(set(cycles)) == 1:
        assert z == 0
        return
    options = {"use_continuity": False, "method": "asymptotic", "alternative": "greater"}
    expected = stats.mannwhitneyu(cycles[in_class], cycles[~in_class], **options).pvalue
    assert stats.norm.sf(z) == pytest.approx(expected)


def test_without_a_leak_the_statistic_is_standard_normal():
    figures = [leakage.stratified_z(signer(seed, count=1500)) for seed in range(500)]
    assert abs(np.mean(figures)) < 0.15
    assert 0.9 < np.std(figures) < 1.1


def test_strata_show_a_leak_that_dudects_own_test_misses():
    timings = signer(1, leak=4500, count=30_000)
    figure = leakage.dudect(timings.cycles, timings.in_class)
    assert figure.counts
    assert figure.t < leakage.DUDECT_THRESHOLD < leakage.stratified_z(timings)


def test_the_smallest_effect_is_seen_nine_times_in_ten_and_a_third_of_it_seldom():
    effect = leakage.smallest_effect(signer(0))

    def share_seen(shift):
        runs = (signer(seed) for seed in range(1, 61))
        shifted = (Timings(t.cycles + shift * t.in_class, t.in_class, t.strata) for t in runs)
        return np.mean([leakage.stratified_z(t) > leakage.Z_THRESHOLD for t in shifted])

    assert share_seen(effect) >= 0.8
    assert share_seen(effect // 3) <= 0.1


def test_a_few_samples_can_see_nothing_and_noiseless_ones_a_cycle():
    assert leakage.smallest_effect(signer(0, count=20)) is None
    flat = Timings(np.full(100, 5000), np.arange(100) % 2 == 0, np.zeros(100, np.int64))
    assert (leakage.stratified_z(flat), leakage.smallest_effect(flat)) == (0, 1)


def test_dudect_sees_past_outliers_and_sees_a_change_in_variance():
    rng = np.random.default_rng(2)
    fixed = rng.random(40_000) < 0.5
    outliers = (rng.random(40_000) < 0.01) * 10**6
    shifted = (rng.normal(1000, 20, 40_000) + 5 * fixed + outliers).astype(np.int64)
    assert abs(stats.ttest_ind(shifted[fixed], shifted[~fixed], equal_var=False).statistic) < 3
    assert leakage.dudect(shifted, fixed).t > 10
    assert leakage.dudect(rng.normal(1000, 20 + 4 * fixed).astype(np.int64), fixed).t > 10
    assert not leakage.dudect(shifted[:9000], fixed[:9000]).counts


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 20)), max_size=3), st.integers(0, 40))
def test_every_byte_is_public_or_in_one_secret_span(public, size):
    spans = SecretLayout(public=public).secret_spans(size)
    secret = [at for offset, length in spans for at in range(offset, offset + length)]
    assert secret == [at for at in range(size) if not any(o <= at < o + n for o, n in public)]


def test_public_parts_of_a_key_are_found_to_the_byte():
    rng = np.random.default_rng(3)
    public = rng.bytes(300) + bytes(64)
    secret = public[:32] + rng.bytes(50) + public[101:150] + b"?" + bytes(64)
    assert shared_spans(secret, public) == [(0, 32), (82, 49)]
