"""Tables as CSV, Markdown and LaTeX."""

import csv
import io
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from pqrig.report.table import Table
from pqrig.report.writers.csv import as_csv
from pqrig.report.writers.latex import as_latex, latex_text
from pqrig.report.writers.markdown import as_markdown

ROWS = [["a_b", 1234567.5], ["=1+1", None]]
TABLE = replace(Table.of(["name"], ["cycles"], ROWS), title="T", facts={"basis": "simulated"})
HOSTILE = st.text("=+-@\t\r\n |\\{}$%&#_^~<>[]*`\"',!()a1é☃\x00\x1b", max_size=12)


def test_each_format():
    assert as_csv(TABLE).splitlines() == [
        "name,cycles,basis",
        "a_b,1234567.5,simulated",
        "'=1+1,,simulated",
    ]
    assert as_markdown(TABLE).splitlines() == [
        r"**T. basis\: simulated**",
        "",
        "| name | cycles |",
        "| --- | ---: |",
        r"| a\_b | 1,234,568 |",
        "| =1+1 |  |",
    ]
    assert "\\begin{tabular}{lr}" in as_latex(TABLE)
    assert "    a\\_b & 1,234,568 \\\\\n" in as_latex(TABLE)


@given(HOSTILE)
def test_no_csv_cell_is_a_formula(text):
    rows = list(
        csv.reader(io.StringIO(as_csv(Table.of([text, "n"], [], [[text, -1]])), newline=""))
    )
    assert [row[1] for row in rows] == ["n", "-1"]
    assert not any(row[0].lstrip().startswith(tuple("=+-@")) for row in rows)


@given(HOSTILE)
def test_no_markdown_cell_is_markup(text):
    page = MarkdownIt().enable("table").render(as_markdown(Table.of(["a", "b"], [], [[text, "x"]])))
    assert re.findall(r"<(\w+)", page) == [
        "table",
        "thead",
        "tr",
        "th",
        "th",
        "tbody",
        "tr",
        "td",
        "td",
    ]
    assert "<td>x</td>" in page


@given(HOSTILE)
def test_no_latex_cell_is_a_command(text):
    escapes = r"\\[#$%&_{}']|\{\\text(backslash|ascii(circum|tilde|grave)|bar)\}|\{[\[*]?\}"
    symbols = r"\\ensuremath\{([<>]|\\[lr]angle)\}|\\texttt\{U\+2603\}"
    rest = re.sub(f"{escapes}|{symbols}", "", latex_text(text))
    assert not set(rest) & set("\\{}$%&#_^~[*\n☃")


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("Stehlé, Čech, Erdős, Szűcs", r"Stehl\'e, \v{C}ech, Erd\H{o}s, Szűcs"),
        ("λ ≤ 2", r"\ensuremath{\lambda} \ensuremath{\leq} 2"),
        ("--seed", "-{}-seed"),
    ],
)
def test_latex_keeps_letters_and_signs(text, latex):
    assert latex_text(text) == latex


@pytest.mark.parametrize("letter", "ąþ«Ж‰ə☃")
def test_what_the_default_font_encodings_lack_is_given_by_its_code_point(letter):
    assert f"U+{ord(letter):04X}" in latex_text(letter)
