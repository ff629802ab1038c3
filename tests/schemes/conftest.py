import pytest

from schemes import driver


@pytest.fixture(scope="session", autouse=True)
def driver_session(build_cache):
    with driver.session(build_cache):
        yield


@pytest.fixture(autouse=True)
def no_undefined_behaviour(capfd):
    """UBSan reports it on the standard error of this process, and goes on."""
    yield
    assert "runtime error" not in capfd.readouterr().err
