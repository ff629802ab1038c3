"""Each planted fault is found, named and, where it has one, located."""

import shlex

import pytest
import toy
from driver import check_of, kinds, pqrig, run_json

pytestmark = pytest.mark.ci

DETACHED = {"operations": [*toy.ATTACHED, "sign_detached", "verify_detached"]}
SPARE_BIT = {"verify": "tag[31] = (tag[31] & 0x7f) | (sig[47] & 0x80);"}


def test_a_sound_scheme_passes_with_every_part_run(tmp_path):
    check = check_of(toy.write(tmp_path, toy.signature_files()), "test")
    assert (check.status, check.findings) == ("pass", ())
    for part in ("round trips", "in-place", "wrong inputs", "malformed", "bit flips", "ASan"):
        assert part in check.detail


FAULTS = {
    "empty message": ({"open": "if (smlen == size) return -1;"}, "round trip", "0-byte message"),
    "wrong length": (
        {"replace": {"(size_t)*mlen);": "(size_t)*mlen); ++*mlen;"}},
        "round trip",
        "opened has",
    ),
    "accepts all": ({"verify": "return 0;"}, "wrong input", "accepted a wrong pk"),
    "key ignored": (
        {"replace": {"&state, pk, CRYPTO_PUBLICKEYBYTES": "&state, pk, 0"}},
        "wrong input",
        "accepted a wrong pk",
    ),
    "message ignored": (
        {"replace": {"&state, m, mlen": "&state, m, 0"}},
        "wrong input",
        "accepted a changed message",
    ),
    "end of message ignored": (
        {"replace": {"&state, m, mlen": "&state, m, mlen == 59 ? 58 : mlen"}},
        "forgery",
        "never signed",
    ),
    "fixed key": ({"replace": {"randombytes(sk, 32)": "memset(sk, 7, 32)"}}, "constant", "same pk"),
    "zero signature": (
        {"verify": "if (!(sig[0] | sig[20] | sig[30] | sig[40] | sig[47])) return 0;"},
        "malformed input",
        "all zeros",
    ),
    "extra bytes": (
        {"replace": {"siglen != SALT": "siglen < SALT"}, "settings": DETACHED},
        "malformed input",
        "verify_detached accepted sig with a zero byte appended",
    ),
    "length underflow": (
        {"replace": {"smlen < size || ": ""}},
        "overrun",
        "read past the end of sm (0 bytes)",
    ),
    "short signature read": (
        {"open": "if (smlen && sm[40] == 1 && sm[41] == 2) return -1;"},
        "overrun",
        "in crypto_sign_open (sign.c:",
    ),
    "write past key": ({"keygen": "pk[32] = 0;"}, "overrun", "wrote past the end of pk (32 bytes)"),
    "write before key": ({"keygen": "pk[-1] = 0;"}, "overrun", "before the start of pk"),
    "declared too small": (
        {"replace": {"CRYPTO_BYTES          48": "CRYPTO_BYTES 47"}},
        "overrun",
        "past the end of sm",
    ),
    "rare long signature": ({"signed": "*smlen += sm[0] < 64;"}, "length", "at most"),
    "length not set": ({"replace": {"*mlen = smlen - size;": "return 0;"}}, "length", "without"),
    "key modified": ({"sign": "((uint8_t *)sk)[3]++;"}, "input modified", "byte 3 of sk"),
    "forward copy": (
        {
            "replace": {
                "memmove(sm + SALT_BYTES + TAG_BYTES, m, (size_t)mlen);": (
                    "for (size_t i = 0; i < mlen; i++) ((volatile uint8_t *)sm)[48 + i] = m[i];"
                )
            }
        },
        "overlap",
        "with m and sm at one address",
    ),
    "memcpy in place": ({"replace": {"memmove(m,": "memcpy(m,"}}, "overlap", "sm and opened"),
    "unwritten output": (
        {"replace": {"randombytes(sk, 32)": "randombytes(sk, 31)"}},
        "uninitialised",
        "depend on uninitialised memory",
    ),
    "uninitialised stack": (
        {"sign": "volatile uint8_t junk[4096]; sig[0] ^= junk[sig[1]];"},
        "uninitialised",
        "sm differs from byte 0",
    ),
    "uninitialised heap": (
        {"sign": "volatile uint8_t *p = malloc(99); sig[0] ^= p[70]; free((void *)p);"},
        "uninitialised",
        "sm differs from byte 0",
    ),
    "stack array overread": (
        {"verify": "volatile uint8_t *volatile p = tag; (void)p[TAG_BYTES];"},
        "memory error",
        "stack-buffer-overflow, read of size 1) in crypto_sign_verify (sign.c:",
    ),
    "signed overflow": (
        {"keygen": "volatile int big = 0x7fffffff; big += 1 + pk[0];"},
        "undefined behaviour",
        "in crypto_sign_keypair (sign.c:",
    ),
    "needs alignment": (
        {"verify": '__asm__ volatile("movaps (%0), %%xmm0" : : "r"(sig) : "xmm0");'},
        "crash",
        "in crypto_sign_verify (sign.c:",
    ),
    "null pointer": (
        {"sign": "*(volatile int *)0 = 1;"},
        "crash",
        "wrote address 0x0 in crypto_sign_signature (sign.c:",
    ),
    "assertion": ({"top": "#include <assert.h>", "sign": "assert(!sk);"}, "crash", "Assertion"),
    "quiet exit": ({"sign": "exit(0);"}, "exit", "exited with status 0"),
    "callee-saved register": (
        {"keygen": '__asm__ volatile("xor %r15d, %r15d");'},
        "calling convention",
        "did not restore r15",
    ),
}


@pytest.mark.parametrize(("plant", "kind", "words"), FAULTS.values(), ids=FAULTS)
def test_planted_fault(tmp_path, plant, kind, words):
    check = check_of(toy.signature(tmp_path, **plant), "test")
    assert check.status == "fail"
    assert any(f.kind == kind and words in f.message for f in check.findings), check.findings


def test_the_command_given_repeats_the_failure(tmp_path):
    folder = toy.signature(tmp_path / "my toy", signed="*smlen += sm[0] < 64;")
    first = check_of(folder, "test", "--seed", "77")
    assert "--seed 77" in first.repeat
    again = pqrig(*shlex.split(first.repeat)[1:], "--json")
    assert again.status == 1
    assert again.run.check("test").detail == first.detail


def test_open_may_use_as_much_output_as_the_signed_message(tmp_path):
    scratch = "if (m != sm) memset(m, 0, smlen);"
    assert check_of(toy.signature(tmp_path, open=scratch), "test").status == "pass"


@pytest.mark.parametrize(("claim", "status"), [("EUF-CMA", "pass"), ("SUF-CMA", "fail")])
def test_malleability_is_judged_by_the_claim(tmp_path, claim, status):
    check = check_of(toy.signature(tmp_path, settings={"claim": claim}, **SPARE_BIT), "test")
    (finding,) = check.findings
    assert (check.status, finding.kind) == (status, "malleable")
    assert "at 1 of 856 positions tried (of 856)" in finding.message
    assert finding.message.endswith("bits 383")


def test_a_spare_bit_is_not_taken_for_the_whole_when_few_are_tried(tmp_path):
    check = check_of(toy.signature(tmp_path, **SPARE_BIT), "test", "--budget", 1e-9)
    assert (check.status, "at 1 of 16 positions" in check.findings[0].message) == ("pass", True)


def test_overlap_is_only_noted_where_the_api_does_not_allow_it(tmp_path):
    folder = toy.signature(tmp_path, {"memmove(m,": "memcpy(m,"}, settings={"in_place": False})
    check = check_of(folder, "test")
    assert (check.status, kinds(check, "note")) == ("pass", {"overlap"})


def test_an_endless_loop_is_located_and_waited_for_once(tmp_path):
    folder = toy.signature(tmp_path, sign="for (volatile int spin = 1; spin;) {}")
    result = run_json(folder, "test,speed,stack", "--timeout", "1")
    assert result.status == 1
    details = {check.detail for check in result.run.checks[1:]}
    assert len(details) == 1
    assert "still running after 1 s in crypto_sign_signature (sign.c:" in details.pop()


def test_scratch_registers_are_overwritten_on_request(tmp_path):
    keep_across_hash = """
        unsigned long kept = 1;
        __asm__ volatile("movq %0, %%xmm15" : : "r"(kept) : "xmm15");
        shake256incctx unused;
        shake256_inc_init(&unused);
        __asm__ volatile("movq %%xmm15, %0" : "=r"(kept));
        pk[1] ^= (uint8_t)kept;"""
    folder = toy.signature(tmp_path, keygen=keep_across_hash)
    assert check_of(folder, "test").status == "pass"
    assert kinds(check_of(folder, "test", "--clobber-scratch")) == {"scratch registers"}
    assert check_of(toy.signature(tmp_path), "test", "--clobber-scratch").status == "pass"


def test_no_pass_without_the_sanitized_build(tmp_path):
    folder = toy.signature(
        tmp_path, top="#if defined __SANITIZE_ADDRESS__ || defined __clang__\n#error\n#endif"
    )
    result = run_json(folder, "test")
    assert (result.status, result.run.check("test").status) == (4, "inconclusive")


def test_gccs_sanitizers_are_read_too(tmp_path):
    plant, kind, words = FAULTS["stack array overread"]
    toy.signature(tmp_path, top="#ifdef __clang__\n#error\n#endif", **plant)
    (finding,) = check_of(tmp_path, "test").findings
    assert finding.kind == kind
    assert words in finding.message


@pytest.mark.parametrize(
    ("plant", "found"),
    [
        ({}, set()),
        ({"decaps": "pk[0] ^= 1;"}, {"round trip"}),
        ({"secret": "memset(input, 0, 32);"}, {"wrong input"}),
        (
            {"secret": "input[71] &= 0x7f;", "settings": {"claim": "IND-CCA2"}},
            {"malleable", "implicit rejection"},
        ),
        ({"secret": "memset(input + 34, 0, 38);"}, {"malleable"}),
    ],
    ids=["sound", "other secret", "key ignored", "spare bit", "ciphertext ignored"],
)
def test_kem(tmp_path, plant, found):
    check = check_of(toy.kem(tmp_path, **plant), "test")
    assert (check.status, kinds(check)) == ("fail" if found else "pass", found)
