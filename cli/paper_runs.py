"""Running what some tables lack, for `pqrig reproduce`."""

from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from ..core.errors import InputError
from ..core.request import Request
from ..core.results import Run, Status
from ..core.service.access import OPERATOR
from ..core.text import counted
from ..db.store import Store
from ..papers import evidence
from ..papers.errands import Errand, Planner, Sitting
from ..papers.evidence import Evidence, Setup
from ..papers.needs import Need
from ..papers.slots import Blank
from ..runner.build.toolchain import find_toolchain
from ..runner.engine.rig import Rig, open_rig
from . import terminal


@dataclass(frozen=True)
class Course:
    """The options that say what to run, and how."""

    no_run: bool
    again: bool
    samples: int | None
    seed: int | None
    board: str | None
    compiler: str | None
    timeout: float | None
    confined: bool

    def __post_init__(self) -> None:
        Request.from_options(seed=self.seed or 0, samples=self.samples, timeout=self.timeout)
        if self.compiler:
            find_toolchain(self.compiler)
        if self.no_run and (self.again or self.compiler):
            raise InputError("--again and --cc are of no use with --no-run")
        if (self.board or "").lower() == "x86":
            raise InputError("--board takes a Cortex-M4 target; see `pqrig boards`")

    def adjusted(self, need: Need) -> Need:
        need = replace(need, seed=self.seed)
        if self.samples and need.is_sampled:
            implementation = need.code.implementation
            is_slow = implementation and implementation.scheme.is_slow(need.operation or "")
            need = replace(
                need, samples=min(self.samples, need.samples or 1) if is_slow else self.samples
            )
        if self.board and need.target != "x86" and not need.steps:
            need = replace(need, target=self.board.lower())
        return need

    def announce(self, store: Store, tables: Sequence[Blank], passed_over: Collection[str]) -> None:
        with self._planned(store, tables, passed_over) as (_, _, errands):
            for line in _plan(errands) or ["The store has everything that can be run here."]:
                terminal.line(line)

    def complete(
        self, store: Store, tables: Sequence[Blank], passed_over: Collection[str]
    ) -> tuple[Evidence, bool]:
        """What the store then has, and whether the rig failed on the way."""
        if self.no_run:
            return _known(store, tables, lambda run: run.id not in passed_over, {}), False
        made: list[Run] = []
        with self._planned(store, tables, passed_over) as (rig, setups, errands):
            for line in _plan(errands):
                terminal.note(line)
            for number, errand in enumerate(errands, 1):
                with terminal.progress_bar(f"[{number}/{len(errands)}] {errand.title}") as progress:
                    runs = errand.run(rig, progress)
                for run in runs:
                    store.save(run)
                    _report_trouble(run)
                made += runs
        fresh = {run.id for run in made}

        def counts(run: Run) -> bool:
            return run.id in fresh if self.again else run.id not in passed_over

        had_error = any(check.status is Status.ERROR for run in made for check in run.checks)
        return _known(store, tables, counts, setups), had_error

    @contextmanager
    def _planned(
        self, store: Store, tables: Sequence[Blank], passed_over: Collection[str]
    ) -> Generator[tuple[Rig, Mapping[str, Setup], list[Errand | Sitting]]]:
        needs = [need for table in tables for need in table.needs]
        code = [need.code.implementation for need in needs if need.code.implementation]
        with open_rig(code, confined=self.confined) as rig:
            planner = Planner(rig, self.compiler, self.timeout)
            setups = planner.setups(needs)
            known = _known(
                store, tables, lambda run: not (self.again or run.id in passed_over), setups
            )
            obstacles = planner.obstacles(need for need in needs if not known.best(need))
            for line in dict.fromkeys(
                f"{need.code.label} cannot run on {need.target}: {why}"
                for need, why in obstacles.items()
            ):
                terminal.note(line)
            yield rig, setups, planner.errands(tables, known)


def _known(
    store: Store,
    tables: Sequence[Blank],
    counts: Callable[[Run], bool],
    setups: Mapping[str, Setup],
) -> Evidence:
    needs = [need for table in tables for need in table.needs]
    with store.reading() as connection:
        return Evidence(filter(counts, evidence.load(connection, OPERATOR, needs)), needs, setups)


def _plan(errands: Sequence[Errand | Sitting]) -> list[str]:
    if not errands:
        return []
    lines = [f"To run, in {counted(len(errands), 'step')}; each is stored as it ends:"]
    for number, errand in enumerate(errands, 1):
        lines += [f"{number:3}  {errand.title}", *(f"       {line}" for line in errand.details)]
    return lines


def _report_trouble(run: Run) -> None:
    for check in run.checks:
        if check.status in (Status.FAIL, Status.ERROR, Status.INCONCLUSIVE):
            terminal.note(
                f"{run.scheme}/{run.implementation}, {check.job}: {check.status}: {check.detail} "
                f"(`pqrig show {run.id[:8]}`)"
            )
