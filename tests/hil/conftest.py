import psutil
import pytest
from hil import support


@pytest.fixture(autouse=True)
def earlier_processes(monkeypatch):
    """A worker that has tested schemes keeps their simulators until its session ends."""
    monkeypatch.setattr(support, "EARLIER", psutil.Process().children(recursive=True))
