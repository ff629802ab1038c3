"""pqm4's files, as it writes them and as spreadsheets save them."""

import csv
import io
import re

import pytest
from benchmarks_csv import CSV
from hypothesis import given
from hypothesis import strategies as st
from pqrig.core.errors import InputError
from pqrig.core.published import FigureKey, PublishedResult
from pqrig.report.pqm4 import layout, reading, writing
from pqrig.report.spreadsheet import Field, whole_numbers


def read(text, decimal=None):
    return reading.read(text if isinstance(text, bytes) else text.encode(), "b.csv", decimal)


def saved(delimiter=",", grouping="", decimal=".", each_row=list, **dialect):
    def cell(text):
        if text.isdigit():
            return f"{int(text):,}".replace(",", grouping)
        return text.replace(".", decimal) if re.fullmatch(r"\d+\.\d", text) else text

    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, **dialect)
    writer.writerows(each_row(list(map(cell, row))) for row in csv.reader(io.StringIO(CSV)))
    return text.getvalue()


def test_each_figure_is_read_as_what_it_is():
    kem, hawk = read(CSV)
    assert (kem.kind, kem.scheme, kem.samples) == ("kem", "some_kem", 10)
    assert kem.figures["decaps", "cycles", "min"] == 123456789011
    assert (hawk.kind, hawk.implementation, hawk.samples) == ("signature", "ref", 100)
    assert hawk.figures["sign", "cycles", "max"] == 3000006
    assert hawk.figures["verify", "stack", "max"] == 6203
    assert hawk.figures["keygen", "hashing", "mean"] == 50.1
    assert [kem.figures[None, name, "total"] for name in ("data", "bss", "code")] == [24, 1, 5025]
    assert writing.as_csv([hawk, kem]) == CSV


FORMS = {
    "English": saved(",", ","),
    "German": saved(";", ".", ","),
    "German, with percentages left as text": saved(";", "."),
    "French": saved(";", "\u202f", ","),
    "Swiss": saved(";", "\u2019"),
    "Windows-1252": saved(";", "\xa0", ",").encode("cp1252"),
    "Unicode text": saved("\t").encode("utf-16"),
    "BOM and quotes": saved(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "Indian": CSV.replace("50000001", '"5,00,00,001"'),
    "Arabic": CSV.replace("14001", "\u0661\u0664\u066c\u0660\u0660\u0661"),
    "titles": "sep=;\nOur results;2026\n;;\n" + saved(";") + "\nmeasured by us\n",
    "padding": saved(each_row=lambda row: ["", *row, "", " "]),
    "a column of notes": saved(each_row=lambda row: [*row, "checked"]),
    "no padding": re.sub(",+\n", "\n", CSV),
    "columns turned": saved(each_row=lambda row: row[::-1]),
    "lines as cells": "".join(f'"{line}"\n' for line in CSV.splitlines()),
    "decimals": CSV.replace(",14001,", ",14001.00,").replace("70.2", "70.20 %"),
    "exact scientific": CSV.replace("50000001", "5.0000001E+07"),
    "twice": CSV + CSV,
    "Markdown": writing.as_markdown(read(CSV)),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_file_reads_like_a_clean_one(form):
    assert read(FORMS[form]) == read(CSV)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("123456789012", "1.23457E+11", r"line 4, Decapsulation .*\(mean\): 1.23457E\+11 is round"),
        ("44000", "4.40E+04", "is rounded"),
        ("44000", "44.000", "line 11.*give --decimal point if it is 44, or --decimal comma if"),
        ("44000,900,1234", '"44,001",900,1.234', "1.234 is no whole number .* as 44,001 has it"),
        ("44000,900,1234,,", "44,000,900,1,234", "line 11: 1 stands under no heading"),
        ("44000", "4400.5", "not a whole number"),
        ("44000", "-4", "not a number"),
        ("44000", "#####", "not a number"),
        ("44000", "9" * 17, "larger than the limit"),
        ("15.9", "15. Sep", "takes 15.9 for a date"),
        ("15.9", "159", "not a percentage"),
        ("500,400,600", "500,501,600", "not between the min 501 and the max 600"),
        ("0,0,100200,,,,,\n", "0,0,1002", "add up to 100,200, not 1,002"),
        (",0,100200,,,,,\n", "", r"line 28: the row ends before Total"),
        ("hawk512,ref,14001,4802,6203,,,,,,", "hawk512;ref;14001;4802;6203", "another delimiter"),
        ("hawk512,ref,50.1", "hawk512,ref,1,1,1\nhawk512,ref,50.1", "other figures further up"),
        ("hawk512,ref,14001", "hawk512,,14001", "Implementation is blank"),
        ("hawk512,ref,14001", "ha\x00wk,ref,14001", "Scheme must be up to"),
        ("Sign [bytes]", "Sign [KiB]", "line 13: these are not the columns"),
        ("Scheme,Implementation,Key Generation [%],Sign", "Sign", "line 21: .* no row of headings"),
        ("Implementation", "Variant", "neither a file from `pqrig export`, nor pqm4's"),
        ("Speed", "PK\x03\x04", "save its sheet as CSV"),
        ("Size Evaluation", "x" * (1 << 20), "larger than the limit of 1 MiB"),
    ],
    ids=lambda text: text[:24],
)
def test_what_could_be_misread_is_refused_by_name(old, new, words):
    with pytest.raises(InputError, match=words):
        read(CSV.replace(old, new))


def test_sizes_are_not_given_to_the_wrong_kind_of_scheme():
    with pytest.raises(InputError, match="line 22: above it, a row must say"):
        read(CSV.replace("Size Evaluation,,,,,,,,,,\nKey Encapsulation Schemes,,,,,,,,,,\n", ""))


def test_the_option_settles_an_ambiguity():
    stacks = (read(CSV.replace("44000", "44.000"), mark)[0] for mark in ("point", "comma"))
    assert [each.figures["keygen", "stack", "max"] for each in stacks] == [44, 44000]


@given(st.lists(st.integers(0, 2**53), max_size=4), st.sampled_from(["", *",. '_"]))
def test_grouped_numbers_are_read_rightly_or_not_at_all(numbers, grouping):
    fields = [Field(f"{n:,}".replace(",", grouping), "") for n in numbers]
    try:
        assert list(map(whole_numbers(fields).get, fields)) == numbers
    except InputError as error:
        assert "ambiguous" in str(error) and all(n < 1000 or n % 1000 == 0 for n in numbers)


@given(st.integers(0, len(CSV)), st.integers(0, 40), st.text('0123456789,;."\n|eE-%', max_size=4))
def test_damage_gives_a_message_or_entries_that_can_be_written(at, length, insertion):
    try:
        entries = read(CSV[:at] + insertion + CSV[at + length :])
    except InputError as error:
        assert str(error).startswith("b.csv")
    else:
        assert len(read(writing.as_csv(entries))) == len(entries)


@given(st.sampled_from(list(layout.KINDS)), st.integers(0, 10**14), st.integers(0, 1000))
def test_both_layouts_keep_every_figure(kind, number, permille):
    entry = PublishedResult("a_b-1", "m4f", kind=kind, samples=7)
    for section in layout.SECTIONS:
        value = permille / 10 if section is layout.HASHING else number
        entry.figures |= dict.fromkeys(section.columns[kind].values(), value)
    entry.figures[FigureKey(None, "code", "total")] = 3 * number
    assert read(writing.as_csv([entry])) == read(writing.as_markdown([entry])) == [entry]
