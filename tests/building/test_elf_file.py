"""The ELF reader against pyelftools, and on damaged files."""

import contextlib
import io
import subprocess

import pytest
from elftools.elf.elffile import ELFFile
from hypothesis import given
from hypothesis import strategies as st
from pqrig.runner.build.elf import read_object
from pqrig.runner.build.elf_file import ElfFile
from pqrig.runner.build.errors import BuildError

SOURCE = b"int data = 1, zero; static int f(void) { return data; } int main(void) { return f(); }"
COMMANDS = [
    [compiler, *flags]
    for compiler in ("gcc", "arm-none-eabi-gcc")
    for flags in (["-c"], ["-nostdlib", "-e", "main"])
]


@pytest.fixture(scope="module", params=COMMANDS, ids=" ".join)
def content(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("elf") / "file"
    subprocess.run([*request.param, "-g", "-x", "c", "-", "-o", path], input=SOURCE, check=True)
    return path.read_bytes()


def test_it_reads_what_pyelftools_does(content):
    ours, theirs = ElfFile(content), ELFFile(io.BytesIO(content))
    fields = ("sh_flags", "sh_addr", "sh_offset", "sh_size", "sh_link", "sh_info", "sh_addralign")
    assert [(each.name, *each[2:]) for each in ours.sections] == [
        (each.name, *(each[field] for field in fields)) for each in theirs.iter_sections()
    ]
    assert [(s.name, s.value, s.size, s.is_local, s.type == 2) for s in ours.symbols] == [
        (s.name, s["st_value"], s["st_size"], info.bind == "STB_LOCAL", info.type == "STT_FUNC")
        for s in theirs.get_section_by_name(".symtab").iter_symbols()
        for info in [s["st_info"]]
    ]
    assert list(ours.segments) == [
        (each["p_vaddr"], each["p_paddr"], each["p_memsz"], each.data())
        for each in theirs.iter_segments("PT_LOAD")
    ]


@given(st.data())
def test_a_damaged_file_is_read_or_refused(content, data):
    damaged = bytearray(content)
    for _ in range(data.draw(st.integers(1, 8))):
        offset = data.draw(st.integers(-1200, 63))
        damaged[offset] = data.draw(st.integers(0, 255))
    with contextlib.suppress(BuildError):
        assert read_object(bytes(damaged)).footprint.text >= 0
        assert all(each.size >= 0 for each in ElfFile(bytes(damaged)).segments)


def test_a_file_that_is_cut_short_is_refused(content):
    with pytest.raises(BuildError, match="cut short"):
        read_object(content[:-1])
