"""Tables as CSV, Markdown and LaTeX."""

import csv
import io
import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from pqrig.report.table_formats import Table, as_csv, as_latex, as_markdown, latex_text

TABLE = Table(["name", "cycles"], [["a_b", 1234567.5], ["=1+1", None]], "T", {"basis": "simulated"})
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
    rows = list(csv.reader(io.StringIO(as_csv(Table([text, "n"], [[text, -1]])), newline="")))
    assert [row[1] for row in rows] == ["n", "-1"]
    assert not any(row[0].lstrip().startswith(tuple("=+-@")) for row in rows)


@given(HOSTILE)
def test_no_markdown_cell_is_markup(text):
    page = MarkdownIt().enable("table").render(as_markdown(Table(["a", "b"], [[text, "x"]])))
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
    ours = r"\\[#$%&_{}]|\\text(backslash|asciicircum|asciitilde|asciigrave|less|greater|bar)\{\}"
    rest = re.sub(ours + r"|\{[\[*]?\}", "", latex_text(text))
    assert not set(rest) & set("\\{}$%&#_^~[*\n☃")
