"""What code claims is checked by default, and a run says what it has established."""

import shlex

import pytest
import toy
from driver import QUICK, check_of, kinds, pqrig, run_json
from jobs.test_taint_job import BRANCH, CLAIMED, INDEX, LEAKS, SUBJECT, planted

SIM = "m4-sim"
TARGETS = [SIM, pytest.param("x86", marks=pytest.mark.ci)]
KYBERSLASH = LEAKS[3][3]
WIPING = {
    "int crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {": (
        "__attribute__((noinline)) static int make(uint8_t *pk, uint8_t *sk) {"
    ),
    "int crypto_sign_signature(uint8_t *sig, LENGTH *siglen, const uint8_t *m, LENGTH mlen,\n"
    "                          const uint8_t *sk) {": (
        "int crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {\n"
        "    int status = make(pk, sk); pqrig_wipe_call(3000); return status;\n}\n"
        "__attribute__((noinline)) int crypto_sign_signature(uint8_t *sig, LENGTH *siglen,\n"
        "    const uint8_t *m, LENGTH mlen, const uint8_t *sk) {"
    ),
}
IN_A_REGISTER = {
    SIM: '"vldr s3, [%0]" : : "r"(sk) : "s3"',
    "x86": '"movd (%0), %%xmm9" : : "r"(sk) : "xmm9"',
}


def test_a_claim_covers_the_usual_levels_unless_it_names_its_builds(tmp_path):
    check = check_of(planted(tmp_path, KYBERSLASH), "taint", target=SIM)
    assert (check.status, "when built by arm-none-eabi-gcc -Os" in check.findings[0].message) == (
        "fail",
        True,
    )
    planted(tmp_path, KYBERSLASH, CLAIMED | {"constant_time_builds": ["gcc -O3", "-O2"]})
    check = check_of(tmp_path, "taint", target=SIM)
    assert (check.status, check.detail[-30:]) == ("pass", "nor with arm-none-eabi-gcc -O2")
    assert check_of(tmp_path, "taint", "--opt", "Os", target=SIM).status == "skipped"


@pytest.mark.ci
def test_a_claim_is_checked_with_clang(tmp_path):
    folder = planted(tmp_path, f"\n#ifdef __clang__\n{INDEX}\n#endif\n")
    (finding,) = check_of(folder, "taint").findings
    assert (finding.severity, "when built by clang" in finding.message) == ("failure", True)


def test_a_claim_cannot_name_a_program(tmp_path):
    result = run_json(
        toy.signature(tmp_path, settings={"constant_time_builds": ["sh -O3"]}), "taint"
    )
    assert (result.status, "constant_time_builds" in result.err) == (2, True)


def test_unreviewed_sites_are_no_success_and_those_of_the_key_lead(tmp_path):
    toy.signature(
        tmp_path,
        top=SUBJECT % BRANCH,
        sign="if (sig[0] & 1) shake256(sig + 16, 1, sig, 1); subject(sig + 16, sk);",
    )
    result = pqrig("run", tmp_path, "--target", SIM, *QUICK)
    lines = result.out.splitlines()
    assert result.status == 4
    assert (
        " ".join(lines[-2:])
        .strip()
        .endswith(
            "Established: correctness (test, kat skipped). "
            "Not established: constant time (taint: inconclusive)."
        )
    )
    first, second = (line for line in lines if "branches on a secret" in line)
    assert (first.split()[0], "on no long-term secret" in second) == ("subject", True)
    command = result.out.partition("to start: ")[2].splitlines()[0]
    assert "Added 2 sites" in pqrig(*shlex.split(command)[1:]).out


def test_a_verifier_that_nothing_can_check_is_no_success(tmp_path):
    folder = toy.signature(tmp_path, settings={"operations": ["verify"]}, verify="return 0;")
    result = pqrig("run", folder, "--target", SIM, *QUICK)
    assert (result.status, "Established: nothing." in result.out) == (4, True)


@pytest.mark.parametrize("target", TARGETS)
def test_residue_is_counted_and_fails_a_claim_to_wipe(tmp_path, target):
    def residue(**plant):
        toy.signature(
            tmp_path, WIPING, settings={"wipes": True}, top='#include "pqrig_wipe.h"', **plant
        )
        run = run_json(tmp_path, "taint", target=target).run
        assert run.figure("keygen", "residue", "max") == 0
        return run.figure("sign", "residue", "max"), kinds(run.check("taint"))

    wipe = "pqrig_wipe_call(3000);"
    assert residue(signed=wipe) == (0, set())
    assert residue(signed=f"{wipe} __asm__ volatile({IN_A_REGISTER[target]});") == (4, {"residue"})
    copy = "volatile uint8_t copy[24]; for (int i = 0; i < 24; i++) copy[i] = sk[i];"
    assert residue(signed=f"{copy} {wipe}") == (24, {"residue"})
