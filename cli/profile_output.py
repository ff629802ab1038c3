"""Profiles in the terminal, and as JSON. Every figure is the mean over the samples."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from ..core.text import counted
from ..report.flame_graph import Flame
from ..report.table import Table
from ..report.writers.terminal import text
from ..runner.engine.profile import Profiled
from ..runner.harness.profile import Cause, InstructionCost
from ..runner.jobs.profiler import Breakdown, FunctionCycles, Inside
from .run_output import scheme_status
from .terminal import line, print_table

_SOURCE_WIDTH = 80


def _mean(total: int, samples: int) -> int | float:
    return total // samples if total % samples == 0 else round(total / samples, 2)


def _percent(part: int, whole: int) -> float:
    return round(100 * part / max(whole, 1), 2)


def _cycles(total: int, breakdown: Breakdown) -> str:
    return f"{total / breakdown.samples:,.0f}"


def _count(total: int, breakdown: Breakdown) -> str:
    return f"{total / breakdown.samples:,.1f}".removesuffix(".0")


def _share(part: int, whole: int) -> str:
    return f"{100 * part / max(whole, 1):.1f}"


def _titles(profiles: Sequence[Profiled]) -> list[str]:
    return [
        f"{letter}{each.run.scheme}/{each.run.implementation}, "
        f"{each.operation}: {_cycles(each.breakdown.cycles, each.breakdown)} {each.breakdown.unit}"
        for letter, each in zip(("A  ", "B  ") if profiles[1:] else ("",), profiles, strict=True)
    ]


def _caption(profiled: Profiled) -> str:
    source = profiled.run.provenance
    build, environment = source.build, source.environment
    counter, origin = profiled.breakdown.counter, f"{environment.basis}: {environment.machine}"
    return (
        f"{f'instructions executed, counted by {counter}' if counter else origin}; {build.label}; "
        f"hash library: {build.hash_name}; "
        f"mean of {counted(profiled.breakdown.samples, 'sample')}, seed {source.seed}"
    )


def flames(profiles: Sequence[Profiled]) -> list[Flame]:
    return [
        Flame(
            title + scheme_status(each.run).plain,
            _caption(each),
            found.stacks,
            found.samples,
            found.unit,
        )
        for title, each in zip(_titles(profiles), profiles, strict=True)
        for found in [each.breakdown]
    ]


def print_profiles(profiles: Sequence[Profiled], top: int | None, by_instruction: bool) -> None:
    for title, each in zip(_titles(profiles), profiles, strict=True):
        line(text(title, "bold"), scheme_status(each.run))
        line(text(_caption(each), "dim"))
        for note in each.breakdown.notes:
            line(text(f"note: {note}", "yellow"))
        if each.inside:
            _print_inside(each.breakdown, each.inside, by_instruction)
            line()
            _print_causes_and_peaks([each])
            line()
    whole = [each.breakdown for each in profiles if not each.inside]
    if len(whole) == 1:
        _print_functions(whole[0], top)
    elif whole:
        _print_side_by_side(whole[0], whole[1], top)
    if whole and not whole[0].counter:
        line()
        _print_causes_and_peaks(profiles)


def _print_causes_and_peaks(profiles: Sequence[Profiled]) -> None:
    if profiles[0].breakdown.counter:
        return
    sides = list(zip(("A ", "B ") if profiles[1:] else ("",), profiles, strict=True))
    totals = [
        (title, total, each.breakdown)
        for letter, each in sides
        for title, total in [
            *([("function", each.inside.total)] if each.inside and each.inside.lines else []),
            (f"{letter}operation", each.breakdown.total),
        ]
    ]

    def row(cause: Cause | None) -> Iterator[str]:
        yield cause or "one for each instruction"
        for _, total, breakdown in totals:
            cycles = total.extra.get(cause, 0) if cause else total.count
            yield from (_cycles(cycles, breakdown), _share(cycles, total.cycles))

    causes = [cause for cause in Cause if any(cause in total.extra for _, total, _ in totals)]
    causes.sort(key=lambda cause: [-total.extra.get(cause, 0) for _, total, _ in totals])
    columns = [name for title, _, _ in totals for name in (title, "%")]
    print_table(Table.of(["cycles by reason"], columns, [[*row(c)] for c in (None, *causes)]))
    for letter, each in sides:
        if frames := each.breakdown.stack_peak:
            depths = accumulate(size for _, size in frames)
            rows = [(n, f"{s:,}", f"{d:,}") for (n, s), d in zip(frames, depths, strict=True)]
            line()
            print_table(Table.of([f"{letter}calls at the stack's peak"], ["bytes", "depth"], rows))


def _causes(cost: InstructionCost) -> str:
    """For each time that the instruction is reached."""
    means = ((cause, cycles / max(cost.count, 1)) for cause, cycles in cost.extra.items())
    return ", ".join(f"{cause} {mean:+.{2 if abs(mean) < 1 else 3}g}" for cause, mean in means)


def _print_top(figures: Sequence[str], rows: Sequence[Sequence[str]], total: int) -> None:
    print_table(Table.of(["function"], figures, rows))
    if hidden := total - len(rows):
        line(text(f"and {counted(hidden, 'more function')}; --top 0 shows all", "dim"))


def _print_functions(breakdown: Breakdown, top: int | None) -> None:
    rows = [
        (
            each.name,
            _count(each.calls, breakdown),
            _cycles(each.inclusive, breakdown),
            _share(each.inclusive, breakdown.cycles),
            _cycles(each.own, breakdown),
            _share(each.own, breakdown.cycles),
            f"{each.inclusive / each.calls:,.0f}" if each.calls else "-",
        )
        for each in breakdown.functions[:top]
    ]
    _print_top(["calls", "inclusive", "%", "own", "%", "per call"], rows, len(breakdown.functions))


def _print_side_by_side(a: Breakdown, b: Breakdown, top: int | None) -> None:
    sides = [{each.name: each for each in breakdown.functions} for breakdown in (a, b)]
    pairs = {name: [side.get(name) for side in sides] for name in sides[0] | sides[1]}

    def weight(name: str) -> int:
        return max(each.inclusive for each in pairs[name] if each)

    def cells(each: FunctionCycles | None, breakdown: Breakdown) -> Iterator[str]:
        yield _count(each.calls, breakdown) if each else "-"
        yield _cycles(each.inclusive, breakdown) if each else "-"
        yield _cycles(each.own, breakdown) if each else "-"

    columns = [f"{letter} {what}" for letter in "AB" for what in ("calls", "inclusive", "own")]
    rows: list[Sequence[str]] = []
    for name in sorted(pairs, key=weight, reverse=True)[:top]:
        in_a, in_b = pairs[name]
        ratio = (
            f"{in_b.inclusive / in_a.inclusive:.3f}" if in_a and in_b and in_a.inclusive else "-"
        )
        rows.append((name, *cells(in_a, a), *cells(in_b, b), ratio))
    _print_top([*columns, "B/A"], rows, len(pairs))


def _print_inside(breakdown: Breakdown, inside: Inside, by_instruction: bool) -> None:
    if not inside.lines:
        line(f"{inside.name} did not run in this operation")
        return
    own, share = _cycles(inside.cycles, breakdown), _share(inside.cycles, breakdown.cycles)
    line(f"{inside.name}: {own} {breakdown.unit} of its own, {share}% of the operation")
    if by_instruction:
        labels, figures = ["address", "line", "instruction"], ["times", "cycles", "%", "each"]
        labels += [] if breakdown.counter else ["reasons"]
        rows = [
            (
                *(f"{each.address:08x}", _location(each.file, each.line), each.text),
                *([] if breakdown.counter else [_causes(cost)]),
                *(_count(cost.count, breakdown), _cycles(cost.cycles, breakdown)),
                _share(cost.cycles, inside.cycles),
                f"{cost.cycles / max(cost.count, 1):.2f}",
            )
            for each, cost in inside.instructions
        ]
    else:
        labels, figures = ["line", "source"], ["instructions", "cycles", "%"]
        rows = [
            (
                *(_location(each.file, each.line), each.source[:_SOURCE_WIDTH]),
                *(_count(each.instructions, breakdown), _cycles(each.cycles, breakdown)),
                _share(each.cycles, inside.cycles),
            )
            for each in inside.lines
        ]
    if breakdown.counter:  # the other columns would say the same again
        kept = len(labels) + 1
        figures, rows = ["instructions", "%"], [(*row[:kept], row[kept + 1]) for row in rows]
    print_table(Table.of(labels, figures, rows))


def _location(file: str | None, number: int | None) -> str:
    return f"{file.rpartition('/')[2]}:{number}" if file else "-"


def as_json(profiled: Profiled) -> dict[str, Any]:
    run, breakdown, inside = profiled.run, profiled.breakdown, profiled.inside
    samples = breakdown.samples
    document: dict[str, Any] = {
        "run": run.id,
        "operation": profiled.operation,
        "basis": run.provenance.environment.basis,
        "samples": samples,
        "unit": breakdown.unit,
        breakdown.unit: _mean(breakdown.cycles, samples),
        "functions": [
            {
                "name": each.name,
                "calls": _mean(each.calls, samples),
                "inclusive": _mean(each.inclusive, samples),
                "inclusive_percent": _percent(each.inclusive, breakdown.cycles),
                "own": _mean(each.own, samples),
                "own_percent": _percent(each.own, breakdown.cycles),
            }
            for each in breakdown.functions
        ],
    }
    if inside:
        document["function"] = {
            "name": inside.name,
            "lines": _averaged([vars(each) for each in inside.lines], breakdown),
            "instructions": _averaged(
                [
                    vars(each)
                    | {"count": cost.count, "cycles": cost.cycles}
                    | _reasons(cost, breakdown)
                    for each, cost in inside.instructions
                ],
                breakdown,
            ),
        } | _reasons(inside.total, breakdown)
    if not breakdown.counter:
        document["instructions"] = _mean(breakdown.total.count, samples)
        document["stack_peak"] = [{"name": n, "bytes": size} for n, size in breakdown.stack_peak]
    return document | _reasons(breakdown.total, breakdown)


def _reasons(cost: InstructionCost, breakdown: Breakdown) -> dict[str, Any]:
    means = {cause.value: _mean(cycles, breakdown.samples) for cause, cycles in cost.extra.items()}
    return {} if breakdown.counter else {"reasons": means}


def _averaged(rows: Sequence[dict[str, Any]], breakdown: Breakdown) -> list[dict[str, Any]]:
    sums = ("instructions", "count", "cycles")
    return [
        {
            key: _mean(value, breakdown.samples) if key in sums else value
            for key, value in row.items()
            if key != "cycles" or not breakdown.counter
        }
        for row in rows
    ]
