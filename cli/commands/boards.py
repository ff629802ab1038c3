"""`pqrig boards` and `pqrig boards check`."""

from typing import Annotated

import typer

from ...core.errors import ExitStatus, InputError
from ...core.settings import Settings
from ...runner.engine.board_check import BoardCheck, check, chosen_boards
from ...runner.engine.rig import open_rig
from ...runner.hil.lab import BoardStatus, Lab, board_statuses, read_lab
from ...runner.hil.probe_status import ProbeStatus, probe_problem, probe_statuses
from .. import options, terminal

command = typer.Typer(add_completion=False, rich_markup_mode=None)


@command.callback(invoke_without_command=True)
def list_boards(context: typer.Context, json: options.Json = False) -> None:
    if context.invoked_subcommand:
        return

    lab = read_lab()
    boards, probes = board_statuses(), probe_statuses(lab)
    if json:
        terminal.print_json(
            boards=[board.model_dump(mode="json") for board in boards],
            probes=[probe.model_dump(mode="json") for probe in probes],
        )
        return
    if boards:
        terminal.line(f"The lab file is {Settings.read().lab_file}.")
        _print_boards(lab, boards)
    else:
        terminal.line(f"No board is listed in {Settings.read().lab_file}.")
    terminal.line()
    if probes:
        _print_probes(probes)
    else:
        terminal.line("No ST-LINK or J-Link is attached.")
        terminal.line("Without hardware, try: pqrig boards check virtual:stm32f4discovery")


def _print_boards(lab: Lab, boards: list[BoardStatus]) -> None:

    table = terminal.table(["board", "target", "probe", "state"])
    for board in boards:
        state = terminal.text("in service", "green")
        if not board.in_service:
            state = terminal.text(f"out of service: {board.out_of_service}", "yellow")
        elif problem := probe_problem(lab.boards[board.name]):
            state = terminal.text(problem, "yellow")
        table.add_row(*map(terminal.text, (board.name, board.target, board.serial)), state)
    terminal.out.print(table)


def _print_probes(probes: list[ProbeStatus]) -> None:

    table = terminal.table(["probe", "serial", "USB port", "board", "access"])
    for probe in probes:
        cells = (probe.make, probe.serial, probe.port, probe.board or "not listed")
        access = terminal.text(probe.problem or "yes", "yellow" if probe.problem else "green")
        table.add_row(*map(terminal.text, cells), access)
    terminal.out.print(table)
    if entries := [probe.entry for probe in probes if probe.entry]:
        terminal.line()
        terminal.line("Add to the lab file, and then run `pqrig boards check`:")
        for line in ("", *"\n".join(entries).splitlines()):
            terminal.line(line)


@command.command("check")
def check_boards(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[BOARD]...", help="Boards or targets. [default: all of the lab's]"),
    ] = None,
    json: options.Json = False,
) -> None:
    """Time kernels of known cost on each board. One that passes is put back in service."""

    checkups: list[BoardCheck] = []
    with open_rig([]) as rig:
        if not (boards := chosen_boards(rig, names or [])):
            raise InputError(
                f"no board is listed in {Settings.read().lab_file}; "
                "virtual:stm32f4discovery needs no hardware"
            )
        for name, target in boards.items():
            checkups.append(check(rig, name, target))
            if not json:
                _print(checkups[-1], "virtual" if target.is_virtual else "measured")
    if json:
        terminal.print_json(boards=[checkup.model_dump(mode="json") for checkup in checkups])
    if any(checkup.problem for checkup in checkups):
        raise typer.Exit(ExitStatus.RIG_FAILED)


def _print(checkup: BoardCheck, heading: str) -> None:

    verdict = terminal.text(f"sound, at {(checkup.clock_hz or 0) / 1e6:.1f} MHz", "green")
    if checkup.problem:
        verdict = terminal.text(checkup.problem, "bold red")
    terminal.line(terminal.text(checkup.name, "bold"), ": ", verdict)
    if checkup.timings:
        table = terminal.table(["cycles of"], ["Arm's manual", "simulated", heading, "difference"])
        for timing in checkup.timings:
            documented = " to ".join(f"{cycles:,}" for cycles in dict.fromkeys(timing.documented))
            difference = f"{timing.measured / timing.simulated - 1:+.1%}"
            figures = (documented, f"{timing.simulated:,}", f"{timing.measured:,}", difference)
            table.add_row(*map(terminal.text, (timing.kernel, *figures)))
        terminal.out.print(table)
    terminal.line()
