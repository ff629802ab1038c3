"""`compare` names the function where a wrong result begins."""

import pytest
import toy
from driver import QUICK, pqrig
from m4.support import SIM

STEPS = """
#define STEP __attribute__((noipa))
static uint8_t kept[8];
STEP void stir(uint8_t *bytes, int amount) {
    for (int i = 0; i < 8; i++) bytes[i] += amount + i;
}
STEP int weigh(const uint8_t *bytes) { return bytes[0] & 0x3f; }
STEP void keep(int value) { kept[5] = value; }
STEP void fill(uint8_t *out) { for (int i = 0; i < 8; i++) out[i] = i + 1; }
STEP void outer(uint8_t *key) {
    uint8_t copy[8];
    for (int i = 0; i < 8; i++) copy[i] = key[i] ^ 1;
    for (int round = 0; round < 3; round++) stir(copy, round);
    keep(copy[1]);
    while (weigh(copy) >= 128) {}
    stir(key, weigh(copy));
    fill(key + 8);
    for (int i = 0; i < 8; i++) key[i] = copy[i] ^ key[i] ^ kept[i];
}
"""
LARGER_FRAME = {"uint8_t copy[8];": "volatile char pad[40]; pad[0] = 1; uint8_t copy[8];"}
HARMLESS = {"    fill(key": "    for (int i = 8; i < 16; i++) key[i] = 0;\n    fill(key"}


def explanation(tmp_path, changes):
    edited = STEPS
    for old, new in changes.items():
        assert old in edited
        edited = edited.replace(old, new)
    for name, top in (("a", STEPS), ("b", edited)):
        toy.signature(tmp_path / name, top=top, keygen="outer(pk);", settings={"scheme": "toy"})
    result = pqrig("compare", tmp_path / "a", tmp_path / "b", "--target", SIM, *QUICK, "--json")
    findings = (finding for check in result.runs[1].checks for finding in check.findings)
    return [each.message for each in findings if each.kind == "first difference"]


@pytest.mark.parametrize(
    ("changes", "culprit", "effect"),
    [
        (
            {"amount + i;": "amount + i + (amount == 2 && i == 6);"} | LARGER_FRAME,
            "stir (call 3), in keygen > crypto_sign_keypair > outer [",
            "at byte 4 of its first argument",
        ),
        *(
            pytest.param(*case, marks=pytest.mark.ci)
            for case in (
                ({"= value;": "= value + 1;"}, "keep, in", "at byte 4 of kept"),
                ({"& 0x3f;": "| 0x40;"}, "weigh (call 2), in", "It returns with r0 = "),
                ({"key[i] ^ 1;": "key[i] ^ 3;"}, "outer, in", "It gives stir other data"),
                (
                    {"round < 3": "round < 2"},
                    "outer, in",
                    "It calls keep where the base calls stir",
                ),
                ({"copy[i] ^ key[i]": "copy[i] + key[i]"}, "outer, in", "of its first argument"),
                ({"= value;": "= *(volatile int *)0x70000000;"}, "keep, in", "It never returns"),
                ({"& 0x3f;": "| 0xc0;"}, "weigh (call 2), in", "It returns with r0 = "),
                ({"i < 8; i++) out": "i < 7; i++) out"} | HARMLESS, "fill, in", "first argument"),
            )
        ),
    ],
)
def test_the_function_that_was_changed_is_named(tmp_path, changes, culprit, effect):
    (message,) = explanation(tmp_path, changes)
    assert f"effects differ is {culprit}" in message
    assert effect in message


@pytest.mark.ci
def test_another_layout_is_no_difference(tmp_path):
    assert explanation(tmp_path, LARGER_FRAME) == []
