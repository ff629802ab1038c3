"""Project Wycheproof's files for ML-DSA: verify, sign_seed and sign_noseed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from ..errors import InputError
from ..model import validate
from ..text import excerpt
from .signature_cases import (
    DETERMINISTIC,
    NEEDS_MU,
    Hex,
    JsonObject,
    SignatureCase,
    given,
    labelled,
)


class _Heading(JsonObject):
    algorithm: str


class _Test(JsonObject):
    tc_id: int
    comment: str = ""
    flags: tuple[str, ...] = ()
    msg: Hex | None = None
    mu: Hex | None = None
    ctx: Hex | None = None
    rnd: Hex | None = None
    sig: Hex
    result: Literal["valid", "invalid", "acceptable"]


class _Group(JsonObject):
    type: Literal["MlDsaVerify", "MlDsaSign"]
    public_key: Hex | None = None
    private_key: Hex | None = None
    private_seed: Hex | None = None
    tests: list[_Test]


class _File(_Heading):
    test_groups: list[_Group]


def cases(document: Any, name: str) -> Iterator[SignatureCase]:
    algorithm = validate(_Heading, document, name).algorithm
    if not algorithm.startswith("ML-DSA"):
        raise InputError(
            f"{name}: is for {excerpt(algorithm, 1, 40)}; "
            "of Wycheproof's files pqrig reads those for ML-DSA"
        )
    for group in validate(_File, document, name).test_groups:
        for test in group.tests:
            yield _case(algorithm, group, test, name)


def _case(algorithm: str, group: _Group, test: _Test, name: str) -> SignatureCase:
    signs = group.type == "MlDsaSign"
    if signs and group.private_key is None and group.private_seed is None:
        raise InputError(f"{name}: tcId {test.tc_id} has no privateKey or privateSeed")
    if not signs and group.public_key is None:
        raise InputError(f"{name}: tcId {test.tc_id} has no publicKey")
    if test.msg is None and test.mu is None:
        raise InputError(f"{name}: tcId {test.tc_id} has no msg")

    case = SignatureCase(
        algorithm,
        labelled(test.tc_id, test.comment),
        "sign" if signs else "verify",
        given(
            pk=group.public_key, sk=group.private_key, m=test.msg, ctx=test.ctx or b"", sig=test.sig
        ),
        key_seed=group.private_seed if signs else None,
        coins=(test.rnd or DETERMINISTIC) if signs else b"",
        valid=test.result == "valid",
        has_bad_secret_key=signs and "InvalidPrivateKey" in test.flags,
    )
    if test.result == "acceptable":
        return replace(case, skip_reason="either verdict is acceptable")
    return replace(case, skip_reason=NEEDS_MU) if test.msg is None else case
