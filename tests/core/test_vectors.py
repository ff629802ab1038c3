import codecs

import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st
from pqrig.core.errors import InputError
from pqrig.core.manifest import Scheme
from pqrig.core.presets import KEM, SIGNATURE
from pqrig.core.vectors import drbg, rsp
from pqrig.core.vectors.rsp import Case

CLEAN = toy.rsp(3)


def parse(text):
    return rsp.parse_rsp(SIGNATURE, text if isinstance(text, bytes) else text.encode(), "f.rsp")


def test_generator_gives_nists_check_values():
    state = drbg.seeded(bytes(range(48)))
    assert state[32:].hex().upper() == "524121E913830C53F98BDFA5592B1BA1"
    cases = rsp.nist_inputs(Scheme(name="s", family="s", interface=SIGNATURE))
    assert cases[0].values["m"].hex().upper().startswith("D81C4D8D734FCBFBEADE3D3F8A039FAA")
    assert cases[99].seed.hex().upper().startswith("CB2E6226615393FC3BD4AB3A412AAA03")
    first, state = drbg.draw(drbg.seeded(cases[0].seed), 32)
    second, _ = drbg.draw(state, 32)
    assert (first[:4].hex(), second[:4].hex()) == ("7c9935a0", "8626ed79")


def test_kem_seeds_part_from_signature_seeds_after_the_first():
    signature, kem = (
        rsp.nist_inputs(Scheme(name="s", family="s", interface=kind), 2)
        for kind in (SIGNATURE, KEM)
    )
    assert signature[0].seed == kem[0].seed
    assert signature[1].seed != kem[1].seed


def test_a_file_is_written_back_byte_for_byte():
    assert rsp.format_rsp(SIGNATURE, "toy", parse(CLEAN)) == CLEAN


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.lower().encode(),
        CLEAN.upper().encode(),
        CLEAN.replace("\n", "\n\n\n").encode(),
        CLEAN.replace("\n\n", "\n").rstrip().encode(),
        CLEAN.replace(" = ", "=").replace("\n", " \t\n").encode(),
        CLEAN.replace("# toy", "# Légère").encode("cp1252"),
    ],
    ids=range(10),
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    assert parse(saved) == parse(CLEAN)


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        ("", "holds no cases"),
        (CLEAN[:-21], "line 28: sm has an odd number of digits"),
        (CLEAN[:-22], "line 27: smlen is 147, but 137 bytes follow"),
        (CLEAN[: CLEAN.rindex("smlen")], "case 2 has no sm"),
        (CLEAN.replace("pk = ", "pk = 0x", 1), "line 7: pk holds 'x'"),
        (CLEAN.replace("seed = 06", "seed = "), "seed has 47 bytes"),
        (CLEAN.replace("count = 1", "count = one"), "count is not a number"),
        (CLEAN.replace("sk = ", "ct = "), "unknown field ct"),
        (CLEAN.replace("seed = 6433", "# 6433"), "case 1 has no seed"),
        ("<html>", "line 1: expected `name = value`"),
        ("count = 0\nmlen = 1\nmsg = 00\npk =\nsk =\nsmlen =\nsm =\n", "the .req file"),
        ("pk = 00\nsm = 00\nvalid = maybe", "must be true or false"),
    ],
    ids=range(12),
)
def test_damage_is_named(damaged, cause):
    with pytest.raises(InputError, match=cause):
        parse(damaged)


def test_verification_cases_need_neither_count_nor_seed():
    first, second = parse("pk = AA\nmsg = 01\nsm = 0201\npk = BB\nsm = 03\nvalid = false\n")
    assert first == Case(0, None, {"pk": b"\xaa", "m": b"\x01", "sm": b"\x02\x01"})
    assert second == Case(1, None, {"pk": b"\xbb", "sm": b"\x03"}, valid=False)


@given(
    st.binary(max_size=9), st.binary(min_size=1, max_size=9), st.binary(min_size=48, max_size=48)
)
def test_any_case_survives_writing_and_reading(message, key, seed):
    case = Case(7, seed, {"m": message, "pk": key, "sk": key, "sm": message})
    assert parse(rsp.format_case(SIGNATURE, case)) == [case]


@given(st.integers(0, len(CLEAN)), st.integers(0, 40), st.binary(max_size=6))
def test_any_damage_is_refused_or_leaves_consistent_cases(at, removed, inserted):
    data = CLEAN.encode()
    try:
        cases = parse(data[:at] + inserted + data[at + removed :])
    except InputError:
        return
    assert all({"pk", "sm", "m"} <= case.values.keys() for case in cases)
