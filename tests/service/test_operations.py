"""What a team needs of the service: a fair queue, monitoring, webhooks, limits and badges."""

import base64
import hmac
import json
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from xml.etree import ElementTree

import pytest
from pqrig.api import webhooks
from pqrig.core.errors import InputError
from pqrig.core.results import FullRun
from pqrig.core.service.policy import Policy
from pqrig.core.service.tasks import TaskResult
from pqrig.dashboard import routing
from pqrig.db import dispatch, fleet, tables
from pqrig.db.attempts import Attempt
from prometheus_client.parser import text_string_to_metric_families
from service.support import made_up_run, until
from sqlalchemy import text, update

KEY = bytes(range(32))


def take(service):
    """The owner of the task that a runner gets next."""
    with service.store.writing() as connection:
        order = dispatch.fair_order(connection)
        first = order[0]
        if not service.store.is_embedded:
            dispatch.prioritise(connection)
            ticket = connection.scalar(
                text("SELECT id FROM procrastinate_fetch_job_v2(ARRAY['x86'], NULL)")
            )
            first = next(each for each in order if each.ticket == ticket)
        assert Attempt(first.id, first.ticket, "r").claim(connection)
    return first.owner


def test_owners_take_turns_and_the_bundled_schemes_come_last(service):
    service.admin.submit(bundled="qtesla-p-I/ref")
    for _ in range(12):
        service.ada.submit()
    assert [take(service) for _ in range(2)] == ["ada"] * 2
    for _ in range(3):
        service.bob.submit()
    assert [take(service) for _ in range(14)] == ["bob", "ada"] * 3 + ["ada"] * 7 + ["pqrig"]


def announce(service, obstacle=None):
    offers = [{"target": "x86", "architecture": "x86", "obstacle": obstacle}]
    boards = [{"name": 'odd"\nname', "target": "nrf52840", "out_of_service": obstacle}]
    info = fleet.RunnerInfo(id="a", name="r", host="h", version="0", offers=offers, boards=boards)
    with service.store.writing() as connection:
        fleet.heartbeat(connection, info, service.policy.patience)


def test_readiness_needs_a_runner_that_can_work(service):
    statuses = [service.http.get("/readyz").status_code]
    for obstacle in (None, "it is broken"):
        announce(service, obstacle)
        statuses.append(service.http.get("/readyz").status_code)
    assert (statuses, service.http.get("/healthz").status_code) == ([503, 200, 503], 200)


def test_metrics(service):
    def figures():
        families = text_string_to_metric_families(service.http.get("/metrics").text)
        return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}

    announce(service)
    attempt, _ = service.claim(service.ada.submit()), service.bob.submit()
    known = {(name, *sorted(labels)): value for (name, *labels), value in figures().items()}
    assert known["pqrig_tasks", "queued", "x86"] == known["pqrig_tasks", "running", "x86"] == 1
    assert (
        known["pqrig_runners", "idle"]
        == known["pqrig_board_up", "nrf52840", 'odd"\nname', "r"]
        == 1
    )
    assert 0 < known["pqrig_oldest_queued_seconds", "x86"] < 60
    with service.store.writing() as connection:
        attempt.deliver(connection, TaskResult(runs=[FullRun.of(made_up_run())]))
    with service.http:
        assert until(lambda: figures().get(("pqrig_task_seconds_count", "x86"))) == 1


@pytest.fixture
def receiver():
    """It refuses its first request."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.got.append((self.headers, self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(204 if server.got[1:] else 500)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_webhook_is_signed_and_sent_until_it_arrives(start, receiver):
    address = f"http://127.0.0.1:{receiver.server_port}/hook"
    service = start(webhooks=address, webhook_secret="whsec_" + base64.b64encode(KEY).decode())

    def send_all():
        with service.store.writing() as connection:
            connection.execute(
                update(tables.notifications).values(due=datetime(2020, 1, 1, tzinfo=UTC))
            )
        while webhooks.send_next(service.app.state.service):
            pass
        return len(receiver.got)

    sent = service.ada.submit(commit="abc")
    assert send_all() == 0
    service.finish(sent, statuses={"test": "fail"})
    assert [send_all() for _ in range(3)] == [1, 2, 2]
    (earlier, _), (headers, body) = receiver.got
    signed = f"{earlier['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    assert base64.b64decode(headers["webhook-signature"][3:]) == hmac.digest(KEY, signed, "sha256")
    data = json.loads(body)["data"]
    assert (data["id"], data["exit_status"], data["commit"]) == (sent["id"], 1, "abc")
    assert b"secret_line" not in body


@pytest.mark.parametrize("address", ["http://127.0.0.1/a", "file:///etc/passwd"])
def test_a_webhook_needs_http_and_a_secret(monkeypatch, address):
    monkeypatch.setenv("PQRIG_WEBHOOKS", address)
    with pytest.raises(InputError, match="PQRIG_WEBHOOKS"):
        Policy.read()


def test_only_readers_without_a_token_are_limited(start):
    service = start(reads_per_minute=2)
    assert [service.anyone.get("/runs").status_code for _ in range(3)] == [200, 200, 429]
    assert 0 < int(service.anyone.get("/runs").headers["retry-after"]) <= 61
    assert service.anyone.request("GET", "/runs", {"Authorization": "Bearer x"}).status_code == 429
    assert service.ada.get("/runs").status_code == service.http.get("/healthz").status_code == 200


def test_a_badge_follows_the_newest_public_source(service):
    routing.install(service.app)

    def badge(**query):
        query = {"scheme": "toy", "implementation": "mine", "owner": "ada", **query}
        return ElementTree.fromstring(service.http.get("/badge.svg", params=query).content)[0].text

    service.finish(service.ada.submit(private=True))
    assert badge() == "pqrig: no results"
    service.finish(service.ada.submit(), cycles=(123_456, 1))
    assert badge() == "pqrig: test: pass"
    assert badge(measure="cycles", operation="sign") == "sign on x86: ≈123,000 cycles"
    assert badge(measure="cycles", operation="<b>&") == "<b>& on x86: no figure"
    service.finish(service.ada.submit(), statuses={"kat": "fail"}, revision={"source_hash": "b"})
    assert badge() == badge(measure="cycles", operation="sign") == "pqrig: kat: fail"


def test_a_submission_whose_gate_failed_is_not_green(service):
    routing.install(service.app)
    service.finish(sent := service.ada.submit(), statuses={"regression": "fail"})
    page = service.http.get(f"/submissions/{sent['id']}").text
    assert ("badge good" in page, page.count("badge bad")) == (False, 3)
