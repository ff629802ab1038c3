"""Deleting runs, submissions and imports."""

import pytest
from driver import pqrig
from pqrig.db import tables
from service.support import archive, made_up_run

PUBLISHED = {"machine": "a board", "counter": "c", "basis": "published", "harness": "h"}


def delete(caller, kind, key):
    return caller.request("DELETE", f"/{kind}/{key}").status_code


def standings(service):
    return [row.entry for row in service.rows(tables.standings)]


def test_a_submission_goes_with_all_that_it_left(service):
    sent = service.ada.submit(branch="a private name")
    service.finish(sent)
    assert [delete(who, "submissions", sent["id"]) for who in (service.anyone, service.bob)] == [
        401,
        403,
    ]
    assert delete(service.ada, "submissions", sent["id"][:8]) == 200
    left = {name for name, table in tables.metadata.tables.items() if service.rows(table)}
    assert left == {"tokens"}
    assert delete(service.ada, "submissions", sent["id"]) == 404


def test_an_archive_stays_while_another_submission_has_it(service):
    first, second = service.ada.submit(), service.bob.submit(archive(sign=";"), base=archive())
    assert delete(service.admin, "submissions", first["id"]) == 200
    assert service.bob.post(f"/submissions/{second['id']}/rerun").status_code == 201


def test_a_private_submission_is_not_shown_to_exist(service):
    assert delete(service.bob, "submissions", service.ada.submit(private=True)["id"]) == 404


def test_a_runner_cannot_deliver_to_a_deleted_submission(service):
    attempt = service.claim(sent := service.ada.submit())
    assert delete(service.ada, "submissions", sent["id"]) == 200
    assert not service.deliver(attempt, made_up_run())
    assert service.rows(tables.runs) == []


def test_a_reference_must_be_withdrawn_first(service):
    service.finish(sent := service.ada.submit(), statuses={"kat": "pass"})
    reference = {"submission": sent["id"], "label": "toy/mine"}
    assert service.admin.post("/references", json=reference).is_success
    assert delete(service.ada, "submissions", sent["id"]) == 422
    assert len(service.rows(tables.runs)) == 1


@pytest.mark.parametrize(
    "later", [{"revision": {"source_hash": "b"}}, {"statuses": {"test": "fail"}}]
)
def test_the_leaderboard_is_as_if_the_run_had_never_been(service, later):
    service.finish(service.ada.submit())
    before = standings(service)
    run = service.finish(service.ada.submit(), cycles=(7, 7), **later)
    assert standings(service) != before
    assert (delete(service.bob, "runs", run), delete(service.ada, "runs", run)) == (403, 200)
    assert standings(service) == before


def test_deleting_a_failed_run_does_not_make_its_submission_pass(service):
    sent = service.ada.submit(opt=["O2", "O3"])
    service.deliver(service.claim(sent), made_up_run(), made_up_run(statuses={"test": "fail"}))
    assert delete(service.ada, "runs", service.ada.again(sent)["runs"][1]) == 200
    assert service.ada.again(sent)["exit_status"] == 1


def test_an_import_is_for_admins_to_delete(service):
    for run in (made_up_run(), *(made_up_run(f"toy/{n}", environment=PUBLISHED) for n in "ab")):
        service.store.save(run)
    keys = {row.basis: row.id for row in service.rows(tables.environments)}
    assert delete(service.ada, "imports", keys["published"]) == 403
    assert delete(service.admin, "imports", keys["measured"]) == 404
    assert service.admin.request("DELETE", f"/imports/{keys['published']}").json()["runs"] == 2
    assert [row.implementation for row in service.rows(tables.runs)] == ["mine"]


def test_the_command_deletes_all_that_it_is_given_or_nothing(service, monkeypatch):
    monkeypatch.setattr("pqrig.cli.context.store_url", lambda: service.store.url)
    run = service.finish(sent := service.ada.submit())
    assert [pqrig("delete", run, other).status for other in ("0" * 8, run[:4])] == [2, 2]
    assert len(service.rows(tables.runs)) == 1
    assert "Deleted the submission" in pqrig("delete", sent["id"][:8]).out
    assert service.rows(tables.runs) == []
