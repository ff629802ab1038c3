"""Job `taint`: whether any branch, address or division that ran depended on a secret."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from ...core.catalog import FindingKind
from ...core.results import Finding, Status
from ...core.secrecy import Accepted, SecretLayout
from ...core.text import counted
from ..build.errors import BuildError
from ..build.platform import Flavour
from ..harness.target import Call, Fault, Leak
from .context import JobContext, Unavailable
from .inputs import InputGenerator, SampleId, require_success, sample_ids
from .leak_sites import LeakSite, sites_of
from .outcome import Outcome, note

_KINDS = {
    "branch": "branches on a secret",
    "address": "takes an address from a secret",
    "division": "divides with a secret",
}
_LINES_SHOWN = 3


@dataclass(frozen=True)
class Trace:
    sites: list[LeakSite]
    operations: list[str]
    calls: int
    gaps: list[str]
    """Why it may have missed a leak."""


def run(context: JobContext, inputs: InputGenerator) -> Outcome:
    if reason := context.recipe.platform.tracing_skip_reason:
        return Outcome(Status.SKIPPED, reason)
    if not _secret_operations(context):
        if untraced := _untraced(context):
            return Outcome(Status.SKIPPED, _as_declared(untraced))
        return Outcome(Status.SKIPPED, "none of its operations handles a secret")
    return _outcome(context, trace(context, inputs))


def trace(context: JobContext, inputs: InputGenerator) -> Trace:
    inputs.prepare()
    operations = _secret_operations(context)
    leaks: list[tuple[str, Leak]] = []
    count, gaps = 0, list[str]()
    for operation in operations:
        row = context.interface.operations[operation]
        most = 4 if row.measured else 1
        for batch in context.within_budget(f"tracing {operation}", 0.3, at_least=2, at_most=most):
            # Honest calls must work untraced, so what goes wrong after that is the tracer's doing.
            results = inputs.run(operation, sample_ids(batch))
            calls = [_with_secrets(context, result.call) for result in results]
            if row.hostile and batch.start == 0:  # the path that refuses is as secret as the other
                (foreign,) = inputs.values(row.hostile, [SampleId(1)])
                calls.append(replace(calls[0], inputs={**calls[0].inputs, row.hostile: foreign}))
            try:
                replies = context.run(calls, Flavour.TRACED)
                for result, reply in zip(results, replies, strict=False):
                    require_success(result.call, reply, {})
            except (Fault, BuildError) as problem:
                raise Unavailable(f"could not check: while traced, {problem}") from None
            leaks += ((operation, leak) for reply in replies for leak in reply.leaks)
            gaps += (f"{operation}: {reply.untraced}" for reply in replies if reply.untraced)
            count += len(calls)
    return Trace(sites_of(context, leaks), operations, count, gaps)


def _handling_secrets(context: JobContext) -> list[str]:
    rows, values = context.interface.operations, context.interface.values
    return [
        op for op in context.operations if any(values[name].secret for name in rows[op].buffers)
    ]


def _untraced(context: JobContext) -> list[str]:
    """Tracing a slow scheme where it is declared to leak would take long, and decide nothing."""
    implementation = context.implementation
    if not context.scheme.slow_keys or implementation.constant_time is None:
        return []
    return [op for op in _handling_secrets(context) if not implementation.claims(op)]


def _as_declared(untraced: Sequence[str]) -> str:
    return f"{', '.join(untraced)}: not constant-time, as declared, and not traced"


def _secret_operations(context: JobContext) -> list[str]:
    """Those claimed to be constant-time lead, so that a site they share counts against them."""
    untraced = _untraced(context)
    found = [op for op in _handling_secrets(context) if op not in untraced]
    return sorted(found, key=lambda operation: not context.implementation.claims(operation))


def _with_secrets(context: JobContext, call: Call) -> Call:
    layouts = context.implementation.scheme.parameters.secrets
    spans = [
        (name, offset, length)
        for name, value in call.inputs.items()
        if context.interface.values[name].secret
        for offset, length in layouts.get(name, SecretLayout()).secret_spans(len(value))
    ]
    return replace(call, secrets=tuple(spans))


def waiver_of(site: LeakSite, accepted: Sequence[Accepted]) -> Accepted | None:
    """One with a reason, if there is one."""
    covering = [a for a in accepted if a.covers(site.location.function, site.kind, site.text)]
    return max(covering, key=lambda entry: bool(entry.reason.strip()), default=None)


def _outcome(context: JobContext, traced: Trace) -> Outcome:
    implementation, image = context.implementation, context.image(Flavour.TRACED)
    waivers = implementation.waivers
    groups: dict[tuple[str, str, str, Accepted | None], list[LeakSite]] = {}
    for site in traced.sites:
        waiver = waiver_of(site, waivers.accepted)
        key = _classify(context, site, waiver), site.location.function, site.kind, waiver
        groups.setdefault(key, []).append(site)
    findings = [
        _finding(sites, verdict, waiver) for (verdict, _, _, waiver), sites in groups.items()
    ]
    findings += (
        note(
            FindingKind.STALE_WAIVER,
            f"no {entry.kind} was found in {entry.function}, which has a waiver",
        )
        for entry in waivers.accepted
        if not any(entry.covers(s.location.function, s.kind, s.text) for s in traced.sites)
    )
    findings += (
        note(
            FindingKind.STALE_WAIVER,
            f"no other source file calls {entry.function}, which is declassified",
        )
        for entry in waivers.declassify
        if entry.function not in image.cross_file_calls
    )

    def count(verdict: str) -> int:
        return sum(key[0] == verdict for key in groups)

    reliance = [counted(count("accepted"), "accepted site")] if count("accepted") else []
    if "crypto_declassify" in image.cross_file_calls or waivers.declassify:
        reliance.append("declassifications")
    layouts = implementation.scheme.parameters.secrets.values()
    if any(layout.public for layout in layouts) and not implementation.is_of_bundled_scheme:
        reliance.append("public parts of its keys")
    ours = implementation.trusted and not context.request.waivers
    given = ""
    if reliance:
        given = f"; {'given' if ours else 'self-declared:'} {' and '.join(reliance)}"
    outcome = partial(Outcome, findings=findings, self_declared=bool(reliance) and not ours)
    if count("failure"):
        return outcome(Status.FAIL, f"{counted(count('failure'), 'leaking site')}{given}")
    if count("review"):
        detail = f"{counted(count('review'), 'site')} to review{given}"
        return outcome(Status.INCONCLUSIVE, detail)
    if traced.gaps:
        return outcome(Status.INCONCLUSIVE, f"could not check all of {traced.gaps[0]}")
    unclaimed = {
        s.operation for key, sites in groups.items() if key[0] == "unclaimed" for s in sites
    }
    clean = [op for op in traced.operations if not unclaimed or implementation.claims(op)]
    if not clean:
        return Outcome(
            Status.SKIPPED, "it does not claim to be constant-time, and is not", findings
        )
    detail = f"no secret branch, address or division in {', '.join(clean)}"
    detail += f" on the paths of {counted(traced.calls, 'call')}{given}"
    if unclaimed:
        detail += f"; {', '.join(sorted(unclaimed))}: not constant-time, as declared"
    if untraced := _untraced(context):
        detail += f"; {_as_declared(untraced)}"
    return outcome(Status.PASS, detail)


def _classify(context: JobContext, site: LeakSite, waiver: Accepted | None) -> str:
    implementation = context.implementation
    if waiver:
        return "accepted" if waiver.reason.strip() else "review"
    if implementation.claims(site.operation):
        return "failure"
    if implementation.constant_time is not None:
        return "unclaimed"
    return "failure" if implementation.waivers.accepted else "review"


def _finding(sites: Sequence[LeakSite], verdict: str, waiver: Accepted | None) -> Finding:
    first = sites[0]
    what = _KINDS[first.kind] if first.proven else "divides, perhaps with a secret"
    what += f", inside {first.inside}" if first.inside else ""
    callers = " < ".join(dict.fromkeys(frame.function for frame in first.path))
    lines = [f"{first.location.function} {what} [{callers or first.operation}]"]
    if verdict == "accepted" and waiver:
        lines[0] += f"; accepted: {waiver.reason}"
    else:
        shown = [site for site in sites if site.location.file][:_LINES_SHOWN]
        lines += (f"  {s.location.file}:{s.location.line}: {s.text}" for s in shown)
        if len(sites) > _LINES_SHOWN:
            lines[-1] += f"  (and {len(sites) - len(shown)} more)"
    return Finding(
        kind=first.kind,
        message="\n".join(lines),
        severity=verdict if verdict in ("failure", "review") else "note",
        operation=first.operation,
        location=first.location,
        path=first.path,
    )
