"""`pqrig profile` on x86, where Callgrind counts instructions."""

import contextlib
import shutil
from xml.etree import ElementTree

import pytest
import toy
from driver import pqrig, run_json
from hypothesis import given
from hypothesis import strategies as st
from pqrig.core.errors import RigError
from pqrig.runner.host import callgrind_output, machine

LEAF, LOOP = 10 + 1, 5 * 2 + 1
HERE = "/* here */"


def planted(folder, calls=3):
    """As in much real assembly, `bare` and `loop` have no type and no size."""
    source = f"""
        .text
        .globl middle, leaf, bare, loop
        .type middle, @function
        middle: .rept {calls}; call leaf; .endr; call bare; mov $5, %ecx; jmp loop
        .size middle, . - middle
        .type leaf, @function
        leaf: .rept 10; nop; .endr; ret
        .size leaf, . - leaf
        bare: call leaf; ret
        loop: dec %ecx; jnz loop; ret
        .section .note.GNU-stack, "", @progbits
    """
    twin = "__attribute__((noipa)) static void twin(void) {{\n{}\n}}\n".format
    spin = f"for (volatile int i = 0; i < 100; i++) {{}} {HERE}"
    other = "#include <stdlib.h>\n" + twin("void *volatile p = malloc(9); free(p);")
    return toy.signature(
        folder,
        files={"extra.S": source, "b.c": other + "void helper(void) { twin(); twin(); }"},
        top="void middle(void), helper(void);\n" + twin(spin),
        sign="middle(); twin(); helper();",
        settings={"architecture": "x86"},
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return planted(tmp_path_factory.mktemp("counted") / "toy")


def test_exact_counts_by_function_chain_and_line(folder, tmp_path):
    options = ["--samples", 2, "--function", "twin (sign.c)", "--folded", tmp_path / "f.txt"]
    result = pqrig("profile", folder, "--op", "sign", *options, "--json")
    assert (result.status, result.run.target) == (0, "x86")
    assert result.run.provenance.environment.counter == "Callgrind"
    (profile,) = result.document["profiles"]
    assert profile["unit"] == "instructions" and '"cycles"' not in result.out
    found = {each["name"]: (each["calls"], each["own"]) for each in profile["functions"]}
    assert [found[name] for name in ("middle", "leaf", "bare", "loop")] == [
        (1, 6),
        (4, 4 * LEAF),
        (1, 2),
        (1, LOOP),
    ]
    assert [found[name][0] for name in ("twin (sign.c)", "twin (b.c)", "malloc")] == [1, 2, 2]
    assert sum(own for _, own in found.values()) == pytest.approx(profile["instructions"])
    assert not {"crypto_sign_keypair", "pqrig_generate", "pqrig_serve"} & found.keys()

    stacks = (tmp_path / "f.txt").read_text().splitlines()
    assert all(row.startswith("[sign]") for row in stacks)
    assert {row.partition(";middle;")[2] for row in stacks if ";leaf " in row} == {
        f"leaf {2 * 3 * LEAF}",
        f"bare;leaf {2 * LEAF}",
    }
    lines = profile["function"]["lines"]
    assert sum(line["instructions"] for line in lines) == found["twin (sign.c)"][1]
    assert HERE in max(lines, key=lambda line: line["instructions"])["source"]


def test_side_by_side_says_instructions(folder, tmp_path):
    other, graph = planted(tmp_path / "other", calls=7), tmp_path / "f.svg"
    options = ["--op", "sign", "--samples", 1, "--top", 0, "--flame", graph]
    out = pqrig("profile", folder, other, *options).out
    (row,) = (row.split() for row in out.splitlines() if row.startswith("leaf"))
    assert row == ["leaf", "4", "44", "44", "8", "88", "88", "2.000"]
    texts = " ".join(ElementTree.parse(graph).getroot().itertext())
    assert "leaf: 77 instructions" in texts
    for shown in (out, texts):
        assert "instructions executed, counted by Callgrind" in shown and "cycles" not in shown


def test_by_instruction_in_the_terminal(folder):
    options = ["--op", "sign", "--samples", 1, "--function", "loop", "--instructions"]
    out = pqrig("profile", folder, *options).out
    assert f"loop: {LOOP} instructions of its own" in out and "cycles" not in out
    rows = [row.split() for row in out.splitlines() if "extra.S" in row]
    assert [(row[2], row[-2]) for row in rows] == [("dec", "5"), ("jne", "5"), ("ret", "1")]


@pytest.mark.parametrize(
    ("code", "status", "words"),
    [
        ("abort();", 1, "sign aborted in"),
        # The processor takes a repeated prefix, and Valgrind cannot decode it.
        ('__asm__(".byte 0xf2, 0xf3, 0x64, 0x65, 0x90");', 4, "it runs on this processor, but"),
        (
            'if (!mlen) __asm__("vpternlogd $0, %zmm0, %zmm0, %zmm0");',
            4,
            "Callgrind cannot profile it: crypto_sign uses avx512f",
        ),
    ],
)
def test_only_what_fails_on_the_processor_is_accused(tmp_path, monkeypatch, code, status, words):
    features = machine.features() | {"avx512f"}
    monkeypatch.setattr(machine, "features", lambda: features)
    result = pqrig("profile", toy.signature(tmp_path, sign=code), "--op", "sign", "--target", "x86")
    assert (result.status, words in " ".join(result.out.split())) == (status, True), result.out


def test_without_valgrind_only_a_profile_is_missed(folder, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda n, **k: None if n == "valgrind" else which(n, **k))
    result = pqrig("profile", folder, "--op", "sign")
    assert (result.status, "Valgrind is missing" in result.out) == (3, True)
    assert run_json(folder, "speed", "--samples", 3).status == 0


OUTPUT = """ob=(1) program
fn=(1) gate
cfn=(2) entry'gate
calls=1 0x10
0x8 7
fn=(2)
0x10 3
jump=1 0x20
0x11
0x20 1
cob=(2) libc.so
cfn=(3) free'entry'gate
calls=2 0x10
0x21 3
ob=(2)
fn=(3)
0x10 3
totals: 7""".splitlines()


def read(lines):
    return callgrind_output.profile_of(callgrind_output.parse("\n".join(lines)), [8, 16, 32], 16)


def test_an_address_in_a_library_is_not_the_programs():
    profile, names = read(OUTPUT)
    paths = {tuple(names.get(f, f) for f in p.functions): p.own_cycles for p in profile.paths}
    assert paths == {(16,): 3, (16, 32): 1, (16, 32, "free"): 3}
    assert {at: cost.count for at, cost in profile.instructions.items()} == {16: 3, 32: 1}


@given(st.lists(st.tuples(st.integers(0, len(OUTPUT) - 2), st.sampled_from([*OUTPUT[:-1], ""]))))
def test_damaged_output_is_refused_or_adds_up(changes):
    lines = dict(enumerate(OUTPUT)) | dict(changes)
    with contextlib.suppress(RigError):
        assert read(lines.values())[0].cycles == 7
