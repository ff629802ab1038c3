"""NIST's ACVP vector sets for ML-DSA, with their answers, as in internalProjection.json."""

from collections.abc import Iterator
from typing import Any, Literal

from ..errors import InputError
from ..model import validate
from ..text import excerpt
from .signature_cases import (
    DETERMINISTIC,
    NEEDS_MU,
    Action,
    Hex,
    JsonObject,
    SignatureCase,
    given,
    labelled,
)

_ACTIONS: dict[str, Action] = {"keyGen": "keygen", "sigGen": "sign", "sigVer": "verify"}
_ANSWERS = {"keygen": ("pk", "sk"), "sign": ("signature",), "verify": ("testPassed",)}
_WHERE_BOTH_ARE = "give internalProjection.json, which holds both prompts and answers"


class _Heading(JsonObject):
    algorithm: str
    mode: str = ""


class _Test(JsonObject):
    tc_id: int
    reason: str | None = None
    seed: Hex | None = None
    pk: Hex | None = None
    sk: Hex | None = None
    message: Hex | None = None
    context: Hex | None = None
    rnd: Hex | None = None
    signature: Hex | None = None
    test_passed: bool | None = None


class _Group(JsonObject):
    parameter_set: str | None = None
    deterministic: bool = False
    signature_interface: Literal["external", "internal"] = "internal"
    """Sets from before this key tested only the internal one, with one pk for a whole group."""
    pk: Hex | None = None
    pre_hash: Literal["pure", "preHash", "none"] = "none"
    external_mu: bool = False
    tests: list[_Test]

    @property
    def skip_reason(self) -> str | None:
        if self.pre_hash == "preHash":
            return "the API has no pre-hashed form"
        return NEEDS_MU if self.external_mu else None


class _VectorSet(JsonObject):
    test_groups: list[_Group]


def cases(document: Any, name: str) -> Iterator[SignatureCase]:
    heading = validate(_Heading, document, name)
    if heading.algorithm != "ML-DSA" or heading.mode not in _ACTIONS:
        raise InputError(
            f"{name}: is for {excerpt(f'{heading.algorithm} {heading.mode}', 1, 40)}; "
            f"of ACVP's vector sets pqrig reads ML-DSA {', '.join(_ACTIONS)}"
        )
    for group in validate(_VectorSet, document, name).test_groups:
        for test in group.tests:
            yield _case(_ACTIONS[heading.mode], group, test, name)


def _case(action: Action, group: _Group, test: _Test, name: str) -> SignatureCase:
    if group.parameter_set is None:
        raise InputError(f"{name}: a group has no parameterSet; {_WHERE_BOTH_ARE}")
    label = labelled(test.tc_id, test.reason or "")
    if group.skip_reason:
        return SignatureCase(group.parameter_set, label, action, {}, skip_reason=group.skip_reason)

    pk = group.pk if test.pk is None else test.pk
    rnd = DETERMINISTIC if group.deterministic else test.rnd
    signed = {"message": test.message, "signature": test.signature}
    needed = {
        "keygen": {"seed": test.seed, "pk": pk, "sk": test.sk},
        "sign": {"sk": test.sk or test.seed, "rnd": rnd, **signed},
        "verify": {"pk": pk, "testPassed": test.test_passed, **signed},
    }
    for key, value in needed[action].items():
        if value is None:
            advice = f"; {_WHERE_BOTH_ARE}" if key in _ANSWERS[action] else ""
            raise InputError(f"{name}: tcId {test.tc_id} has no {key}{advice}")

    return SignatureCase(
        group.parameter_set,
        label,
        action,
        given(pk=pk, sk=test.sk, m=test.message, ctx=test.context or b"", sig=test.signature),
        key_seed=test.seed if action == "keygen" or (action == "sign" and not test.sk) else None,
        coins=rnd or b"",
        valid=action != "verify" or bool(test.test_passed),
        internal=action != "keygen" and group.signature_interface == "internal",
    )
