"""Planted leaks are found and located, and their sound twins pass, on every target."""

import driver
import pytest
import toy
from driver import QUICK, kinds, pqrig, run_json

pytestmark = pytest.mark.ci

TARGETS = ["x86", "m4-sim"]
CLAIMED = {"constant_time": True}

BRANCH = "if (sk[0] & 1) { sink = 1; shake256(out, 1, sk, 1); }"
INDEX = "out[0] = table[sk[0] & 15];"
# A name, its kind, the optimisation that shows it, the leak, and its twin.
LEAKS = [
    ("branch", "branch", "O3", BRANCH, "out[0] ^= (uint8_t)(0 - (sk[0] & 1));"),
    (
        "table index",
        "address",
        "O3",
        INDEX,
        "for (unsigned i = 0; i < 16; i++) "
        "out[0] ^= table[i] & opaque((((sk[0] & 15u) ^ opaque(i)) - 1) >> 8);",
    ),
    (
        "early exit",
        "branch",
        "O3",
        "for (sink = 0; sink < 16 && sk[sink] == table[sink]; sink++) {}",
        "for (int i = 0; i < 16; i++) out[0] |= sk[i] ^ table[i];",
    ),
    (
        "KyberSlash",
        "division",
        "Os",
        "out[0] = (uint8_t)((((uint32_t)sk[0] << 12 | sk[1] << 4) + 1664) / 3329);",
        "out[0] = (uint8_t)((((uint32_t)sk[0] << 12 | sk[1] << 4) + 1664) * 80635ull >> 28);",
    ),
    (
        "64-bit division",
        "division",
        "O3",
        "uint64_t x; memcpy(&x, sk, 8); out[0] = (uint8_t)(x % (opaque(3) + (1ull << 33)));",
        "uint64_t x; memcpy(&x, sk, 8); out[0] = (uint8_t)(x * opaque(3) >> 33);",
    ),
]
SUBJECT = """
volatile unsigned sink;
volatile uint8_t table[16] = {1, 2, 3};
static inline unsigned opaque(unsigned x) { __asm__("" : "+r"(x)); return x; }
__attribute__((noinline)) void subject(uint8_t *out, const uint8_t *sk) {
    %s
}"""
CALL = "uint8_t scratch[32] = {0}; subject(scratch, sk); sink = scratch[0];"


def check_of(folder, job, *more, **where):
    """In one build. test_claims.py has the further builds of a claim."""
    return driver.check_of(
        folder, job, *more, *(() if "--opt" in more else ("--opt", "O3")), **where
    )


def planted(folder, code, settings=CLAIMED, lines_above="", toml=""):
    toy.signature(folder, top=lines_above + SUBJECT % code, sign=CALL, settings=settings)
    with (folder / "pqrig.toml").open("a") as file:
        file.write(toml)
    return folder


def line_of(folder, code):
    return (folder / "sign.c").read_text().splitlines().index(f"    {code}") + 1


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("name", "kind", "level", "leak", "twin"), LEAKS, ids=[n for n, *_ in LEAKS]
)
def test_planted_leak_and_its_twin(tmp_path, target, name, kind, level, leak, twin):
    check = check_of(planted(tmp_path, leak), "taint", "--opt", level, target=target)
    # On x86 a division is only seen to be there, and not to involve a secret.
    assert check.status == ("inconclusive" if (kind, target) == ("division", "x86") else "fail")
    (finding,) = (finding for finding in check.findings if finding.kind == kind)
    place = finding.location
    assert (place.function, place.file, place.line) == (
        "subject",
        "sign.c",
        line_of(tmp_path, leak),
    )
    assert finding.path[0].function == "crypto_sign_signature"
    assert leak in finding.message
    if (name, target) == ("64-bit division", "m4-sim"):
        assert "inside __aeabi_uldivmod" in finding.message

    check = check_of(planted(tmp_path, twin), "taint", "--opt", level, target=target)
    assert (check.status, check.findings) == ("pass", ())
    assert check.detail.startswith("no secret branch, address or division in keygen, sign")


def test_a_call_into_the_c_library_does_not_reach_the_verifiers_division(tmp_path):
    toy.signature(
        tmp_path,
        top="volatile size_t divisor = 3;",
        sign="memset(sig + SALT_BYTES, 0, divisor);",
        verify="if (mlen % divisor == 7) return -1;",
        settings=CLAIMED,
    )
    assert check_of(tmp_path, "taint").status == "pass"


def failing_builds(result):
    return {
        (
            run.target,
            run.provenance.build.compiler.partition("-1")[0],
            run.provenance.build.flags[0],
        )
        for run in result.runs
        if run.check("taint").status != "pass"
    }


def test_the_matrix_shows_kyberslash_at_os_only(tmp_path):
    folder = planted(tmp_path, LEAKS[3][3])
    result = pqrig("run", folder, "--jobs", "taint", "--leak-matrix", *QUICK, "--json")
    assert (result.status, len(result.runs)) == (1, 6)
    assert failing_builds(result) == {("x86", "gcc", "-Os"), ("m4-sim", "arm-none-eabi-gcc", "-Os")}


def test_a_branch_that_the_compiler_adds(tmp_path):
    scan = (
        "uint32_t r = 0; for (uint32_t i = 0; i < 16; i++) "
        "r |= ((const uint32_t *)words)[i] & %s(0 - (uint32_t)(i == (sk[0] & 15u))); sink = r;"
    )

    def check(barrier):
        folder = planted(tmp_path, scan % barrier, lines_above="uint32_t words[16];")
        return check_of(folder, "taint", "--cc", "clang", "--opt", "O1")

    assert kinds(check("")) == {"branch"}
    assert check("opaque").status == "pass"


@pytest.mark.parametrize("target", TARGETS)
def test_coins_are_secret_and_messages_are_not(tmp_path, target):
    def status(name):
        branch = f"if ({name}[0] & 1) shake256(sig + 16, 1, sig, 1);"
        return check_of(
            toy.signature(tmp_path, sign=branch, settings=CLAIMED), "taint", target=target
        )

    assert (status("sig").status, status("m").status) == ("fail", "pass")


@pytest.mark.parametrize("target", TARGETS)
def test_declassification_in_source_and_in_the_manifest(tmp_path, target):
    in_source = planted(
        tmp_path / "a",
        f"crypto_declassify(sk, 1); {BRANCH}",
        lines_above='#include "crypto_declassify.h"',
    )
    check = check_of(in_source, "taint", target=target)
    assert (check.status, check.detail[-32:]) == ("pass", "self-declared: declassifications")

    other_file = "int reject(const unsigned char *p) { return p[0] > 200; }\nvoid look(void *p) {}"
    code = "look((void *)sk); out[0] = table[sk[2] & 15]; if (reject(sk + 9)) sink = table[0];"
    entries = (
        '[[declassify]]\nfunction = "reject"\nreason = "public"\n'
        '[[declassify]]\nfunction = "look"\nargument = 0\noffset = %d\nlength = 1\nreason = "r"\n'
        '[[declassify]]\nfunction = "gone"\nreason = "old"\n'
    )
    prototypes = "int reject(const unsigned char *); void look(void *);"
    for offset, found in ((2, set()), (3, {"address"})):
        folder = planted(tmp_path / "b", code, lines_above=prototypes, toml=entries % offset)
        check = check_of(toy.write(folder, {"other.c": other_file}), "taint", target=target)
        assert (kinds(check), kinds(check, "note")) == (found, {"stale waiver"})


def test_public_parts_of_the_key_are_not_secret(tmp_path):
    public = "[secrets.sk]\npublic = [[32, 32]]\n"
    for index, status in ((32, "pass"), (31, "fail")):
        folder = planted(tmp_path, INDEX.replace("sk[0]", f"sk[{index}]"), toml=public)
        check = check_of(folder, "taint")
        assert check.status == status
        assert check.detail.endswith("self-declared: public parts of its keys")


def test_a_kems_decapsulation_is_traced(tmp_path):
    leak = "if (pk[0] & 1) shake256(ss, 1, ct, 1);"
    (finding,) = check_of(toy.kem(tmp_path, decaps=leak, settings=CLAIMED), "taint").findings
    assert (finding.operation, finding.location.function) == ("decaps", "crypto_kem_dec")


def test_only_claimed_operations_can_fail(tmp_path):
    check = check_of(planted(tmp_path, BRANCH, {"constant_time": ["keygen"]}), "taint")
    assert check.status == "pass"
    assert "division in keygen on" in check.detail
    assert check.detail.endswith("sign: not constant-time, as declared")


def test_from_findings_to_a_reviewed_baseline(tmp_path):
    def verdict():
        result = run_json(tmp_path, "taint")
        return result.status, result.run.check("taint")

    planted(tmp_path, INDEX, settings={})
    status, check = verdict()
    assert (status, check.status, check.detail[:16]) == (4, "inconclusive", "1 site to review")

    assert "Added 1 site" in pqrig("baseline", tmp_path, "--target", "x86").out
    assert "unchanged" in pqrig("baseline", tmp_path, "--target", "x86").out
    assert verdict()[1].status == "inconclusive"  # until someone gives a reason
    entry = (tmp_path / "pqrig.toml").read_text().partition("\n")[2]
    entry = entry.replace('reason = ""', 'reason = "no cache here"')

    planted(tmp_path, INDEX, {}, lines_above="\n\n\nint unrelated;", toml=entry)
    status, check = verdict()
    assert (status, check.detail[-30:]) == (0, "self-declared: 1 accepted site")
    assert "no cache here" in check.findings[0].message

    planted(tmp_path, f"{INDEX}\n    out[1] = table[sk[1] & 7];", {}, toml=entry)
    status, check = verdict()
    assert (status, kinds(check)) == (1, {"address"})
    assert "sk[1] & 7" in check.findings[-1].message + check.findings[0].message

    planted(tmp_path, "", {}, toml=entry)
    status, check = verdict()
    assert (status, kinds(check, "note")) == (0, {"stale waiver"})


def test_waivers_may_live_outside_the_folder(tmp_path):
    folder, file = planted(tmp_path / "theirs", INDEX), tmp_path / "waivers.toml"
    assert pqrig("baseline", folder, "--target", "x86", "--output", file).status == 0
    file.write_text(file.read_text().replace('reason = ""', 'reason = "mine"'))
    assert check_of(folder, "taint").status == "fail"
    assert check_of(folder, "taint", "--waivers", file).status == "pass"


def test_when_valgrind_gives_up_there_is_no_verdict(tmp_path):
    # The processor takes a repeated prefix in its stride, and Valgrind cannot decode it.
    folder = planted(tmp_path, '__asm__ volatile(".byte 0xf2, 0xf3, 0x64, 0x65, 0x90");')
    result = run_json(folder, "taint")
    assert (result.status, result.run.check("taint").status) == (4, "inconclusive")
    assert result.run.check("taint").detail.startswith("could not check")
