"""Job `kat`: known answers, from files and digests; crafted cases; and the reference."""

from collections.abc import Iterator, Mapping, Sequence

from ...core.catalog import KAT, FindingKind
from ...core.errors import InputError
from ...core.manifest import KatVariant, Scheme
from ...core.request import Request
from ...core.results import Finding, Status
from ...core.text import counted
from ...core.vectors import VectorFile, rsp, vector_files
from ...core.vectors.rsp import Case
from ...core.vectors.signature_cases import SignatureCases
from ..harness.target import Fault
from ..sources.description import Implementation
from . import assembly_checks, kat_crafted, kat_reference, kat_signatures, randomness
from .context import JobContext, Unavailable
from .inputs import InputGenerator
from .kat_reference import makes_answers, reference_of
from .kat_replay import Mismatch, Replay, confirm, mismatch, produce
from .outcome import Outcome, note, review

_CASES_WHEN_SLOW = 10


def read_cases(scheme: Scheme, file: VectorFile) -> list[Case] | SignatureCases:
    """Raises InputError if the file is damaged, or is for another parameter set."""
    cases = vector_files.parse(scheme, file.data, file.name)
    if isinstance(cases, list) and (problem := _wrong_size(scheme, scheme.parameters.sizes, cases)):
        raise InputError(f"{file.name}: {problem}")
    return cases


def require_readable_vectors(implementations: Sequence[Implementation], request: Request) -> None:
    """A damaged file should show at once, and not after other runs."""
    for implementation in implementations if KAT in request.selected_jobs() else ():
        for file in [request.kat] if request.kat else implementation.vectors:
            read_cases(implementation.scheme, file)


def run(context: JobContext, inputs: InputGenerator) -> Outcome:
    if not set(context.interface.kat_operations) & set(context.operations):
        lacking = ", ".join(context.interface.kat_operations)
        return Outcome(Status.SKIPPED, f"it offers none of {lacking} here")
    try:
        if unrepeatable := randomness.system_generator(context, inputs):
            raise Unavailable(unrepeatable)
        if context.request.kat:
            return _against_file(context, context.request.kat, context.request.cases)
        return _against_own_evidence(context, inputs)
    except Mismatch as error:
        findings = [error.finding, *_version_notes(context)]
    except Fault as fault:
        findings = [fault.finding()]
    return Outcome.of("", [*findings, *assembly_checks.explain_wrong_result(context, inputs)])


def _version_notes(context: JobContext) -> list[Finding]:
    """A mismatch need not be a fault, if the scheme's name has stood for several things."""
    scheme = context.implementation.scheme
    if context.request.kat or not scheme.other_versions:
        return []
    message = (
        f"it was checked against version {scheme.version} of {scheme.name}, and may be of another. "
        f"{' '.join(scheme.other_versions.split())} "
        "To check it against answers of its own, give --scheme none --kat FILE.rsp"
    )
    return [note(FindingKind.VERSION, message)]


def _against_own_evidence(context: JobContext, inputs: InputGenerator) -> Outcome:
    implementation, variant = context.implementation, None
    limit = context.request.cases or (_CASES_WHEN_SLOW if context.target.traits.slow else None)
    evidence: list[str] = []
    findings: list[Finding] = []
    if variants := implementation.scheme.parameters.kat:
        detail, variant = _against_digests(context, variants, limit or rsp.NIST_CASES)
        evidence.append(detail)
    for file in implementation.vectors:
        outcome = _against_file(context, file, limit)
        findings += outcome.findings
        if outcome.status is Status.PASS:
            evidence.append(outcome.detail)
        else:
            findings.append(review(FindingKind.LEFT_OUT, outcome.detail))
    severity = note if evidence else review
    findings += (severity(FindingKind.LEFT_OUT, each) for each in implementation.unread_answers)
    if variant and variant.version:
        evidence[0] += f": it is of version {variant.version}, not {implementation.scheme.version}"
        message = "it is another version, so it was not compared with the reference"
        return Outcome.of("; ".join(evidence), [note(FindingKind.VERSION, message), *findings])

    if count := kat_crafted.run(context, variant):
        evidence.append(counted(count, "crafted case"))
    if implementation.reference:
        try:
            detail, notes = kat_reference.compare(context, inputs, variant)
            evidence.append(detail)
            findings += notes
        except Unavailable as problem:
            if not evidence:
                raise
            findings.append(note(FindingKind.REFERENCE, str(problem)))
    if not (evidence or findings):
        reason = "it has no digests, no .rsp file and no reference; give --kat or --scheme"
        return Outcome(Status.SKIPPED, reason)
    return Outcome.of("; ".join(evidence), findings)


def _in_batches(context: JobContext, cases: Sequence[Case]) -> Iterator[Sequence[Case]]:
    for batch in context.in_batches("known answers", len(cases)):
        yield cases[batch.start : batch.stop]


def _wrong_size(scheme: Scheme, sizes: Mapping[str, int], cases: Sequence[Case]) -> str | None:
    for case in cases:
        for name, value in case.values.items():
            kind = scheme.interface.values[name]
            if not (kind.variable or kind.drawn) and len(value) != sizes.get(name, len(value)):
                return (
                    f"case {case.count}: {name} has {len(value):,} bytes, "
                    f"but {scheme.name} has {sizes[name]:,}"
                )
    return None


def _against_file(context: JobContext, file: VectorFile, limit: int | None) -> Outcome:
    every = read_cases(context.implementation.scheme, file)
    short_name = file.name.rpartition("/")[2]
    if isinstance(every, SignatureCases):
        return kat_signatures.run(context, every, short_name, limit)
    if problem := _wrong_size(context.implementation.scheme, context.image().sizes, every):
        raise Mismatch(Finding(kind=FindingKind.MISMATCH, message=problem))
    # A limit may cut how many are tried, but not that some must be refused.
    cases = every[:limit] + [case for case in every[len(every[:limit]) :] if not case.valid][:limit]
    replayed = 0
    for batch in _in_batches(context, cases):
        seeded = [case for case in batch if case.seed and makes_answers(context)]
        for replay in produce(context, seeded):
            if finding := mismatch(context, replay, replay.case.values):
                raise Mismatch(finding)
        confirm(context, batch)
        replayed += len(seeded)
    detail = f"{len(cases):,} of {counted(len(every), 'case')} in {short_name}"
    if replayed < len(cases):
        which = f"{len(cases) - replayed:,} of them " if replayed else ""
        detail += f", {which}by {context.interface.kat_operations[-1]} alone"
    return Outcome.of(detail)


def _checkpoints(variant: KatVariant) -> set[int]:
    return {*variant.files, *([1] if variant.nistkat else [])}


def _matched(scheme: Scheme, variant: KatVariant, cases: Sequence[Case]) -> dict[int, bool]:
    """For each of the variant's digests that these cases reach, whether it is theirs."""
    heading = scheme.parameters.kat_heading or scheme.name
    matches = {
        count: rsp.digest(rsp.format_rsp(scheme.interface, heading, cases[:count])) == known
        for count, known in variant.files.items()
        if count <= len(cases)
    }
    if variant.nistkat:
        first = rsp.digest(rsp.format_case(scheme.interface, cases[0]))
        matches[1] = matches.get(1, True) and first == variant.nistkat
    return matches


def _against_digests(
    context: JobContext, variants: Mapping[str, KatVariant], limit: int
) -> tuple[str, KatVariant]:
    scheme = context.implementation.scheme
    checkpoints = {count for variant in variants.values() for count in _checkpoints(variant)}
    count = max((c for c in checkpoints if c <= limit), default=min(checkpoints))
    cases = rsp.nist_inputs(scheme, count)
    replays = [each for batch in _in_batches(context, cases) for each in produce(context, batch)]
    results = [replay.result for replay in replays]
    for name, variant in variants.items():
        matches = _matched(scheme, variant, results)
        if matches and all(matches.values()):
            for batch in _in_batches(context, results):
                confirm(context, batch)
            detail = f"{max(matches)} of {counted(max(_checkpoints(variant)), 'case')} ({name})"
            if not makes_answers(context):
                detail += f", by {context.interface.kat_operations[-1]} alone"
            return detail, variant
    raise Mismatch(_explain(context, variants, replays))


def _explain(
    context: JobContext, variants: Mapping[str, KatVariant], replays: list[Replay]
) -> Finding:
    """A digest cannot say where the difference lies, but a reference that matches it can."""
    scheme, results = context.implementation.scheme, [replay.result for replay in replays]
    matches = {name: _matched(scheme, variant, results) for name, variant in variants.items()}
    nearest = max(variants, key=lambda name: sum(matches[name].values()))
    try:
        with reference_of(context) as reference:
            theirs = produce(reference, [replay.case for replay in replays], under_test=False)
    except Unavailable:
        theirs = []
    if theirs and all(_matched(scheme, variants[nearest], [r.result for r in theirs]).values()):
        for got, expected in zip(replays, theirs, strict=True):
            if finding := mismatch(context, got, expected.values, reference=expected):
                return finding
    bad = min((count for count, ok in matches[nearest].items() if not ok), default=len(replays))
    good = max((count for count, ok in matches[nearest].items() if ok and count < bad), default=0)
    which = f"case {good}" if bad - good == 1 else f"one of cases {good} to {bad - 1}"
    message = f"{which} does not match its digest ({nearest}); --kat FILE.rsp would show where"
    return Finding(kind=FindingKind.MISMATCH, message=message)
