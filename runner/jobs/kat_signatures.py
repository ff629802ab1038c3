"""The part of job `kat` that puts ACVP's and Wycheproof's cases to an implementation.

A case that its API cannot express is left out, and counted with the reason.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ...core.catalog import FindingKind
from ...core.results import Status
from ...core.text import counted
from ...core.vectors.signature_cases import SEED_BYTES, SignatureCase, SignatureCases
from ..harness.target import Call, Fault
from .context import JobContext
from .inputs import InputGenerator, SampleId
from .kat_replay import require_answers
from .outcome import Outcome, note


@dataclass(frozen=True)
class _Question:
    operation: str
    case: SignatureCase


def run(context: JobContext, file: SignatureCases, name: str, limit: int | None) -> Outcome:
    """Raises Fault at the first wrong answer."""
    questions: list[_Question] = []
    left_out: dict[str, list[SignatureCase]] = {}
    is_deterministic = any(any(case.coins) for case in file.cases) and _draws_no_coins(context)
    for case in file.cases:
        if is_deterministic and any(case.coins):
            left_out.setdefault("it signs deterministically", []).append(case)
            continue
        offered = [each for each in _operations_for(case) if each in context.operations]
        if reason := case.skip_reason or _skip_reason(context, case, offered):
            left_out.setdefault(reason, []).append(case)
        else:
            questions.append(_Question(offered[0], case))
    questions = questions[:limit]

    tolerated: list[SignatureCase] = []
    for batch in context.in_batches("known answers", len(questions)):
        for operation, group in groupby(questions[batch.start : batch.stop], lambda q: q.operation):
            tolerated += _ask(context, operation, [question.case for question in group])

    detail = f"{len(questions):,} of {counted(len(file.cases), 'case')} in {name}"
    if file.for_other_sets:
        detail += f", which has {file.for_other_sets:,} more for other sets"
    if left_out:
        detail += f"; {sum(map(len, left_out.values())):,} cannot be put to this API"
    notes = [
        note(
            FindingKind.LEFT_OUT,
            f"{counted(len(cases), 'case')} left out, from {cases[0].label}: {reason}",
        )
        for reason, cases in left_out.items()
    ]
    if tolerated:
        message = (
            f"it signs with {counted(len(tolerated), 'secret key')} out of range, from "
            f"{tolerated[0].label}; FIPS 204 asks for no check of a key from a trusted source"
        )
        notes.append(note(FindingKind.WRONG_INPUT, message))
    return Outcome(Status.PASS if questions else Status.SKIPPED, detail, notes)


def _draws_no_coins(context: JobContext) -> bool:
    signer = context.interface.kat_operations[1]
    if signer not in context.operations:
        return False
    (call,) = InputGenerator(context).calls(signer, [SampleId(0)])
    return context.run([call])[0].drawn == 0


def _operations_for(case: SignatureCase) -> list[str]:
    """Those that can express a case, the most direct first."""
    if case.action == "keygen":
        return ["keygen"]
    if case.internal:
        return [f"{case.action}_internal"]
    contexts = ("_ctx",) if case.values.get("ctx") else ("", "_ctx")
    return [f"{case.action}{form}{context}" for form in ("_detached", "") for context in contexts]


def _skip_reason(context: JobContext, case: SignatureCase, offered: Sequence[str]) -> str | None:
    if not offered:
        return f"it does not offer {' or '.join(_operations_for(case))}"
    if case.key_seed is not None and "keygen" not in context.operations:
        return "it does not offer keygen"
    if case.key_seed is not None:
        key, length, expected = "seed", len(case.key_seed), SEED_BYTES
    else:
        key = "sk" if case.action == "sign" else "pk"
        length, expected = len(case.values[key]), context.size_of(key)
    if length == expected:
        return None
    if case.valid:
        message = f"cannot take {key} of {length:,} bytes, only of {expected:,}"
        raise Fault(FindingKind.MISMATCH, message, Call(offered[0], about=case.label))
    return f"the API cannot be given {key} of a wrong length"


def _ask(
    context: JobContext, operation: str, cases: Sequence[SignatureCase]
) -> Iterator[SignatureCase]:
    """Yields the invalid cases that it accepted, and may accept."""
    cases = list(_with_keys(context, cases))
    if operation == "keygen":
        return
    row = context.interface.operations[operation]
    values = [_under_every_name(case.values) for case in cases]
    calls = [
        Call(operation, {n: v[n] for n in row.inputs}, tape=c.coins, about=c.label, tight=True)
        for c, v in zip(cases, values, strict=True)
    ]
    for case, known, call, reply in zip(cases, values, calls, context.run(calls), strict=True):
        if case.valid:
            require_answers(call, reply, known)
        elif reply.status == 0 and case.has_bad_secret_key:
            yield case
        elif reply.status == 0:
            raise Fault(FindingKind.MISMATCH, "accepted an invalid case", call)


def _with_keys(context: JobContext, cases: Sequence[SignatureCase]) -> Iterator[SignatureCase]:
    """Generates the keys of cases that give a seed, and checks them against the cases."""
    calls = {
        case.key_seed: Call("keygen", tape=case.key_seed, tight=True)
        for case in cases
        if case.key_seed
    }
    replies = dict(zip(calls, context.run(list(calls.values())), strict=True))
    for case in cases:
        if case.key_seed:
            call, reply = replace(calls[case.key_seed], about=case.label), replies[case.key_seed]
            require_answers(call, reply, case.values)
            yield replace(case, values={**case.values, **reply.outputs})
        else:
            yield case


def _under_every_name(values: Mapping[str, bytes]) -> dict[str, bytes]:
    """The operation table names a value after its maker. A signed message is sig, then m."""
    signature, message = values["sig"], values["m"]
    return {
        **values,
        **dict.fromkeys(("sig_ctx", "sig_internal"), signature),
        **dict.fromkeys(("sm", "sm_ctx"), signature + message),
        **dict.fromkeys(("opened", "opened_ctx"), message),
    }
