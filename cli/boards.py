"""`pqrig boards` and `pqrig boards check`."""

from typing import TYPE_CHECKING, Annotated

import typer

from . import options

if TYPE_CHECKING:
    from ..runner.hil.check import Checkup
    from ..runner.hil.lab import BoardStatus, Lab
    from ..runner.hil.survey import ProbeStatus

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def list_boards(context: typer.Context, json: options.Json = False) -> None:
    """List the lab's boards and the probes on USB, or check the boards."""
    if context.invoked_subcommand:
        return
    from ..runner.hil.lab import board_statuses, lab_path, read_lab
    from ..runner.hil.survey import probe_statuses
    from . import terminal

    lab = read_lab()
    boards, probes = board_statuses(), probe_statuses(lab)
    if json:
        terminal.print_json(
            boards=[board.model_dump(mode="json") for board in boards],
            probes=[probe.model_dump(mode="json") for probe in probes],
        )
        return
    if boards:
        terminal.line(f"The lab file is {lab_path()}.")
        _print_boards(lab, boards)
    else:
        terminal.line(f"No board is listed in {lab_path()}.")
    terminal.line()
    if probes:
        _print_probes(probes)
    else:
        terminal.line("No ST-LINK or J-Link is attached.")
        terminal.line("Without hardware, try: pqrig boards check virtual:stm32f4discovery")


def _print_boards(lab: "Lab", boards: "list[BoardStatus]") -> None:
    from ..runner.hil.survey import probe_obstacle
    from . import terminal

    table = terminal.table(["board", "target", "probe", "state"])
    for board in boards:
        state = terminal.text("in service", "green")
        if not board.in_service:
            state = terminal.text(f"out of service: {board.out_of_service}", "yellow")
        elif obstacle := probe_obstacle(lab.boards[board.name]):
            state = terminal.text(obstacle, "yellow")
        table.add_row(*map(terminal.text, (board.name, board.target, board.serial)), state)
    terminal.out.print(table)


def _print_probes(probes: "list[ProbeStatus]") -> None:
    from . import terminal

    table = terminal.table(["probe", "serial", "USB port", "board", "access"])
    for probe in probes:
        cells = (probe.make, probe.serial, probe.port, probe.board or "not listed")
        access = terminal.text(probe.obstacle or "yes", "yellow" if probe.obstacle else "green")
        table.add_row(*map(terminal.text, cells), access)
    terminal.out.print(table)
    if entries := [probe.entry for probe in probes if probe.entry]:
        terminal.line()
        terminal.line("Add to the lab file, and then run `pqrig boards check`:")
        for line in ("", *"\n".join(entries).splitlines()):
            terminal.line(line)


@app.command("check")
def check_boards(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[BOARD]...", help="Boards or targets. [default: all of the lab's]"),
    ] = None,
    json: options.Json = False,
) -> None:
    """Time kernels of known cost on each board. One that passes is put back in service."""
    from ..core.errors import ExitStatus, InputError
    from ..runner.hil.check import check, chosen_boards
    from ..runner.hil.lab import lab_path
    from ..runner.rig import open_rig
    from . import terminal

    checkups: list[Checkup] = []
    with open_rig([]) as rig:
        if not (boards := chosen_boards(rig, names or [])):
            raise InputError(
                f"no board is listed in {lab_path()}; virtual:stm32f4discovery needs no hardware"
            )
        for name, target in boards.items():
            checkups.append(check(rig, name, target))
            if not json:
                _print(checkups[-1], "virtual" if target.is_virtual else "measured")
    if json:
        terminal.print_json(boards=[checkup.model_dump(mode="json") for checkup in checkups])
    if any(checkup.problem for checkup in checkups):
        raise typer.Exit(ExitStatus.RIG_FAILED)


def _print(checkup: "Checkup", heading: str) -> None:
    from . import terminal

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
