"""A scheme adds operations, or offers only some, and no job changes."""

import pytest
import toy
from driver import kinds, pqrig, run_json
from families import family

pytestmark = pytest.mark.ci

EXTRA = """
[values.nonce]
size = "16"
secret = true
[values.online]
size = "CRYPTO_BYTES"
[values.poly]
size = "4 * 16"
drawn = "bytes"
[values.transformed]
size = "4 * 16"
[operations.offline]
outputs = ["nonce"]
calls = ["toy_offline(nonce)"]
[operations.sign_online]
inputs = ["nonce", "m", "sk"]
outputs = ["online"]
modifies = ["nonce"]
calls = ["toy_online(online, nonce, m, len(m), sk)"]
[operations.verify_online]
inputs = ["online", "m", "pk"]
hostile = "online"
calls = ["crypto_sign_verify(online, len(online), m, len(m), pk)"]
[operations.transform]
inputs = ["poly"]
outputs = ["transformed"]
calls = ["toy_transform(transformed, poly)"]
"""
PROTOTYPES = """
int toy_offline(uint8_t *);
int toy_online(uint8_t *, uint8_t *, const uint8_t *, size_t, const uint8_t *);
int toy_transform(uint8_t *, const uint8_t *);
int crypto_sign_keypair(uint8_t *pk, uint8_t *sk);"""
DEFINITIONS = """
int toy_offline(uint8_t *nonce) { return randombytes(nonce, 16); }
int toy_online(uint8_t *sig, uint8_t *nonce, const uint8_t *m, size_t mlen, const uint8_t *sk) {
    memcpy(sig, nonce, 16);
    memset(nonce, 0, 16);
    tag_of(sig + 16, sk + 32, sig, m, mlen);
    return 0;
}
int toy_transform(uint8_t *out, const uint8_t *in) { shake256(out, 64, in, 64); return 0; }
int crypto_sign_keypair(uint8_t *pk, uint8_t *sk) {"""
OPERATIONS = [*toy.ATTACHED, "offline", "sign_online", "verify_online", "transform"]
JOBS = "test,kat,speed,stack,size,hashing"


def test_extra_operations_go_through_every_job(tmp_path):
    signature = "int crypto_sign_keypair(uint8_t *pk, uint8_t *sk)"
    replace = {f"{signature};": PROTOTYPES, f"{signature} {{": DEFINITIONS}
    folder = family(tmp_path, rest=EXTRA, offers=OPERATIONS, replace=replace)
    result = run_json(folder / "ref", JOBS, "--samples", "5")
    assert {check.status for check in result.run.checks} == {"pass"}, result.run.checks
    for metric in ("cycles", "stack", "hashing"):
        assert {m.operation for m in result.run.metrics if m.metric == metric} == set(OPERATIONS)


def verify_only(tmp_path, **plant):
    files = toy.signature_files(keygen="abort();", sign="abort();", **plant)
    return family(tmp_path, files, folder_keys='operations = ["verify"]')


def test_a_verifier_gets_its_inputs_from_the_reference(tmp_path):
    run = run_json(verify_only(tmp_path) / "fast", JOBS, "--samples", "5").run
    assert {check.status for check in run.checks} == {"pass"}, run.checks
    assert run.check("kat").detail.startswith("100 of 100 cases (ours), by verify alone; agrees")
    assert {metric.operation for metric in run.metrics} == {"verify", None}


def test_a_verifier_is_attacked_like_any_other(tmp_path):
    run = run_json(verify_only(tmp_path, verify="return 0;") / "fast", "test").run
    assert "wrong input" in kinds(run.check("test"))


def test_only_shared_operations_are_compared(tmp_path):
    folder = verify_only(tmp_path)
    result = pqrig("compare", folder / "ref", folder / "fast", "--samples", "4", "--json")
    assert [ratio["operation"] for ratio in result.document["ratios"]] == ["verify"]


def test_a_broken_reference_is_not_the_verifiers_failure(tmp_path):
    folder = verify_only(tmp_path)
    toy.write(folder / "ref", toy.signature_files(keygen="abort();"))
    result = run_json(folder / "fast", "test")
    assert (result.status, result.run.check("test").status) == (4, "inconclusive")
