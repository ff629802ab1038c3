"""A file reads the same, however an editor or a shell saved it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pqrig.core.text import decode, without_bom

WESTERN = st.lists(st.sampled_from(["name = 1\n", "é ", "Böhm", ";", "€ ", "\xa0 ", "…a", "\t"]))


@given(st.text().filter(lambda text: "\r" not in text and not text.startswith("\ufeff")))
def test_unicode_comes_back_whole(text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert decode(text.encode(encoding)) == text
    assert decode(b"\xfe\xff" + text.encode("utf-16-be")) == text


@given(WESTERN.map("".join), st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]))
def test_so_does_windows_1252_with_any_line_end(text, line_end):
    assert decode(text.replace("\n", line_end).encode("cp1252")) == text


@given(st.binary())
def test_any_bytes_give_some_text(data):
    assert "\r" not in decode(data)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_source_loses_its_mark(encoding):
    assert without_bom('char *s = "é";'.encode(encoding)) == 'char *s = "é";'.encode()


@given(st.binary().map(b"/".__add__))
def test_a_source_without_one_keeps_its_bytes(data):
    assert without_bom(data) == data
