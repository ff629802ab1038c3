"""A KEM's rejections, with a reference and without."""

import pytest
import toy
from driver import QUICK, check_of, kinds, pqrig, run_json

TARGETS = ["m4-sim", pytest.param("x86", marks=pytest.mark.ci)]
CCA = {"claim": "IND-CCA2"}
NEVER = {"compared": "mask = 0;"}
FAULTS = {
    "never": (NEVER, "does not reject"),
    "a mask of one bit": ({"compared": "mask &= 1;"}, "does not depend on bit 1 of bytes 16 to 31"),
    "a sign trick": (
        {"compared": "if ((again[39] ^ ct[39]) == 0x80) mask = 0;"},
        "does not reject",
    ),
    "half of the secret": (
        {"replace": {"sk[SEED_BYTES + i]": "sk[SEED_BYTES + i % 8]"}},
        "rejects with 8 secret bytes",
    ),
    "differences that cancel": (
        {"compared": "int d = 0, i = 40; while (i--) d ^= again[i] ^ ct[i]; mask = -!!d;"},
        "does not reject",
    ),
    "a constant secret": ({"keygen": "memset(sk + 16, 0, 16);"}, "only 0 are both secret"),
    "a public secret": ({"keygen": "memcpy(sk + 16, pk, 16);"}, "only 0 are both secret"),
    "zeros": ({"decapsulated": "if (mask) memset(ss, 0, 16);"}, "differs in 0 of 128 bits"),
    "the secret itself": (
        {"decapsulated": "if (mask) memcpy(ss, sk + 16, 8);"},
        "holds part of sk",
    ),
}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("plant", "words"), [({}, "round trips"), *FAULTS.values()], ids=["sound", *FAULTS]
)
def test_the_claim_alone_is_enough(tmp_path, target, plant, words):
    check = check_of(toy.fo_kem(tmp_path, settings=CCA, **plant), "test", target=target)
    assert kinds(check) - {"randomness"} == ({"implicit rejection"} if plant else set())
    assert words in check.detail


@pytest.mark.parametrize(("settings", "status"), [({}, 4), ({"claim": "IND-CPA"}, 0)])
def test_without_the_claim_it_is_in_doubt(tmp_path, settings, status):
    folder = toy.fo_kem(tmp_path, settings=settings, **NEVER)
    assert run_json(folder, "test", target="m4-sim").status == status


def test_a_changed_ciphertext_that_is_valid_is_no_failure(tmp_path):
    """Its plaintexts have a fixed weight, as Classic McEliece's do, and determine no coins."""
    weight = "int w = 0; for (int i = 0; i < 128; i++) w += plain[i / 8] >> i % 8 & 1;"
    edits = {
        "shake256(ct + SEED_BYTES, TAG_BYTES, plain, SEED_BYTES)": "memset(ct + 16, 7, TAG_BYTES)",
        "randombytes(plain, sizeof plain);": (
            "randombytes(plain, 16);"
            f"for (;; shake256(plain, 16, plain, 16)) {{ {weight} if (w == 64) break; }}"
        ),
    }
    folder = toy.fo_kem(tmp_path, edits, CCA, compared=f"{weight} if (w != 64) mask = 0xff;")
    check = check_of(folder, "test", "--budget", "1", target="m4-sim")
    assert check.status == "inconclusive" and "each with a key of its own" in check.detail
    with (tmp_path / "pqrig.toml").open("a") as file:
        file.write(check.findings[0].message.rpartition("pqrig.toml: ")[2])
    assert check_of(folder, "test", "--budget", "1", target="m4-sim").status == "pass"


def test_a_secret_that_is_derived_must_be_declared(tmp_path):
    edits = {
        "sk, SEED_BYTES);": "sk, 32);",
        "sk[SEED_BYTES + i]": "z[i]",
        "    encrypt(again,": "    uint8_t z[16]; shake128(z, 16, sk, 32);\n    encrypt(again,",
    }
    check = check_of(toy.fo_kem(tmp_path, edits, CCA), "test", target="m4-sim")
    assert check.status == "inconclusive"
    with (tmp_path / "pqrig.toml").open("a") as file:
        file.write(check.findings[0].message.rpartition("pqrig.toml: ")[2])
    assert check_of(tmp_path, "test", target="m4-sim").status == "pass"


def test_no_declaration_excuses_a_byte_of_the_true_key(tmp_path):
    toy.fo_kem(
        tmp_path, {"plain[i] ^= mask & (": "plain[i] ^= (i < 15 ? mask : mask & 0xfe) & ("}, CCA
    )
    with (tmp_path / "pqrig.toml").open("a") as file:
        file.write("secrets.sk.rejection = [16, 16]")
    assert check_of(tmp_path, "test", target="m4-sim").status != "pass"


def test_compare_gives_no_ratio_to_a_kem_that_does_not_reject(tmp_path):
    a, b = (
        toy.fo_kem(tmp_path / n, settings=CCA, **plant) for n, plant in (("a", {}), ("b", NEVER))
    )
    result = pqrig("compare", a, b, "--target", "m4-sim", "--samples", 2, *QUICK, "--json")
    assert [run.check("test").status for run in result.runs] == ["pass", "fail"]
    assert (result.status, result.document["ratios"]) == (1, [])


def test_rejections_equal_the_references(tmp_path):
    toy.fo_kem(tmp_path / "crypto_kem/toy/ref")
    other = toy.fo_kem(tmp_path / "crypto_kem/toy/opt", decapsulated="ss[3] ^= mask & 4;")
    check = check_of(other, "kat")
    assert check.detail.startswith(
        "decaps disagrees with the reference: decapsulated differs at byte 3"
    )
