from contextlib import closing

import pytest
from pages import chromium
from pqrig.dashboard import routing
from pqrig.db.engine import embedded_url
from service.support import Service


@pytest.fixture
def start(home):
    services = []

    def started(url=None, **policy):
        services.append(Service(url or embedded_url(home), **policy))
        routing.install(services[-1].app)
        return services[-1]

    yield started
    for service in services:
        service.store.close()


@pytest.fixture
def service(start):
    return start()


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched, closing(launched):
        yield launched
