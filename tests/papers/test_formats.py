"""Filled tables as text, Markdown, LaTeX and CSV."""

import csv
import io
import json
import re

import pytest
from driver import pqrig
from markdown_it import MarkdownIt
from pages import HOSTILE
from papers.support import described, one_table, run_of, stored
from pqrig.papers.cells import Counterpart
from pqrig.papers.fill import fill
from pqrig.papers.layout import lay_out
from pqrig.papers.output import formats, wording
from pqrig.papers.paper import papers
from pqrig.papers.quantities import Results

TABLE = one_table(
    '{ set = ["ml-dsa-44", "ml-dsa-65"] }',
    '{ operation = "sign", note = "Hedged." }, { metric = "signature" }',
    'title = "Mine"',
)


@pytest.fixture
def mine(tmp_path):
    stored(run_of("ml-dsa-44/ref", {"sign": [1234, 1235]}, {"signature": 2420}))
    stored(run_of("ml-dsa-65/ref", {"sign": [56789]}, {"signature": 3309}))
    return described(tmp_path, TABLE)


def test_text(mine):
    assert pqrig("table", mine).out.splitlines()[:9] == [
        "Table 1: Mine",
        "",
        "              ticks  ─ bytes ─",
        "set        sign [a]  signature",
        "──────────────────────────────",
        "ml-dsa-44     1,234      2,420",
        "ml-dsa-65    56,789      3,309",
        "",
        "[a] Hedged.",
    ]


def test_markdown(mine):
    page = pqrig("table", mine, "--format", "markdown").out
    assert "| set | ticks\\: sign<sup>a</sup> | bytes\\: signature |" in page
    assert "| ml-dsa-65 | 56,789 | 3,309 |" in page
    assert "a host; a counter" in page and "gcc 12 -O3; seed 1" in page


def test_latex_is_chosen_by_the_file_s_suffix(mine, tmp_path):
    assert pqrig("table", mine, "-o", tmp_path / "t.tex").out == ""
    text = (tmp_path / "t.tex").read_text()
    assert r"\begin{tabular}{lrr}" in text and r"\cmidrule(lr){2-2}\cmidrule(lr){3-3}" in text
    assert r"ml-dsa-65 & 56,789 & 3,309 \\" in text
    assert re.search(r"\\label\{tab:[\w.-]+\}", text)
    assert {line[0] for line in text.splitlines() if "gcc 12 -O3" in line} == {"%"}


def test_latex_needs_no_editing(mine):
    def latex(*options):
        return pqrig("table", mine, "--format", "latex", *options).out

    text = latex(
        "--label", "tab:m4", "--caption", "50% less", "--raw", r"ml-dsa-65=ML-DSA~\cite{f}"
    )
    assert "\\caption{50\\% less}\n  \\label{tab:m4}" in text
    assert r"ML-DSA~\cite{f} & 56,789" in text and "ml-dsa-44 & " in text
    body = [line for line in latex("--tabular").splitlines() if line and line[0] != "%"]
    assert (body[0], body[-1]) == (r"\begin{tabular}{lrr}", r"\end{tabular}")
    for wrong in (("--format", "latex", "--label", "a}"), ("--tabular",), ("--raw", "x")):
        assert pqrig("table", mine, *wrong).status == 2


def test_csv_has_numbers_in_full_and_provenance_on_every_line(mine):
    first, _ = csv.DictReader(io.StringIO(pqrig("table", mine, "--format", "csv").out))
    assert (first["set"], first["sign"], first["signature"]) == ("ml-dsa-44", "1234.5", "2420")
    assert first["units"] == "sign: ticks; signature: bytes"
    assert "a host" in first["provenance"] and len(first["runs"]) == 32


def test_users_words_stay_text(tmp_path):
    stored(run_of("ml-dsa-44/ref", {"sign": [1]}, machine=HOSTILE + "\n\\bye"))
    words = json.dumps(HOSTILE + "\x1b[2J\n\\bye")
    place = f"label = {words}, note = {words}"
    table = one_table(f'{{ set = "ml-dsa-44", {place} }}', f'{{ operation = "sign", {place} }}')
    path = described(tmp_path, f"title = {words}\n{table}title = {words}")
    text, page, latex, sheet = (pqrig("table", path, "--format", f).out for f in formats.WRITERS)
    assert "onerror" in text and "\x1b" not in text
    assert "<img" not in MarkdownIt().enable("table").render(page)
    assert r"\input" not in latex and r"\bye" not in latex
    cells = [cell for row in csv.reader(io.StringIO(sheet)) for cell in row]
    assert any("onerror" in cell for cell in cells) and not any(c.startswith("=") for c in cells)


@pytest.fixture(scope="module", params=papers())
def full(request):
    """With a wide figure of ours, and of the authors', beside every published one."""
    paper = papers()[request.param]
    layout = lay_out(paper)
    filled = fill(layout, Results([], layout.quantities))

    def beside(cell):
        if not (cell.ours and cell.published):
            return cell
        ours = Counterpart(value=cell.published * 1.5, ratio=1.5, margin=0.12, verdict="compared")
        theirs = ours.model_copy(update={"verdict": "reproduced"})
        return cell.model_copy(update={"ours": ours, "authors": theirs})

    def table(each):
        rows = [row.model_copy(update={"cells": [*map(beside, row.cells)]}) for row in each.rows]
        return each.model_copy(update={"rows": rows})

    return filled.model_copy(update={"tables": [*map(table, filled.tables)]})


@pytest.mark.parametrize("width", [80, 120])
def test_every_table_fits_the_terminal_and_loses_no_figure_or_note(full, width):
    text = formats.as_text(full, width)
    assert max(map(len, text.splitlines())) <= width
    flowing = " ".join(text.split())
    for cell in full.cells:
        assert wording.published(cell) in text and wording.counterpart(cell, cell.ours) in text
        assert all(note in flowing for note in (*cell.notes, *cell.misprints))
    for table in re.split(r"\n(?=\S.*\n\n.*\n?.*\n─)", text):
        if "continued" not in table and "\n[a] " in table:
            assert all(
                re.search(rf"[\[,]{m}[\],]", table.partition("\n[a] ")[0])
                for m in re.findall(r"^\[(\w)\] ", table, re.M)
            )


def test_a_published_figure_that_fits_no_cell_is_named(tmp_path):
    table = one_table('{ set = "ml-dsa-44" }', '{ operation = "sign" }')
    figures = "set,operation,metric,value\nml-dsa-44,sign,cycles,7\n"
    assert pqrig("table", described(tmp_path, table, figures)).err == ""
    mistyped = described(tmp_path, table, figures + "ml-dsa-44,Sign,cycles,8\n")
    for result in (pqrig("table", mistyped), pqrig("reproduce", mistyped, "--no-run")):
        assert (
            "No cell shows 1 published figure; one has set ml-dsa-44, operation Sign" in result.err
        )
