"""Saying where figures came from, and how far they may be trusted."""

from collections.abc import Iterable, Iterator, Sequence

from ..core.results import BUNDLED_OWNER, Run
from .cells import Absence, Cell, Verdict
from .evidence import sitting_of
from .needs import Need, Reading

NOTICEABLE_MARGIN = 0.025


def where(run: Run) -> str:
    environment = run.provenance.environment
    if environment.basis == "published":
        return f"Published by others, for {environment.machine}."
    return f"{environment.basis.capitalize()} on {run.target}."


def remarks(used: Sequence[tuple[Need, Reading]]) -> tuple[str, ...]:
    taken = [(need, reading) for need, reading in used if not need.is_length]
    targets = dict.fromkeys(need.target for need, _ in taken)
    return tuple(_how([pair for pair in taken if pair[0].target == each]) for each in targets)


def legend(cells: Sequence[Cell]) -> Iterator[str]:
    ours = [cell.ours for cell in cells if cell.ours]
    authors = [cell.authors for cell in cells if cell.authors]
    if any((each.margin or 0) >= NOTICEABLE_MARGIN for each in (*ours, *authors)):
        yield "± is the 95% interval that the sampling leaves."
    if any(each.verdict is Verdict.MATCHES for each in (*ours, *authors)):
        yield "= is a size that matches to the last digit printed."
    if any(each.verdict is Verdict.COMPARED for each in ours):
        yield (
            "Our cycles and stacks are of other code than the paper's, and often of another "
            "machine. Their ratio to the published figure compares the two, and reproduces nothing."
        )
    for tolerance in sorted({each.tolerance for each in ours if each.tolerance}):
        yield f"A length that varies matches if it is within {tolerance:g}%."
    if tolerances := sorted({each.tolerance for each in authors if each.tolerance}):
        limits = " or ".join(f"{tolerance:g}%" for tolerance in tolerances)
        yield f"The authors' means, medians and stacks count as reproduced within {limits}."
    if any(each.verdict is Verdict.COMPARED for each in authors):
        yield "The authors' other figures, and all from another machine, are only compared."
    if any(each.verdict is Verdict.UNDECIDED for each in authors):
        yield "What is undecided needs more --samples."
    if any(each.absent is Absence.NO_CODE for each in ours):
        yield "Schemes that pqrig does not ship are measured if --checkout names their code."


def of_setups(runs: Iterable[Run]) -> tuple[str, ...]:
    groups: dict[tuple[str, str], list[Run]] = {}
    for run in runs:
        groups.setdefault((_machine(run), run.provenance.build.compiler_version), []).append(run)
    return tuple(_setup(machine, compiler, group) for (machine, compiler), group in groups.items())


def in_full(runs: Sequence[Run]) -> tuple[str, ...]:
    return (*of_setups(runs), *_warnings(runs))


def of_sources(runs: Iterable[Run]) -> list[str]:
    sources: dict[tuple[str, ...], list[Run]] = {}
    for run in runs:
        source = run.provenance
        if source.environment.basis != "published":
            key = run.scheme, run.implementation, source.owner, source.revision.source_hash
            sources.setdefault(key, []).append(run)
    return [_source(sources[key]) for key in sorted(sources)]


def _how(taken: Sequence[tuple[Need, Reading]]) -> str:
    timed = [(need, reading) for need, reading in taken if need.job == "speed"]
    words = [where(taken[0][1].run).removesuffix(".")]
    if any(reading.unit == "ticks" for _, reading in timed):
        words.append("in ticks of its counter")
    if counts := {r.samples if n.steps else n.samples_in(r.run) for n, r in timed} - {0}:
        words.append(f"from {_span(counts)} sample{'s' * (counts != {1})}")
    on_host = [(need, reading.run) for need, reading in timed if need.is_timed_on_host]
    if len({(need.code, need.optimisation, need.operation) for need, _ in on_host}) > 1:
        sittings = {sitting_of(run) for _, run in on_host}
        is_together = len(sittings) == 1 and None not in sittings
        words.append("all timed in turns" if is_together else "each timed apart")
    return ", ".join(words) + "."


def _machine(run: Run) -> str:
    environment, conditions = run.provenance.environment, run.provenance.conditions
    parts = [f"{run.target}, {environment.basis}: {environment.machine}", environment.counter]
    parts += ["a virtual machine"] * bool(conditions.get("virtual_machine"))
    parts += [f"turbo {conditions['turbo']}"] if "turbo" in conditions else []
    parts += [f"timing model {environment.timing_model}"] * bool(environment.timing_model)
    parts += [f"harness {environment.harness}"] * (environment.basis != "published")
    return "; ".join(filter(None, parts))


def _setup(machine: str, compiler: str, runs: Sequence[Run]) -> str:
    sources = [run.provenance for run in runs]
    if sources[0].environment.basis == "published":
        return f"{machine}."
    levels = _listed(flag for source in sources for flag in source.build.flags[:1])
    days = sorted({f"{source.started:%Y-%m-%d}" for source in sources})
    return (
        f"{machine}; {compiler} {levels}; seed {_listed(str(source.seed) for source in sources)}; "
        f"pqrig {_listed(source.pqrig for source in sources)}; "
        f"{' to '.join(dict.fromkeys([days[0], days[-1]]))}."
    )


def _source(runs: Sequence[Run]) -> str:
    source = runs[0].provenance
    whose = "" if source.owner == BUNDLED_OWNER else f" ({source.owner})"
    hashing = _listed(run.provenance.build.hash_name for run in runs)
    return (
        f"{runs[0].scheme}/{runs[0].implementation}{whose}: "
        f"source {source.revision.source_hash[:12]}, "
        f"hash code {hashing}; run{'s' * (len(runs) > 1)} {_listed(run.id[:8] for run in runs)}."
    )


def _warnings(runs: Sequence[Run]) -> list[str]:
    """A caveat follows the sets that have it, which need not be all of their family."""
    lines: list[str] = []
    sets: dict[str, list[str]] = {}
    for run in runs:
        scheme = run.provenance.scheme
        if scheme.standing and ("broken" in scheme.standing or "withdrawn" in scheme.standing):
            lines.append(f"{scheme.family} is {scheme.standing}.")
        for finding in (finding for check in run.checks for finding in check.findings):
            if finding.kind == "caveat" and finding.message:
                sets.setdefault(finding.message, []).append(run.scheme)
    lines += (f"{_listed(names)}: {caveat}" for caveat, names in sets.items())
    return list(dict.fromkeys(lines))


def _listed(words: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(words))


def _span(counts: set[int]) -> str:
    return " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))
