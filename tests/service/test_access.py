"""Tokens, who sees what, and the limits."""

import asyncio
import json
from datetime import timedelta

import pytest
from driver import pqrig
from fastapi.testclient import TestClient
from pqrig.api.app import create_app
from pqrig.db import tables, tokens
from service.support import Caller, archive


def test_every_write_needs_a_token(service):
    document = service.anyone.json("/openapi.json")
    writes = [
        (method, path.removeprefix("/api/v1").replace("{id}", "abc"))
        for path, methods in document["paths"].items()
        for method in methods
        if method != "get"
    ]
    assert len(writes) == 8
    forged = service.ada.token[:-1] + "AB"[service.ada.token.endswith("A")]
    for token in (None, "x", forged):
        statuses = {Caller(service.http, token).request(*write).status_code for write in writes}
        assert statuses == {401}


def test_tokens_are_stored_hashed_and_can_be_revoked(service):
    assert service.ada.token.split("_", 2)[2] not in repr(service.rows(tables.tokens))
    assert service.ada.get("/runs").status_code == 200
    with service.store.writing() as connection:
        tokens.revoke(connection, service.ada.token.split("_")[1])
    assert (service.ada.get("/runs").status_code, service.ada.send().status_code) == (401, 401)


def test_the_token_commands():
    token = pqrig("token", "create", "ada", "--boards").out.strip()
    listed = pqrig("token", "list", "--json")
    (entry,) = listed.document["tokens"]
    assert (entry["owner"], entry["boards"], token in listed.out) == ("ada", True, False)
    assert pqrig("token", "revoke", entry["id"]).status == 0
    assert pqrig("token", "list", "--json").document["tokens"][0]["revoked"]
    for words in (
        "create pqrig",
        "create local",
        "create Ada",
        "create a --role runner",
        "revoke 0",
    ):
        assert pqrig("token", *words.split()).status == 2


def test_others_see_verdicts_but_nothing_that_quotes_source(service):
    submission = service.ada.submit()
    run = service.finish(submission, statuses={"test": "fail"})
    reads = ["/runs", f"/runs/{run}", "/results", "/submissions", f"/compare?a={run}&b={run}"]
    logs = [f"/runs/{run}/log", f"/submissions/{submission['id']}/log"]
    for caller in (service.anyone, service.bob):
        for path in [*reads, f"/runs/{run}/samples", "/leaderboard?target=x86"]:
            response = caller.request("GET", path)
            assert (response.status_code, "secret_" in response.text) == (200, False), path
        assert [caller.get(path).status_code for path in logs] == [403, 403]
        (check,) = (c for c in caller.json("/runs")["runs"][0]["checks"] if c["job"] == "test")
        assert (check["status"], check["findings"][0]["kind"]) == ("fail", "crash")
        assert caller.again(submission)["tasks"][0]["log"] == ""
    for caller in (service.ada, service.admin):
        assert all("secret_line" in caller.get(path).text for path in ["/runs", *logs])


def test_a_private_submission_is_seen_only_by_its_owner_and_admins(service):
    submission = service.ada.submit(private=True)
    run = service.finish(submission)
    own = [f"/runs/{run}{part}" for part in ("", "/log", "/samples")]
    own += [f"/submissions/{submission['id']}{part}" for part in ("", "/log")]
    own.append(f"/compare?a={run}&b={run}")
    lists = ["/runs", "/results", "/submissions", "/schemes", "/leaderboard?target=x86"]
    for caller, sees in (
        (service.anyone, False),
        (service.bob, False),
        (service.ada, True),
        (service.admin, True),
    ):
        assert {caller.request("GET", path).status_code for path in own} == {200 if sees else 404}
        assert {"mine" in caller.request("GET", path).text for path in lists} == {sees}


def test_only_the_owner_or_an_admin_cancels_or_reruns(service):
    path = f"/submissions/{service.ada.submit()['id']}"
    assert {service.bob.post(f"{path}/{verb}").status_code for verb in ("cancel", "rerun")} == {403}
    assert service.admin.post(f"{path}/rerun").json()["owner"] == "ada"


def test_a_submission_cannot_pose_as_bundled_or_as_anothers(service):
    assert service.ada.send(bundled="qtesla-p-I/ref").status_code == 403
    assert service.ada.send(owner="bob").status_code == 422
    assert service.admin.send(bundled="/etc").status_code == 422
    assert service.admin.submit(bundled="qtesla-p-I/ref")["owner"] == "pqrig"

    posing = archive(replace={'"toy"': '"qTESLA-p-I"'})
    refusal = service.ada.send(posing, scheme="none")
    assert "is a bundled scheme's name" in refusal.json()["detail"]
    run = service.finish(service.ada.submit(posing), owner="pqrig", private=True)
    (stored,) = service.anyone.json(f"/runs/{run}")["runs"]
    assert (stored["scheme"], stored["provenance"]["owner"]) == ("qtesla-p-I", "ada")


@pytest.mark.parametrize("cc", ["/bin/sh", "gcc;id", "python3", "../gcc"])
def test_a_submitter_names_no_program_but_a_compiler(service, cc):
    assert service.ada.send(cc=[cc]).status_code == 422


def test_an_upload_is_cut_off_while_it_streams(start):
    service = start(upload_mib=1)
    refusal = service.ada.send(bytes(1 << 20))
    assert (refusal.status_code, "limit of 1 MiB" in refusal.text) == (413, True)

    def endless_upload(token):
        heading = b'--x\r\nContent-Disposition: form-data; name="archive"; filename="a"\r\n\r\n'
        chunks, answers = [], []

        async def receive():
            chunks.append(heading if not chunks else bytes(1 << 16))
            return {"type": "http.request", "body": chunks[-1], "more_body": len(chunks) < 100}

        async def send(message):
            answers.append(message)

        headers = {"content-type": "multipart/form-data; boundary=x", "authorization": token}
        scope = {"type": "http", "method": "POST", "path": "/api/v1/submissions"}
        scope |= {
            "query_string": b"",
            "headers": [(k.encode(), v.encode()) for k, v in headers.items()],
        }
        asyncio.run(service.app(scope, receive, send))
        return answers[0]["status"], len(chunks)

    assert endless_upload(f"Bearer {service.ada.token}") == (413, 17)
    assert endless_upload("Bearer wrong")[0] == 401
    assert endless_upload("Bearer wrong")[1] <= 1


def test_each_token_has_a_rate(start, monkeypatch):
    service = start(writes_per_hour=2)
    submission = service.ada.submit()
    assert service.ada.send(b"no archive").status_code == 422
    refusal = service.ada.send()
    assert (refusal.status_code, "2 writes" in refusal.text) == (429, True)
    assert 3500 < int(refusal.headers["Retry-After"]) <= 3601
    assert service.ada.post(f"/submissions/{submission['id']}/cancel").status_code == 200
    service.bob.submit()
    monkeypatch.setattr(tokens, "RATE_WINDOW", timedelta(0))
    service.ada.submit()


def test_the_queue_has_a_depth(start):
    service = start(queue_depth=3, queue_depth_per_owner=2)
    first = service.ada.submit(targets=["x86", "m4-sim"])
    assert "ada's part of the queue holds 2 tasks" in service.ada.send().json()["detail"]
    service.bob.submit()
    refusal = service.bob.send()
    assert (refusal.status_code, "the queue holds 3" in refusal.text) == (429, True)
    service.ada.post(f"/submissions/{first['id']}/cancel")
    service.bob.submit()


def test_on_loopback_it_answers_only_to_loopback_names(service):
    app = create_app(service.store, service.policy, loopback_only=True)
    for name, status in (("127.0.0.1:8000", 200), ("[::1]:8000", 200), ("rebound.example", 400)):
        assert TestClient(app).get("/healthz", headers={"Host": name}).status_code == status


def test_the_documentation_loads_nothing_from_elsewhere(service):
    assert "://" not in service.anyone.get("/docs").text
    assert "Order" in json.dumps(service.anyone.json("/openapi.json")["components"])
