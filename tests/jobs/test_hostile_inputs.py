"""Mistakes that only the right input shows. The least of budgets must find them, on any target."""

from itertools import pairwise

import pytest
import toy
from driver import check_of, kinds, run_json
from hypothesis import given
from hypothesis import strategies as st
from pqrig.runner.jobs import spans

LEAST = ("--budget", "1e-9")
SIM = "m4-sim"
TARGETS = [SIM, pytest.param("x86", marks=pytest.mark.ci)]
BOARD = pytest.param("virtual:stm32f4discovery", marks=pytest.mark.slow)


def signing(length):
    return {"replace": {"&state, m, mlen": f"&state, m, {length}"}}


FAULTS = {
    "one block": (signing("mlen < 136 ? mlen : 136"), "forgery", "byte 599 of 600"),
    "8 bits of length": (signing("(uint8_t)mlen"), "forgery", "byte 599 of 600"),
    "16 bits of length": (signing("(uint16_t)mlen"), "forgery", "byte 65,835 of 65,836"),
    "a whole block": (signing("mlen == 136 ? 135 : mlen"), "forgery", "byte 135 of 136"),
    "any random signature": (
        {"sign": "sig[0] = 0;", "verify": "if (sig[0] % 255 > 1) return 0;"},
        "malformed input",
        "accepted random sm",
    ),
    "acceptance sticks": (
        {"verify": "static int ok; if (ok |= !memcmp(tag, sig + 16, 32)) return 0;"},
        "state",
        "accepted a wrong pk after valid inputs",
    ),
    "refusal sticks": (
        {
            "top": "static int dirty;",
            "open": "if (smlen < size) dirty = 1;",
            "verify": "tag[0] ^= dirty; dirty = 0;",
        },
        "state",
        "refused valid inputs after sm cut to 0",
    ),
    "refusal spoils the signer": (
        {"top": "static int dirty;", "open": "dirty = smlen < size;", "sign": "sig[0] ^= dirty;"},
        "state",
        "sign keeps state",
    ),
    "first key is kept": (
        {"sign": "static uint8_t k[64]; static int had; if (!had++) memcpy(k, sk, 64); sk = k;"},
        "round trip",
        "sample 1",
    ),
    "differences that cancel": (
        {"verify": "int d = 0, i = 32; while (i--) d ^= tag[i] ^ sig[16 + i]; return d;"},
        "malleable",
        "though neither alone",
    ),
    "short seed": (
        {"replace": {"randombytes(sk, 32)": "memset(sk, 0, 32); randombytes(sk, sizeof sk)"}},
        "randomness",
        "and needs at least 16",
    ),
    "key from part of the seed": (
        {"replace": {"sk, 32);\n    /* @keygen": "sk, 8);\n    /* @keygen"}},
        "randomness",
        "depends only on the first 15 of its 32",
    ),
    "last byte of the seed lost": (
        {"replace": {"randombytes(sk, 32);": "randombytes(sk, 32); sk[31] = 0;"}},
        "randomness",
        "ignores byte 31 of",
    ),
    "heap lost": ({"sign": "void *volatile p = malloc(40); (void)p;"}, "heap leak", "40 bytes"),
    "heap lost on refusal": (
        {"open": "void *volatile p = malloc(8); if (smlen < size) return -1; free(p);"},
        "heap leak",
        "cut to 0",
    ),
}


@pytest.mark.parametrize("target", [*TARGETS, BOARD])
@pytest.mark.parametrize(("plant", "kind", "words"), FAULTS.values(), ids=FAULTS)
def test_planted_fault(tmp_path, target, plant, kind, words):
    if "65,836" in words and target.startswith("virtual"):
        target = "virtual:nucleo-l4r5zi"  # the other has no room for such a message
    check = check_of(toy.signature(tmp_path, **plant), "test", *LEAST, target=target)
    assert check.status == "fail"
    assert any(f.kind == kind and words in f.message for f in check.findings), check.findings


def test_a_block_that_is_kept_is_no_leak_and_a_long_message_needs_room(tmp_path):
    cache = "static void *volatile table; if (!table) table = malloc(40);"
    toy.signature(tmp_path, sign=cache, top="volatile char ballast[70000];", keygen="*ballast = 0;")
    check = check_of(tmp_path, "test", target="m4-sim:stm32f407")
    assert (check.status, check.findings, "64 KiB" in check.detail) == ("pass", (), False)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("edit", "key", "span"),
    [
        ({"SALT_BYTES, TAG_BYTES) ?": "SALT_BYTES, 24) ?"}, "signature", [40, 8]),
        ({"&state, pk, CRYPTO_PUBLICKEYBYTES": "&state, pk, 31"}, "public_key", [31, 1]),
    ],
    ids=["signature", "key"],
)
def test_unread_bytes_are_in_doubt_until_declared(tmp_path, target, edit, key, span):
    result = run_json(toy.signature(tmp_path, edit), "test", target=target)
    (finding,) = (each for each in result.run.check("test").findings if each.kind == "unread")
    declaration = finding.message.rpartition("pqrig.toml: ")[2]
    assert (result.status, declaration) == (4, f"padding.{key} = [{span}]")
    with (tmp_path / "pqrig.toml").open("a") as file:
        file.write(declaration)
    check = check_of(tmp_path, "test", target=target)
    assert (check.status, kinds(check, "note")) == ("pass", {"malleable"})


@pytest.mark.ci
def test_a_comparison_that_stops_at_a_zero_byte(tmp_path):
    edit = {"memcmp(tag, sig + SALT_BYTES,": "strncmp((char *)tag, (char *)sig + SALT_BYTES,"}
    check = check_of(
        toy.signature(tmp_path, edit, settings={"claim": "SUF-CMA"}), "test", "--budget", 1
    )
    assert kinds(check) == {"malleable"}


@pytest.mark.parametrize(("fault", "found"), [("", set()), ("sk[9] = 0;", {"randomness"})])
def test_of_seeds_that_are_drawn_again_only_the_last_must_matter(tmp_path, fault, found):
    retrying = f"do {{ randombytes(sk, 32); {fault} shake256(pk, 1, sk, 32); }} while (*pk > 60);"
    toy.signature(tmp_path, {"randombytes(sk, 32);": retrying})
    check = check_of(tmp_path, "test", "--budget", 2, target=SIM)
    assert {finding.kind for finding in check.findings} == found


def test_a_key_of_which_each_signature_uses_half_is_read(tmp_path):
    half = "for (int i = 0; i < 32; i++) if (salt[i / 8] >> i % 8 & 1) {"
    edit = {
        "shake256_inc_absorb(&state, pk, CRYPTO_PUBLICKEYBYTES);": (
            f"{half} shake256_inc_absorb(&state, pk + i, 1); }}"
        )
    }
    check = check_of(toy.signature(tmp_path, edit), "test", target=SIM)
    assert (check.status, check.findings) == ("pass", ())


CONTEXTS = """
static void bind(uint8_t *digest, CONTEXT) {
    shake256incctx state;
    const uint8_t length = (uint8_t)ctxlen;
    shake256_inc_init(&state);
    shake256_inc_absorb(&state, &length, 1);
    shake256_inc_absorb(&state, ctx, ctxlen);
    shake256_inc_absorb(&state, m, mlen);
    shake256_inc_finalize(&state);
    shake256_inc_squeeze(digest, 32, &state);
}
int crypto_sign_signature_ctx(uint8_t *sig, size_t *siglen, CONTEXT, const uint8_t *sk) {
    uint8_t digest[32];
    bind(digest, m, mlen, ctx, ctxlen);
    return ctxlen > 255 ? -1 : crypto_sign_signature(sig, siglen, digest, 32, sk);
}
int crypto_sign_verify_ctx(const uint8_t *sig, size_t siglen, CONTEXT, const uint8_t *pk) {
    uint8_t digest[32];
    bind(digest, m, mlen, ctx, ctxlen);
    return ctxlen > 255 || crypto_sign_verify(sig, siglen, digest, 32, pk);
}"""
PROTOTYPES = """#include <stdint.h>
#define CONTEXT const uint8_t *m, size_t mlen, const uint8_t *ctx, size_t ctxlen
int crypto_sign_signature_ctx(uint8_t *sig, size_t *siglen, CONTEXT, const uint8_t *sk);
int crypto_sign_verify_ctx(const uint8_t *sig, size_t siglen, CONTEXT, const uint8_t *pk);"""


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({}, "changed contexts"),
        ({"&state, ctx, ctxlen": "&state, ctx, ctxlen & 127"}, "bit 2,038 of ctx flipped"),
        ({"&state, &length, 1": "&state, &length, 0"}, "begins with the context's last byte"),
        ({"ctxlen > 255 || ": ""}, "a context of 256 bytes for an empty one"),
    ],
    ids=["sound", "end unsigned", "length unsigned", "too long"],
)
def test_contexts(tmp_path, edit, words):
    operations = [*toy.ATTACHED, "sign_detached_ctx", "verify_detached_ctx"]
    edits = {"#include <stdint.h>": PROTOTYPES} | edit
    toy.signature(tmp_path, edits, settings={"operations": operations}, top=CONTEXTS)
    check = check_of(tmp_path, "test", *LEAST, target=SIM)
    assert (check.status, words in check.detail) == ("fail" if edit else "pass", True), check


def test_the_systems_generator_is_named_and_is_no_failure(tmp_path):
    edit = {"randombytes(sk, 32)": "(void)!getrandom(sk, 32, 0)"}
    toy.signature(tmp_path, edit, top="#include <sys/random.h>", files={"a.rsp": toy.rsp(1)})
    for target, jobs in (("x86", ["test", "kat"]), (SIM, ["build"])):
        result = run_json(tmp_path, "test,kat", target=target)
        assert result.status == 4
        assert all("from the system" in result.run.check(job).detail for job in jobs)


def test_each_file_may_declare_randombytes_in_its_own_way(tmp_path):
    wide = """int randombytes(unsigned char *, unsigned long long);
        void draw_salt(unsigned char *salt) { randombytes(salt, 16); }"""
    edit = {"randombytes(sig, SALT_BYTES);": "void draw_salt(unsigned char *); draw_salt(sig);"}
    toy.signature(tmp_path, edit, files={"salt.c": wide, "a.rsp": toy.rsp(2)})
    assert check_of(tmp_path, "kat", target=SIM).status == "pass"


@pytest.mark.ci
def test_a_product_that_gcc_narrows_is_seen_to_overflow(tmp_path):
    plant = "volatile uint16_t a = 60000, c; uint16_t x = a; c = x * x; (void)c;"
    assert kinds(check_of(toy.signature(tmp_path, sign=plant), "test")) == {"undefined behaviour"}


@pytest.mark.ci
def test_code_that_only_gcc_builds_is_sanitized_by_gcc(tmp_path):
    check = check_of(toy.signature(tmp_path, top="#ifdef __clang__\n#error\n#endif"), "test")
    assert (check.status, check.detail[-5:]) == ("pass", "(gcc)")


LOADS = {
    SIM: ".syntax unified; .thumb; .globl load; .thumb_func; load: ldrd r0, r1, [r0]; bx lr\n",
    "x86": ".globl load; load: vmovdqa (%rdi), %ymm0; vzeroupper; ret\n",
}


@pytest.mark.parametrize("target", TARGETS)
def test_alignment_that_data_has_by_luck_is_noted(tmp_path, target):
    for declared, notes in (("", {"alignment"}), ("_Alignas(32)", set())):
        top = f"void load(const int16_t *); {declared} const int16_t zetas[64] = {{1, 2}};"
        toy.signature(tmp_path, files={"load.S": LOADS[target]}, top=top, sign="load(zetas);")
        check = check_of(tmp_path, "test", target=target)
        assert (check.status, kinds(check, "note")) == ("pass", notes)


def test_a_wrong_result_is_traced_to_a_scratch_register_unasked(tmp_path):
    kept = """uint32_t kept;
        __asm__ volatile("vmov s15, %0" : : "r"(7) : "s15");
        shake256incctx unused;
        shake256_inc_init(&unused);
        __asm__ volatile("vmov %0, s15" : "=r"(kept));
        pk[1] ^= (uint8_t)kept;"""
    toy.signature(tmp_path, keygen=kept, files={"a.rsp": toy.rsp(1)})
    assert kinds(check_of(tmp_path, "kat", target=SIM)) == {"mismatch", "scratch registers"}


@pytest.mark.unit
@given(st.integers(0, 700))
def test_offsets_are_spread_evenly_and_each_comes_once(length):
    order = list(spans.spread(length))
    assert sorted(order) == list(range(length))
    first = sorted(order[:34])
    assert all(b - a <= max(length // 16, 1) for a, b in pairwise(first))


@pytest.mark.unit
@given(st.lists(st.integers(0, 5000), min_size=4, max_size=4).map(sorted))
def test_the_widest_span_is_found_in_few_steps(edges):
    start, offset, last, end = edges
    asked = []

    def holds(span):
        asked.append(span)
        return start <= span.start and span[-1] <= last

    assert spans.widest(offset, end + 1, holds) == range(start, last + 1)
    assert len(asked) <= 4 * (last - start + 2).bit_length()
