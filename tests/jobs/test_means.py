"""Job `speed` on code that rejects, on long messages, and at a clock."""

import pytest
import toy
from driver import kinds, pqrig

SIM = ("--target", "m4-sim", "--jobs", "speed", "--op", "sign")
SPIN = "for (volatile int i = 0; i < {}; i++) {{}}"
EVERY = {"operations": [*toy.ATTACHED, "sign_detached", "verify_detached"]}


def rejecting(folder, below=64, spin=3000, **settings):
    """An attempt is accepted with a chance of `below` in 256."""
    loop = f"do {{ randombytes(sig, 1); {SPIN.format(spin)} }} while (sig[0] >= {below});"
    return toy.signature(folder, settings=settings, sign=loop)


def timed(*arguments):
    return pqrig("run", *arguments, "--json")


def mean_of(run, operation="sign"):
    return run.figure(operation, "cycles", "mean")


@pytest.fixture
def truth(tmp_path):
    """A long run's mean at four attempts, from the cycles of one and of two."""
    (run,) = pqrig(
        "show", timed(rejecting(tmp_path / "t"), *SIM, "--samples", 40).run.id, "--raw"
    ).document["runs"]
    one, two = sorted(set(run["samples"][0]["values"]))[:2]
    return one + 3 * (two - one)


def test_twelve_samples_give_the_long_run_mean(tmp_path, truth):
    run = timed(rejecting(tmp_path / "a"), *SIM).run
    low, high = run.interval("sign", "cycles")
    assert run.figure("sign", "cycles", "count") == 12
    assert low <= truth <= high and high / low < 1.06
    assert run.figure("sign", "cycles", "p99") is None
    assert run.figure("sign", "cycles", "p99_predicted") > 3 * truth
    assert "±" in pqrig("show", run.id).out and "±" in pqrig("table").out


def with_rare_path(folder, divisions):
    """One call in 64 does what costs the host next to nothing, and the Cortex-M4 a lot."""
    slow = f"static volatile double x = 3; {'x = 7 / x; ' * divisions}"
    return toy.signature(folder, sign=f"uint8_t c; randombytes(&c, 1); if (c < 4) {{ {slow} }}")


def test_a_path_that_no_sample_took_is_found_on_the_host_and_timed(tmp_path):
    folder = with_rare_path(tmp_path, 1000)
    plain, run = timed(folder, *SIM, "--samples", 300).run, timed(folder, *SIM).run
    usual, rare = (plain.figure("sign", "cycles", name) for name in ("min", "max"))
    low, high = run.interval("sign", "cycles")
    assert run.figure("sign", "cycles", "max") == usual
    assert 1.1 * usual < low <= usual + (rare - usual) / 64 <= high


@pytest.mark.ci
def test_compare_sees_a_slowdown_on_such_a_path(tmp_path):
    a, b = with_rare_path(tmp_path / "a", 1), with_rare_path(tmp_path / "b", 1000)
    options = ("--target", "m4-sim", "--op", "sign", "--budget", 0.05, "--json")
    (slower,), (same,) = (pqrig("compare", x, b, *options).document["ratios"] for x in (a, b))
    assert (slower["verdict"], same["verdict"]) == ("slower", "no difference")
    assert slower["samples"] < 20 and same["low"] == same["high"] == 1


@pytest.mark.ci
def test_precision_is_reached_or_the_run_is_in_doubt(tmp_path, truth):
    folder = rejecting(tmp_path / "a")
    low, high = timed(folder, *SIM, "--precision", 1.5).run.interval("sign", "cycles")
    assert high / low < 1.031 and abs((low + high) / 2 / truth - 1) < 0.03
    result = timed(folder, *SIM, "--precision", 0.001)
    assert (result.status, kinds(result.run.check("speed"), "review")) == (4, {"precision"})


@pytest.mark.ci
def test_code_for_the_m4_alone_gets_more_samples_while_they_are_cheap(tmp_path):
    run = timed(rejecting(tmp_path, architecture="m4"), *SIM).run
    assert run.figure("sign", "cycles", "count") > 48 and not run.is_guided


@pytest.mark.ci
def test_compare_samples_until_it_is_as_precise_as_asked(tmp_path):
    a, b = rejecting(tmp_path / "a"), rejecting(tmp_path / "b", below=128)
    options = ("--target", "m4-sim", "--op", "sign", "--budget", 0.02, "--json")
    wide, narrow = (
        pqrig("compare", a, b, *options, *more).document["ratios"][0]
        for more in ((), ("--precision", 10))
    )
    assert narrow["high"] / narrow["ratio"] <= 1.1 < wide["high"] / wide["ratio"]
    assert narrow["difference_low"] < narrow["difference"] < narrow["difference_high"] < 0


@pytest.mark.ci
def test_fewer_samples_displace_no_figure(tmp_path):
    folder = rejecting(tmp_path)
    timed(folder, "--target", "m4-sim", "--jobs", "test,speed", "--samples", 20, "--budget", 0.05)
    formats = ("csv", "pqm4-csv")
    before = [pqrig("table", "--format", each).out for each in formats]
    timed(folder, *SIM, "--samples", 3, "--seed", 2)
    assert [pqrig("table", "--format", each).out for each in formats] == before
    more = timed(folder, *SIM, "--samples", 21, "--seed", 2).run
    assert str(mean_of(more)) in pqrig("table", "--format", "csv").out


@pytest.mark.parametrize("target", ["m4-sim", pytest.param("x86", marks=pytest.mark.ci)])
def test_long_messages_give_the_cost_of_each_byte(tmp_path, target):
    lengths = ("--message-bytes", "1 MiB", "--message-bytes", 4096)
    options = ("--target", target, "--jobs", "speed,stack", "--op", "verify", "--samples", 2)
    run = timed(toy.signature(tmp_path, settings=EVERY), *options, *lengths).run
    assert run.provenance.environment.message_bytes == 1 << 20
    assert run.check("speed").detail.endswith("detached signatures")
    short = run.figure("verify", "cycles_at_4096_bytes", "mean")
    per_byte = (mean_of(run, "verify") - short) / ((1 << 20) - 4096)
    assert run.figure("verify", "cycles_per_byte", "mean") == pytest.approx(per_byte, abs=0.001)
    is_in_ram = run.figure("verify", "ram", "max") > 1 << 20
    assert (60 < per_byte < 80 and not is_in_ram) if target == "m4-sim" else is_in_ram


@pytest.mark.ci
def test_figures_of_other_messages_are_kept_apart(tmp_path):
    folder = toy.signature(tmp_path)
    usual, longer = (timed(folder, *SIM, *more).run for more in ((), ("--message-bytes", 1000)))
    assert mean_of(longer) > mean_of(usual)
    table = pqrig("table").out
    assert table.count("(environment") == 2 and table.count("1,000-byte messages") >= 1
    assert "--message-bytes 1000" in longer.provenance.command


@pytest.mark.ci
def test_a_message_that_does_not_fit_is_not_the_codes_fault(tmp_path):
    result = timed(toy.signature(tmp_path), *SIM, "--message-bytes", "1MiB")
    assert result.status == 4 and "m4-sim:large has more" in result.run.check("speed").detail


@pytest.mark.ci
def test_compare_gives_a_ratio_for_each_length(tmp_path):
    a, b = (toy.signature(tmp_path / n, sign=SPIN.format(s)) for n, s in (("a", 1), ("b", 2000)))
    options = ("--target", "m4-sim", "--op", "keygen,sign", "--samples", 2, "--json")
    result = pqrig("compare", a, b, "--message-bytes", 0, "--message-bytes", 3000, *options)
    ratios = {(r["operation"], r["message_bytes"]): r for r in result.document["ratios"]}
    assert list(ratios) == [("keygen", 0), ("sign", 0), ("sign", 3000)]
    assert ratios["sign", 0]["ratio"] > ratios["sign", 3000]["ratio"] > 1
    assert result.runs[0].figure("sign", "cycles_per_byte", "mean") > 60


@pytest.mark.ci
@pytest.mark.parametrize(("mhz", "metric"), [(16, "milliseconds"), (168, "least_milliseconds")])
def test_milliseconds_are_a_lower_bound_at_a_faster_clock(tmp_path, mhz, metric):
    run = timed(toy.signature(tmp_path), *SIM, "--clock-mhz", mhz, "--samples", 2).run
    assert run.figure("sign", metric, "mean") == pytest.approx(mean_of(run) / mhz / 1000, rel=1e-4)
    assert ("lower bound" in pqrig("show", run.id).out) == (mhz > 20)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--message-bytes", "17MiB"), "--message-bytes: Input should be less than or equal"),
        (("--message-bytes", "-1"), "cannot read the amount -1"),
        (("--precision", "0"), "--precision: Input should be greater than 0"),
        (("--precision", "1", "--samples", "5"), "give --samples or --precision"),
        (("--clock-mhz", "nan"), "--clock-mhz: Input should be"),
    ],
)
def test_a_wrong_option_is_named(options, words):
    result = pqrig("run", "ml-dsa-44/m4", *options)
    assert result.status == 2 and words in result.err
