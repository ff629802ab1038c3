"""`pqrig build`."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import toy
from driver import pqrig, run_json
from m4.support import SIM, bench_of


def built(subject, output, *more):
    result = pqrig("build", subject, "--output", output, *more, "--json")
    assert result.status == 0, result.out + result.err
    return {Path(e["file"]): e for e in json.loads((output / "compile_commands.json").read_text())}


def compiles(entry):
    return subprocess.run(entry["arguments"], cwd=entry["directory"], check=False).returncode == 0


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("target", ["x86", SIM])
def test_the_measured_image_with_commands_that_run(tmp_path, target):
    header = {"inner/extra.h": "#define EXTRA 1\r\n"}
    folder = toy.signature(tmp_path / "my toy", files=header, top='#include "extra.h"')
    commands = built(folder, output := tmp_path / "out put", "--target", target)
    with bench_of(folder, target) as bench:
        assert (output / "program.elf").read_bytes() == bench.image().elf
    text = (output / "program.map").read_text()
    assert "crypto_sign_open" in text and "src/sign.c.o" in text and "objects/0" not in text
    assert [path for path in commands if not path.is_relative_to(output)] == [folder / "sign.c"]
    assert {"serve.c", "fips202.c", "glue_sign.c"} <= {path.name for path in commands}
    assert all(map(compiles, commands.values()))

    (folder / "inner/extra.h").write_text("#error the user's own header is read\n")
    assert not compiles(commands[folder / "sign.c"])


def test_clangd_reads_code_for_the_cortex_m4(tmp_path):
    top = '#include <stdio.h>\n_Static_assert(sizeof(void *) == 4 && GIVEN, "");'
    folder = toy.signature(tmp_path, top=top)
    built(folder, folder / "build", "--define", "GIVEN=1")
    check = ["clangd", f"--check={folder / 'sign.c'}", "--check-lines=1"]
    done = subprocess.run(check, capture_output=True, text=True, check=False)
    assert (done.returncode, "0 errors" in done.stderr) == (0, True), done.stderr


def test_a_project_has_its_generated_header_and_its_real_unit(tmp_path):
    files = {
        f"lib/{name}": text for name, text in toy.signature_files(top='#include "made.h"').items()
    }
    files["made.h.in"] = "#define MADE @PROJECT_NAME@\n"
    files["CMakeLists.txt"] = """
        cmake_minimum_required(VERSION 3.16)
        project(toy C)
        configure_file(made.h.in made.h)
        add_library(toy lib/sign.c)
        target_include_directories(toy PUBLIC lib ${CMAKE_BINARY_DIR})
    """
    folder = toy.write(tmp_path / "toy", files)
    commands = built(folder, folder / "out", "--target", "x86")
    assert compiles(commands[folder / "lib/sign.c"])
    assert built(folder, folder / "out", "--target", "x86") == commands


def test_a_family_member_has_its_own_files_and_copies_of_inherited_ones(tmp_path):
    family = shutil.copytree(Path(__file__).parents[2] / "schemes/qtesla", tmp_path / "family")
    commands = built(family, tmp_path / "out", "--only", "qtesla-p-I/m4")
    own = {path for path in commands if path.is_relative_to(family)}
    assert own == {path for path in (family / "m4").iterdir() if path.suffix in (".c", ".S")}
    inherited = next(path for path in commands if path.parent.name == "src")
    assert inherited.read_bytes() == (family / "ref" / inherited.name).read_bytes()
    assert compiles(commands[inherited]) and compiles(commands[min(own)])


def test_building_again_inside_the_subject_harms_nothing(tmp_path):
    folder = toy.signature(tmp_path / "toy", files={"gone.c": "int gone;", "out/notes": "mine"})
    source = run_json(folder, "build").run.provenance.revision.source_hash
    built(folder, output := folder / "out", "--target", "x86")
    assert run_json(folder, "build").run.provenance.revision.source_hash == source

    (folder / "gone.c").unlink()
    before = {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    built(toy.signature(tmp_path / "other", sign="(void)0;"), output, "--target", "x86")
    assert {path: path.read_bytes() for path in before} == before
    assert (output / "notes").read_text() == "mine"
    assert not (output / ".pqrig/src/gone.c").is_symlink()


@pytest.mark.parametrize("name", ["compile_commands.json", ".pqrig/src/sign.c", ".pqrig/harness"])
def test_a_users_file_is_never_replaced(tmp_path, name):
    folder, output = toy.signature(tmp_path / "toy"), tmp_path / "out"
    built(folder, output, "--target", "x86")
    if (path := output / name).is_dir():
        path.symlink_to(path.rename(tmp_path / "moved"))
    else:
        path.unlink()
        path.write_text("mine")
    before = snapshot(tmp_path)
    result = pqrig("build", folder, "--output", output)
    assert (result.status, f"{path} is not as pqrig wrote it" in result.err) == (2, True)
    assert snapshot(tmp_path) == before


def test_nothing_is_written_for_bad_input(tmp_path):
    folder = toy.signature(tmp_path / "toy", sign="?")
    result = pqrig("build", folder, "--output", tmp_path / "out")
    assert (result.status, "error" in result.out, (tmp_path / "out").exists()) == (1, True, False)
    result = pqrig("build", folder, "--output", folder / "api.h" / "out")
    assert (result.status, "api.h is not a folder" in result.err) == (2, True)
