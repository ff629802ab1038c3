"""What `pqrig watch` prints after each save."""

import time
from collections.abc import Mapping

from ..core.comparison import Ratio
from ..core.results import Status
from ..report.table import Table, format_estimate, rounded_to
from ..report.writers.terminal import text
from ..runner.engine.watch import Change, Figures, Verdict
from ..runner.sources.description import Implementation
from . import run_output
from .terminal import line, print_table

_FILES_SHOWN, _FUNCTIONS_SHOWN = 5, 10


def print_heading(previous: Implementation, current: Implementation) -> None:
    old, new = previous.code.tree, current.code.tree
    names = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
    shown = ", ".join([*names[:_FILES_SHOWN], *["…"] * (len(names) > _FILES_SHOWN)])
    line(text(f"{time.strftime('%H:%M:%S')}  {shown or current.label}", "bold"))


def print_news(news: Change | Verdict, against: str | None, seconds: float) -> None:
    if isinstance(news, Change):
        _print_change(news, against or "the last good version", seconds)
        return
    run = news.run
    if news.is_good and all(check.status is not Status.INCONCLUSIVE for check in run.checks):
        details = (
            f"{check.job}{' skipped' * (check.status is Status.SKIPPED)}: {check.detail}"
            for check in run.checks[1:]
        )
        line(text("good", "green"), text(f"  {'; '.join(details)}", "dim"))
        line()
    else:
        run_output.print_checks(run)
    if run.log and not news.is_good:
        line(text(run.log, "dim"))


def _print_change(change: Change, base: str, seconds: float) -> None:
    words = {True: "the same as", False: "other than"}
    facts = [f"{words[change.has_same_outputs]} in {base}"] if change.old else []
    if change.matches_reference is not None:
        facts.append(f"{words[change.matches_reference]} the reference's")
    outputs = f"outputs: {', and '.join(facts)}; " if facts else ""
    line(outputs, text(f"{seconds:.2f} s", "dim"))
    for finding in change.notes:
        line(text(f"note: {finding.message}", "yellow"))
    old, new = change.old or change.new, change.new
    rows = [
        (
            each.operation,
            format_estimate(mean.mean, mean.low, mean.high),
            _difference(each) if change.old else "",
            *_with_change(old.stack, new.stack, each.operation),
            *_with_change(old.flash, new.flash, each.operation),
        )
        for each, mean in zip(change.ratios, change.means, strict=True)
    ]
    columns = [change.unit, "change", "stack", "change", "flash", "change"]
    print_table(Table.of(["operation"], columns, rows))
    _print_functions(old, new)


def _difference(ratio: Ratio) -> str:
    if not (ratio.difference_low or ratio.difference_high):
        return ""
    if ratio.difference_low <= 0 <= ratio.difference_high:
        return ratio.verdict
    cycles = rounded_to(ratio.difference, (ratio.difference_high - ratio.difference_low) / 2)
    return f"{cycles:+,.0f} ({ratio.difference / max(ratio.base, 1):+.2%})"


def _with_change(old: Mapping[str, int], new: Mapping[str, int], name: str) -> tuple[str, str]:
    return f"{new[name]:,}", _change(old, new, name)


def _change(old: Mapping[str, int], new: Mapping[str, int], name: str) -> str:
    return f"{change:+,}" if (change := new.get(name, 0) - old.get(name, 0)) else ""


def _print_functions(old: Figures, new: Figures) -> None:
    """Those that changed, the largest change in work first."""
    columns: dict[str, tuple[Mapping[str, int], Mapping[str, int]]] = {}
    for kind, before, after in (
        (new.unit, old.work_by_function, new.work_by_function),
        ("stack", old.frames, new.frames),
    ):
        columns |= {f"{kind} in {op}": (before[op], after[op]) for op in after if op in before}
    columns["flash"] = old.flash_by_symbol, new.flash_by_symbol
    columns = {title: pair for title, pair in columns.items() if pair[0] != pair[1]}

    def changes(name: str) -> list[int]:
        return [abs(after.get(name, 0) - before.get(name, 0)) for before, after in columns.values()]

    names = {name for pair in columns.values() for side in pair for name in side}
    changed = sorted(filter(lambda n: any(changes(n)), sorted(names)), key=changes, reverse=True)
    if rows := [(n, *(_change(*p, n) for p in columns.values())) for n in changed]:
        print_table(Table.of(["function"], list(columns), rows[:_FUNCTIONS_SHOWN]))
    if (hidden := len(rows) - _FUNCTIONS_SHOWN) > 0:
        line(text(f"and {hidden} more; `pqrig profile` and `pqrig size` show all", "dim"))
