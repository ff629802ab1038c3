"""Building the simulator, and running it in the sandbox."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager

from ...core.errors import RigError
from ...core.text import excerpt
from ..build.child import Child, Deadline, Exited, LimitExceeded
from ..build.sandbox import Command, Sandbox
from ..build.steps import Step, StepRunner
from ..build.toolchain import find_toolchain, host_compiler
from ..firmware.memory_map import MemoryMap
from ..sources.tree import Tree
from .machine import CPU_FOLDER, Machine, SimulatorError, Transport

SOC_FOLDER = CPU_FOLDER.with_name("soc")
OPTIMISATION = ("-O1", "-foptimize-sibling-calls")
"""The simulator runs as fast as with -O2, and a first run waits less for the compiler."""

_REQUEST_SECONDS = 120
"""No request is for more than a few million instructions, so only a frozen host gets here."""


def simulator_problem() -> str | None:
    if not host_compiler():
        return "no C compiler is installed to build the simulator (apt install gcc libc6-dev)"
    return None


def compiling_steps(with_soc: bool = False) -> dict[str, Step]:
    """By object file: for the core alone, or for a whole chip with its debug port."""
    toolchain = find_toolchain(host_compiler() or "cc")

    def compiling(folder: str, trees: dict[str, Tree]) -> dict[str, Step]:
        flags = [*OPTIMISATION, "-std=gnu11", "-c"]
        units = trees[folder].units
        return {f"{u}.o": Step(toolchain, [*flags, f"{folder}/{u}"], trees) for u in units}

    core = {"cpu": Tree.of_own_folder(CPU_FOLDER)}
    steps = compiling("cpu", core)
    if with_soc:  # its main.c replaces the core's
        steps |= compiling("soc", core | {"soc": Tree.of_own_folder(SOC_FOLDER)})
    return steps


def build_simulator(runner: StepRunner, with_soc: bool = False) -> bytes:
    toolchain, steps = find_toolchain(host_compiler() or "cc"), compiling_steps(with_soc)

    def products(steps: list[Step]) -> list[bytes]:
        made = runner.run(steps)
        if failed := next((product for product in made if product.content is None), None):
            raise RigError(f"{toolchain.name} cannot build the simulator:\n{excerpt(failed.log)}")
        return [product.content or b"" for product in made]

    files = Tree(zip(steps, products(list(steps.values())), strict=True))
    arguments = [*(f"objects/{name}" for name in files), "-lm"]
    return products([Step(toolchain, arguments, {"objects": files})])[0]


class _Pipes:
    def __init__(self, child: Child, seconds: float) -> None:
        self._child, self._seconds = child, seconds

    def send(self, data: bytes) -> None:
        with self._failures():
            self._child.send(data, Deadline(self._seconds))

    def receive(self, count: int) -> bytes:
        with self._failures():
            return self._child.receive(count, Deadline(self._seconds))

    @contextmanager
    def _failures(self) -> Generator[None]:
        try:
            yield
        except TimeoutError:
            raise SimulatorError(f"it gave no answer in {self._seconds:g} s") from None
        except (Exited, LimitExceeded) as end:
            raise SimulatorError(f"it {end}\n{excerpt(self._child.head)}".strip()) from None


@contextmanager
def connect(
    sandbox: Sandbox, simulator: bytes, seconds: float, descriptors: Sequence[int] = ()
) -> Generator[Transport]:
    """It raises SimulatorError if the process fails, or takes over `seconds` to answer."""
    trees = {"simulator": Tree({"m4sim": simulator})}
    installation = find_toolchain(host_compiler() or "cc").installation
    command = Command(
        ["simulator/m4sim"], trees, installation, descriptors=descriptors, interactive=True
    )
    with sandbox.start(command) as child:
        yield _Pipes(child, seconds)


@contextmanager
def start_machine(sandbox: Sandbox, simulator: bytes, memory_map: MemoryMap) -> Generator[Machine]:
    with connect(sandbox, simulator, _REQUEST_SECONDS) as transport:
        yield Machine(transport, memory_map)
