"""Users' descriptions and their files of figures, sound and otherwise."""

from decimal import Decimal

import pytest
from driver import pqrig
from hypothesis import given
from hypothesis import strategies as st
from papers.support import cells_of, described, one_table, run_of, stored
from pqrig.core.errors import InputError
from pqrig.papers.paper import read_figures

ROW, COLUMN = '{ set = "ml-dsa-44" }', '{ operation = "sign" }'
MANY = str([str(number) for number in range(30)])
FIGURES = "set,metric,operation,value,unit\nml-dsa-44,cycles,sign,1234.5,kcycles\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "tables: Field required"),
        ("[[tables]\n", "not valid TOML"),
        (one_table('{ sett = "ml-dsa-44" }', COLUMN), "tables.0.rows.0.sett: unknown key"),
        (one_table('"ml-dsa-44"', COLUMN), 'a row is like { set = "ml-dsa-44" }'),
        (one_table('{ set = "ml-dsa-45" }', COLUMN), "no bundled set; did you mean ml-dsa-"),
        (one_table('{ set = "ml-dsa-44", implementation = "m7" }', COLUMN), "it has: ref, avx2"),
        (one_table('{ label = "x" }', COLUMN), "table 1, x, sign: it needs a `set` or a `folder`"),
        (one_table(ROW, '{ operation = "sing" }'), "unknown operation sing; there are: keygen"),
        (one_table(ROW, '{ metric = "stack" }'), "it needs an operation"),
        (one_table(ROW, '{ metric = "pubkey" }'), "unknown metric pubkey"),
        (one_table(ROW, '{ operation = "sign", statistic = "avg" }'), "unknown statistic avg"),
        (one_table(ROW, '{ operation = "sign", unit = "ms" }'), "give `per_unit`"),
        (one_table(ROW, '{ operation = "sign", unit = "KiB" }'), "cycles cannot be given in KiB"),
        (one_table(ROW, '{ operation = "sign", opt = "O9" }'), "unknown optimisation O9"),
        (one_table(ROW, '{ operation = "sign", form = "sum" }'), "need `against`"),
        (one_table(ROW, '{ operation = "sign", divide_by = 0 }'), "divide_by"),
        (one_table(ROW, '{ operation = "sign", metric = "share" }'), "needs `steps`"),
        (one_table(ROW, '{ operation = "sign", steps.f = 1, target = "x86" }'), "simulated"),
        (one_table('{ folder = "nowhere" }', COLUMN), "there is no folder or archive"),
        (one_table(ROW, COLUMN) * 2, "two tables are named 1"),
        (one_table(ROW, COLUMN, 'every.opt = ["O2", "O3"]'), "one word for each key"),
        (one_table(ROW, COLUMN, "[[rules]]\nexpected = [1]"), "says why"),
        ('figures = "none.csv"\n' + one_table(ROW, COLUMN), "none.csv: No such file"),
        (one_table(f"{{ set = {MANY}, opt = {MANY} }}", f"{{ metric = {MANY} }}"), "20,000 cells"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    result = pqrig("reproduce", described(tmp_path, text), "--no-run")
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["haetea"], "did you mean haetae?"),
        (["haetae", "66"], "haetae has no table 66; there are: 1, 2, 5"),
        (["haetae", "--format", "html"], "unknown format html"),
        (["haetae", "--format", "csv", "--json"], "not both"),
        (["haetae", "-o", "nowhere/t.tex"], "there is no folder nowhere"),
        (["haetae", "--bundle", "t.tar"], "ends in .zip"),
        (["haetae", "--samples", "0"], "--samples"),
        (["haetae", "--authors", "nowhere"], "no folder or archive nowhere"),
        (["haetae", "8", "--board", "nothing"], "unknown target nothing"),
        (["haetae", "--no-run", "--again"], "of no use"),
        (["none.zip"], "cannot read none.zip"),
        (["--format", "latex"], "name a paper"),
    ],
)
def test_bad_usage_is_refused_before_anything_runs(arguments, message):
    result = pqrig("reproduce", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err and "To run" not in result.err


def test_own_figures_stand_beside_ours_and_a_row_needs_none(tmp_path):
    stored(*(run_of(f"ml-dsa-{n}/ref", {"sign": [2_469_000]}) for n in (44, 65)))
    text = one_table(
        '{ set = ["ml-dsa-44", "ml-dsa-65"] }', '{ operation = "sign", unit = "kcycles" }'
    )
    cells = cells_of(pqrig("table", described(tmp_path, text, FIGURES), "--json"))
    first, second = cells["1", "ml-dsa-44", "sign"], cells["1", "ml-dsa-65", "sign"]
    assert (first["published"], first["ours"]["value"], first["ours"]["ratio"]) == (1234.5, 2469, 2)
    assert (second["published"], second["ours"]["value"]) == (None, 2469)


def test_two_figures_that_fit_one_cell_are_refused(tmp_path):
    figures = "set,metric,operation,statistic,value\n"
    figures += "ml-dsa-44,cycles,sign,mean,1\nml-dsa-44,cycles,sign,median,2\n"
    result = pqrig("table", described(tmp_path, one_table(ROW, COLUMN), figures))
    assert result.status == 2 and "say which by its statistic" in result.err


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbfSet;Metric;Operation;Value;Unit\r\nml-dsa-44;cycles;sign;1.234,5;kcycles\r\n",
        b"Our table,,,,\n\nset,metric,operation,value,unit\n"
        b'ml-dsa-44,cycles,sign,"1,234.5",kcycles\n,,,,',
        FIGURES.replace(",", "\t").encode("utf-16"),
    ],
)
def test_figures_from_a_spreadsheet_read_like_clean_ones(data):
    assert read_figures(data, "f") == read_figures(FIGURES.encode(), "f")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('a,cycles,"1,234"', "line 2: 1,234 is ambiguous"),
        ("a,cycles,1,234", "more cells than headings"),
        ("a,cycles,1.2E+08", "is rounded"),
        ("a,cycles,-1", "is not a number"),
        ("a,cycles,", "needs a metric and a value"),
        ('a,cycles,1.5\nb,cycles,"2,5"', "line 3: 2,5 has no decimal point"),
    ],
)
def test_an_unclear_figure_is_refused(line, message):
    with pytest.raises(InputError, match=message):
        read_figures(f"set,metric,value\n{line}\n".encode(), "f")


@given(st.decimals(0, 10**12, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_number_keeps_its_value_and_its_digits_in_any_notation(value, marks):
    text = f"{value:,.2f}".translate(str.maketrans(",.", marks))
    (figure,) = read_figures(f"set;metric;value\na;b;{text}\n".encode(), "f")
    assert (Decimal(f"{figure.value:.2f}"), figure.decimals) == (value, 2)
