"""Reproducing a paper's tables or a bundle's: running what the store lacks, and filling them."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..core import catalog
from ..core.errors import ExitStatus, InputError
from ..core.request import Request
from ..core.results import Run, Status
from ..core.service.access import OPERATOR
from ..core.text import counted
from ..db.store import Store
from ..runner import Progress, Rig, open_rig
from ..runner.build.toolchain import find_toolchain
from .bundle import compare, open_bundle, with_inputs_of
from .cells import Filled
from .fill import fill
from .layout import Layout, lay_out
from .paper import find_paper
from .planner import Planner, Step
from .quantities import Quantity
from .results import Results, Setup, load_runs
from .sources import Checkout

Note = Callable[[str], None]


@contextmanager
def prepare(
    subject: str, tables: Sequence[str], checkouts: Sequence[Checkout], request: Request
) -> Generator[tuple[Layout, Filled | None]]:
    """The layout of a paper, a description or a bundle; and if it is a bundle, its own figures."""
    if not subject.endswith(".zip"):
        layout = lay_out(find_paper(subject).with_tables(tables), checkouts)
        yield _apply_request(layout, request), None
        return
    with open_bundle(Path(subject)) as bundle:
        layout = _apply_request(lay_out(bundle.paper, [*checkouts, *bundle.checkouts]), request)
        yield with_inputs_of(layout, bundle.filled), bundle.filled


def _apply_request(layout: Layout, request: Request) -> Layout:
    """Its seed and samples, if it was given any, and its target for all that is of that CPU."""
    if request.cc[1:] or request.targets[1:]:
        raise InputError("this command takes one compiler and one board")
    for compiler in request.cc:
        find_toolchain(compiler)  # a wrong name should show before anything runs
    boards = [catalog.target(name.lower()) for name in request.targets]
    if any(board.cpu.is_host for board in boards):
        raise InputError("--board takes a Cortex-M4 target; see `pqrig boards`")

    def apply(quantity: Quantity) -> Quantity:
        if "seed" in request.model_fields_set:
            quantity = replace(quantity, seed=request.seed)
        if (samples := request.samples) and quantity.is_sampled:
            implementation = quantity.code.implementation
            if implementation and implementation.scheme.is_slow(quantity.operation or ""):
                samples = min(samples, quantity.samples or 1)
            quantity = replace(quantity, samples=samples)
        if boards and boards[0].cpu == catalog.target(quantity.target).cpu and not quantity.steps:
            quantity = replace(quantity, target=boards[0].name)
        return quantity

    return layout.map(lambda cell: cell.map(apply))


@dataclass(frozen=True)
class Reproduction:
    store: Store
    layout: Layout
    request: Request
    original: Filled | None = None
    """The figures of the bundle that is being remade."""
    again: bool = False
    """Use no run that is stored already."""
    confined: bool = True

    def from_store(self) -> Filled:
        return self._fill(self._results())

    def dry_run(self, note: Note) -> list[str]:
        with self._plan(note) as (_, _, steps):
            return _describe(steps) or ["The store has everything that can be run here."]

    def run(
        self, note: Note, progress_bar: Callable[[str], AbstractContextManager[Progress]]
    ) -> tuple[Filled, ExitStatus]:
        made: list[Run] = []
        with self._plan(note) as (rig, setups, steps):
            for line in _describe(steps):
                note(line)
            for number, step in enumerate(steps, 1):
                with progress_bar(f"[{number}/{len(steps)}] {step.describe()[0]}") as progress:
                    runs = step.run(rig, progress)
                for run in runs:
                    self.store.save(run)
                    _note_problems(run, note)
                made += runs
        filled = self._fill(self._results(setups, made))
        had_error = any(check.status is Status.ERROR for run in made for check in run.checks)
        if had_error and filled.status is not ExitStatus.CHECK_FAILED:
            return filled, ExitStatus.RIG_FAILED
        return filled, filled.status

    @contextmanager
    def _plan(self, note: Note) -> Generator[tuple[Rig, Mapping[str, Setup], list[Step]]]:
        quantities = self.layout.quantities
        code = [each.code.implementation for each in quantities if each.code.implementation]
        with open_rig(code, confined=self.confined) as rig:
            planner = Planner(rig, self.request)
            results = self._results(setups := planner.setups(quantities))
            for line in dict.fromkeys(
                f"{each.code.label} cannot run on {each.target}: {reason}"
                for each in quantities
                if not results.best(each) and (reason := planner.skip_reason(each))
            ):
                note(line)
            yield rig, setups, planner.steps(self.layout.tables, results)

    def _results(
        self, setups: Mapping[str, Setup] | None = None, made: Sequence[Run] = ()
    ) -> Results:
        if self.again:
            return Results(made, self.layout.quantities, setups)
        # A bundle is never compared with itself, even where its runs are in the store.
        own = {run.id for run in self.original.runs} if self.original else set[str]()
        with self.store.reading() as connection:
            runs = load_runs(connection, OPERATOR, self.layout.quantities)
        return Results((run for run in runs if run.id not in own), self.layout.quantities, setups)

    def _fill(self, results: Results) -> Filled:
        filled = fill(self.layout, results)
        return compare(self.layout, filled, self.original) if self.original else filled


def _describe(steps: Sequence[Step]) -> list[str]:
    if not steps:
        return []
    lines = [f"To run, in {counted(len(steps), 'step')}; each is stored as it ends:"]
    for number, step in enumerate(steps, 1):
        title, *details = step.describe()
        lines += [f"{number:3}  {title}", *(f"       {line}" for line in details)]
    return lines


def _note_problems(run: Run, note: Note) -> None:
    for check in run.checks:
        if check.status in (Status.FAIL, Status.ERROR, Status.INCONCLUSIVE):
            note(
                f"{run.scheme}/{run.implementation}, {check.job}: {check.status}: {check.detail} "
                f"(`pqrig show {run.id[:8]}`)"
            )
