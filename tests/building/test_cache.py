"""A cached build is used only if nothing that went into it has changed."""

import os

import pytest
import toy
from driver import run_json
from pqrig.runner.build.cache import Cache
from pqrig.runner.build.steps import StepRunner


@pytest.fixture
def compiled(monkeypatch):
    """The last argument of each step that really ran."""
    steps, real = [], StepRunner._execute

    def execute(self, step):
        steps.append(step.arguments[-1])
        return real(self, step)

    monkeypatch.setattr(StepRunner, "_execute", execute)
    return steps


def bss(folder, *options):
    return run_json(folder, "size", *options).run.figure(None, "bss", "total")


def test_an_unchanged_folder_is_not_compiled_again(tmp_path, compiled):
    run_json(toy.signature(tmp_path / "first", top=f"// {tmp_path}"), "build")
    assert "src/sign.c" in compiled
    compiled.clear()
    assert run_json(toy.signature(tmp_path / "copy", top=f"// {tmp_path}"), "build").status == 0
    assert compiled == []


@pytest.mark.ci
def test_headers_flags_and_compiler_are_part_of_the_key(tmp_path):
    top = """
#include "size.data"
#ifdef __clang__
char by_compiler[1024];
#endif
#ifdef __OPTIMIZE_SIZE__
char by_flag[2048];
#endif"""
    folder = toy.signature(tmp_path, top=top, files={"size.data": "char by_header[64];"})
    assert bss(folder) == 64
    (folder / "size.data").write_text("char by_header[96];")
    assert [bss(folder), bss(folder, "--opt", "Os"), bss(folder, "--cc", "clang")] == [
        96,
        2144,
        1120,
    ]


@pytest.mark.parametrize("include", ['#include "sizes.c"', "#include SIZES"])
def test_a_unit_that_a_header_includes_is_part_of_the_key(tmp_path, include):
    def declared(size):
        header = f"#define QUOTED(x) #x\n#define SIZES QUOTED(sizes.c)\n{include}"
        files = {"sizes.c": f"#define CRYPTO_BYTES {size}"}
        folder = toy.signature(tmp_path, {"#define CRYPTO_BYTES          48": header}, files)
        return run_json(folder, "size").run.figure(None, "signature", "declared")

    assert [declared(48), declared(60)] == [48, 60]


def test_a_syntax_error_never_runs_the_old_program(tmp_path):
    assert run_json(toy.signature(tmp_path), "size").status == 0
    result = run_json(toy.signature(tmp_path, sign="oops"), "size")
    assert (result.status, result.run.metrics) == (1, ())
    assert [check.status for check in result.run.checks] == ["fail", "skipped"]
    assert result.run.check("build").detail.startswith("src/sign.c:")


def test_a_damaged_entry_is_a_missing_one(tmp_path):
    cache = Cache(tmp_path)
    cache.put("abcdef", b"object code")
    assert cache.get("abcdef") == b"object code"
    entry = tmp_path / "ab/cdef"
    entry.write_bytes(entry.read_bytes()[:-1])
    assert cache.get("abcdef") is None


def test_the_entries_longest_unused_make_room(tmp_path):
    cache = Cache(tmp_path, limit=3 * 132)
    for age, key in enumerate(["cc00", "bb00", "aa00"], 1):
        cache.put(key, bytes(100))
        os.utime(tmp_path / key[:2] / key[2:], (0, 1000 - age))
    assert cache.get("aa00")
    cache.put("dd00", bytes(100))
    assert [key for key in ("aa00", "bb00", "cc00", "dd00") if not cache.get(key)] == ["bb00"]


def test_without_the_sandbox_a_header_outside_the_folder_counts(tmp_path):
    folder = toy.signature(tmp_path / "code", top=f'#include "{tmp_path}/outside.h"')
    for size in (1000, 20_000):
        toy.write(tmp_path, {"outside.h": f"char outside[{size}];"})
        run = run_json(folder, "size", "--no-sandbox").run
        assert run.figure(None, "bss", "total") == size


def test_an_edit_recompiles_only_the_units_that_read_it(tmp_path, compiled):
    files = {"one.c": '#include "one.h"', "one.h": f"// {tmp_path}", "two.S": "", "two.h": ""}
    run_json(toy.signature(tmp_path, files=files), "build")
    for name, units in (("one.h", ["one.c"]), ("two.S", ["two.S"]), ("two.h", [])):
        compiled.clear()
        toy.write(tmp_path, {name: f"// {tmp_path} again"})
        run_json(tmp_path, "build")
        assert [step[4:] for step in compiled if step.startswith(("src/", "glue/"))] == units


@pytest.mark.parametrize(
    ("unit", "text", "read"),
    [
        ("more.s", '.include "size.inc"', "size.inc"),
        ("more.S", '#include "outer.inc"', "size.inc"),
        ("more.c", '__asm__(".include \\"size.inc\\"");', "size.inc"),
        ("more.S", '#include "a $ize#.inc"', "a $ize#.inc"),
        ("more.S", '#include "../src/./size.inc"', "size.inc"),
    ],
)
def test_whatever_is_read_is_part_of_the_key(tmp_path, unit, text, read):
    toy.signature(tmp_path, files={unit: text + "\n", "outer.inc": '.include "size.inc"\n'})
    for size in (64, 96):
        toy.write(tmp_path, {read: f".pushsection .bss\n.space {size}\n.popsection\n"})
        assert bss(tmp_path) == size


def test_a_new_header_that_hides_another_counts(tmp_path):
    top = '#if __has_include("more.h")\nchar more[64];\n#endif'
    assert bss(toy.signature(tmp_path, top=top)) == 0
    assert bss(toy.write(tmp_path, {"more.h": ""})) == 64
