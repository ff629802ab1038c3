import pytest
from pqrig.runner.sim.machine import Machine
from pqrig.runner.sim.process import OPTIMISATION
from sim.encodings import Decoder
from sim.support import CHIP, Process, build_simulator


@pytest.fixture(scope="session")
def simulator(tmp_path_factory):
    return build_simulator(tmp_path_factory.mktemp("simulator") / "m4sim", *OPTIMISATION)


@pytest.fixture(scope="session")
def decode(tmp_path_factory):
    return Decoder(tmp_path_factory.mktemp("decoder"))


@pytest.fixture
def hot_runs():
    """The run of a block for which it is compiled. Zero is never, and None is as usual."""
    return


@pytest.fixture
def start(simulator, hot_runs):
    """Starts machines, whose processes must all end cleanly."""
    processes = []

    def start(memory_map=CHIP, program=simulator, hot_runs=hot_runs):
        processes.append(Process(program, hot_runs))
        return Machine(processes[-1], memory_map)

    yield start
    assert [process.close() for process in processes] == [0] * len(processes)


@pytest.fixture
def machine(start):
    return start()
