"""The part of job `kat` that checks known answers of which only digests are kept."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache

from ...core.catalog import FindingKind
from ...core.manifest import KatVariant
from ...core.results import Finding
from ...core.text import counted
from ...core.vectors import rsp
from ...core.vectors.framing import FRAMINGS, split
from ...core.vectors.rsp import Case
from ..build.errors import BuildError
from ..harness.target import Fault
from .context import JobContext, Unavailable
from .kat_reference import makes_answers, reference_of
from .kat_replay import Mismatch, Replay, confirm, in_batches, mismatch, produce

_CASES_BESIDE_HOST = 2


def _checkpoints(variant: KatVariant) -> set[int]:
    return {*variant.files, *([1] if variant.nistkat else [])}


def _framings(context: JobContext, cases: Sequence[Case]) -> Iterator[Sequence[Case]]:
    """Code with only detached signatures leaves it to a test program how to join them."""
    yield cases
    for framing in FRAMINGS[1:] if "sign" in context.derived else ():
        parts = (split(case.values["sm"], context.size_of("sig")) for case in cases)
        yield [
            replace(c, values={**c.values, "sm": framing(*p)})
            for c, p in zip(cases, parts, strict=True)
        ]


def _matches(
    context: JobContext, variants: Mapping[str, KatVariant], cases: Sequence[Case]
) -> dict[str, dict[int, bool]]:
    """For each variant's digests that these cases reach, whether they are theirs."""
    scheme, interface = context.scheme, context.interface
    heading, framed = scheme.parameters.kat_heading or scheme.name, list(_framings(context, cases))

    @cache
    def digests(count: int) -> set[str]:
        """Of NIST's file, and of its cases alone, as PQClean and liboqs print them."""
        texts = (rsp.format_rsp(interface, heading, each[:count]) for each in framed)
        return {
            rsp.digest(form) for text in texts for form in (text, text.partition("\n\n")[2][:-1])
        }

    def matched(variant: KatVariant) -> dict[int, bool]:
        found = {n: known in digests(n) for n, known in variant.files.items() if n <= len(cases)}
        if variant.nistkat:
            found[1] = found.get(1, True) and variant.nistkat in digests(1)
        return found

    return {name: matched(variant) for name, variant in variants.items()}


def run(
    context: JobContext, variants: Mapping[str, KatVariant], limit: int
) -> tuple[str, KatVariant]:
    """Says which variant's digests are its own. Raises Mismatch if none are."""
    checkpoints = {count for variant in variants.values() for count in _checkpoints(variant)}
    count = max((c for c in checkpoints if c <= limit), default=min(checkpoints))
    cases = rsp.nist_inputs(context.scheme, count)
    if count > limit and (vouched := _through_the_host(context, variants, cases, limit)):
        return vouched
    return _match(context, variants, cases)[:2]


def _match(
    context: JobContext, variants: Mapping[str, KatVariant], cases: Sequence[Case]
) -> tuple[str, KatVariant, list[Replay]]:
    replays = [each for batch in in_batches(context, cases) for each in produce(context, batch)]
    results = [replay.result for replay in replays]
    every = _matches(context, variants, results)
    for name, matches in every.items():
        if matches and all(matches.values()):
            for batch in in_batches(context, results):
                confirm(context, batch)
            detail = (
                f"{max(matches)} of {counted(max(_checkpoints(variants[name])), 'case')} ({name})"
            )
            if not makes_answers(context):
                detail += f", by {context.interface.kat_operations[-1]} alone"
            return detail, variants[name], replays
    raise Mismatch(_explain(context, variants, every, replays))


def _through_the_host(
    context: JobContext, variants: Mapping[str, KatVariant], cases: Sequence[Case], limit: int
) -> tuple[str, KatVariant] | None:
    """A digest of all cases would take a slow target too long. So the same code matches it on the
    host, and the target must then repeat the first of those cases."""
    code = context.implementation
    on_host = (
        context.target.traits.slow and code.architecture is None and context.for_portable(code)
    )
    if not on_host or on_host.target.traits.slow:
        return None
    try:
        with closing(on_host):
            detail, variant, known = _match(on_host, variants, cases)
    except (Fault, BuildError):
        return None
    few = cases[: limit if context.request.cases else _CASES_BESIDE_HOST]
    for got, expected in zip(produce(context, few), known, strict=False):
        if finding := mismatch(context, got, expected.values, reference=expected):
            raise Mismatch(finding)
        confirm(context, [got.result])
    return f"{counted(len(few), 'case')} as on x86, which matches {detail}", variant


def _explain(
    context: JobContext,
    variants: Mapping[str, KatVariant],
    matches: Mapping[str, Mapping[int, bool]],
    replays: list[Replay],
) -> Finding:
    """A digest cannot say where the difference lies, but a reference that matches it can."""
    nearest = max(variants, key=lambda name: sum(matches[name].values()))
    try:
        with reference_of(context) as reference:
            theirs = produce(reference, [replay.case for replay in replays], under_test=False)
    except Unavailable:
        theirs = []
    if theirs and all(_matches(context, variants, [r.result for r in theirs])[nearest].values()):
        for got, expected in zip(replays, theirs, strict=True):
            if finding := mismatch(context, got, expected.values, reference=expected):
                return finding
    bad = min((count for count, ok in matches[nearest].items() if not ok), default=len(replays))
    good = max((count for count, ok in matches[nearest].items() if ok and count < bad), default=0)
    which = f"case {good}" if bad - good == 1 else f"one of cases {good} to {bad - 1}"
    message = f"{which} does not match its digest ({nearest}); --kat FILE.rsp would show where"
    return Finding(kind=FindingKind.MISMATCH, message=message)
