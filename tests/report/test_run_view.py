"""The figures that are shown of a run, and of several together."""

from pqrig.core import catalog
from pqrig.core.results import Metric
from pqrig.report import comparison_view, run_view
from pqrig.report.table import format_estimate
from service.support import made_up_run


def run_with(*figures, **more):
    names = "operation", "metric", "statistic", "value", "unit"
    metrics = [Metric(**dict(zip(names, each, strict=True)), basis="measured") for each in figures]
    return made_up_run(**more).model_copy(update={"metrics": tuple(metrics)})


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def test_the_catalog_gives_the_order_the_labels_and_the_digits():
    run = run_with(
        (None, "own_value", "declared", 32, "bytes"),
        ("sign", "hashing", "mean", 77, "percent"),
        ("sign", "heap", "max", 0, "bytes"),
        ("sign", "memory", "max", 1200, "bytes"),
        ("sign", "cycles", "max", 9999, "ticks"),
        ("sign", "cycles", "mean", 1234.5, "ticks"),
    )
    assert texts(run_view.figures(run)) == [
        ["sign mean, ticks", "1,234"],
        ["sign memory, bytes", "1,200"],
        ["sign hashing, percent", "77.0"],
        ["own value, bytes", "32"],
    ]


def test_a_new_metric_is_shown_with_its_change_in_any_unit(monkeypatch):
    figures = {"max": 3, "base": 3.5, "revision": 3}
    run = run_with(*(("sign", "draws", name, value, "calls") for name, value in figures.items()))
    assert not run_view.figures(run).rows
    monkeypatch.setitem(catalog.METRICS, "draws", catalog.MetricKind("draws", "max", gated=True))
    assert texts(run_view.figures(run)) == [["sign draws, calls", "3"]]
    assert texts(run_view.changes(run)) == [["sign draws, calls", "3.5", "3", "-0.5 (-14.3%)"]]


def test_the_lengths_that_were_seen_are_shown_only_if_they_vary():
    def labels(shortest):
        lengths = {"declared": 48, "min": shortest, "mean": 48, "max": 48}
        run = run_with(*((None, "signature", *each, "bytes") for each in lengths.items()))
        return [row[0] for row in texts(run_view.figures(run))]

    assert labels(48) == ["signature, bytes"]
    assert labels(40)[1:] == ["signature, mean seen, bytes", "signature, max seen, bytes"]


def test_the_terminal_and_the_page_mark_the_fastest_build_that_passed():
    def built(level, cycles, **more):
        build = {"compiler": "gcc", "compiler_version": "", "flags": [level], "hash_library": "own"}
        return made_up_run(cycles=(cycles, cycles), build=build, **more)

    runs = [built("-Os", 30), built("-O3", 20), built("-O2", 10, statuses={"kat": "fail"})]
    (terminal,) = comparison_view.side_by_side(runs, 4)
    for table in (terminal, comparison_view.Comparison(runs).figures):
        assert [column.mark for column in table.columns] == ["", "", "*", ""]
        assert "void" in table.rows[-1][3].style


def test_a_folded_column_keeps_its_text_as_a_note():
    index = run_view.index([made_up_run(owner="ada")]).fold("implementation", "owner")
    assert "owner" not in [index.columns[at].heading for at in index.visible]
    assert index.rows[0][3].note == "gcc -O3\nada"


def test_a_mean_has_the_digits_that_it_deserves_and_its_interval_if_that_is_wide():
    cases = {
        (1_159_842, 1_159_842, 1_159_842): "1,159,842",
        (1_159_842, 1_159_500, 1_160_184): "1,159,800",
        (16_234_567, 15_934_567, 16_534_567): "16,200,000 ±1.9%",
        (8_672_470, 5_000_000, 20_000_000): "8,700,000 -43%/+131%",
        (70.123, 70.09, 70.156): "70.12",
    }
    assert {each: format_estimate(*each) for each in cases} == cases


def test_rows_that_differ_in_their_hash_library_say_so():
    builds = [("gcc -O3", "pqrig m4"), ("gcc -O3", "mupq"), ("gcc -O3", "")]
    assert run_view.build_labels(builds) == [["hash: pqrig m4"], ["hash: mupq"], []]
    assert run_view.build_labels([builds[0], builds[2]]) == [[], []]
