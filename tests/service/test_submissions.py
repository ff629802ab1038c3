"""A submission's way through the queue, with the test in the runner's place."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import toy
from pqrig.core.service.tasks import TargetInfo, TaskError
from pqrig.db import dispatch, fleet, maintenance, tables
from service.support import archive, made_up_run, until
from sqlalchemy import text

NO_TIME = timedelta(0)
MINUTE = timedelta(minutes=1)


def presence(name, host="h", targets=("x86",), **more):
    offers = [TargetInfo(target=target, architecture="x86", **more) for target in targets]
    return fleet.RunnerInfo(id=name, name=name, host=host, version="0", offers=offers, boards=[])


def test_from_queued_to_stored(service):
    submission = service.ada.submit(repository="r", branch="b", commit="c")
    assert (submission["state"], submission["exit_status"]) == ("queued", None)
    attempt = service.claim(submission)
    with service.store.writing() as connection:
        assert attempt.report(connection, "speed: timing sign", 0.5, ["half way"])
    (task,) = service.ada.again(submission)["tasks"]
    assert (task["state"], task["progress"], task["runner"]) == ("running", 0.5, "r1")
    assert "half way" in service.ada.get(f"/submissions/{submission['id']}/log").text

    service.deliver(attempt, made_up_run(statuses={"size": "pass"}))
    ended = service.ada.again(submission)
    (run,) = service.anyone.json("/runs", submission=submission["id"])["runs"]
    assert (ended["state"], ended["exit_status"], ended["runs"]) == ("done", 0, [run["id"]])
    assert run["provenance"]["revision"] == {
        "source_hash": "a",
        "repository": "r",
        "branch": "b",
        "commit": "c",
    }


@pytest.mark.parametrize(("size", "status"), [("fail", 1), ("skipped", 4)])
def test_it_ends_as_run_would(service, size, status):
    service.finish(submission := service.ada.submit(), statuses={"size": size})
    assert service.ada.again(submission)["exit_status"] == status


def test_a_task_for_each_implementation_and_each_target_that_suits_it(service):
    files = {f"{name}/{n}": t for name in ("ref", "m4f") for n, t in toy.signature_files().items()}

    def tasks(**order):
        made = service.ada.submit(archive(files), **{"targets": []} | order)["tasks"]
        return [f"{task['label']} {task['target']}" for task in made]

    assert tasks() == ["toy/m4f m4-sim", "toy/ref x86", "toy/ref m4-sim"]
    assert tasks(cc=["clang"]) == ["toy/ref x86"]
    assert tasks(only=["m4f"], targets=["M4-SIM:large"]) == ["toy/m4f m4-sim:large"]
    assert "none of it is for x86" in service.ada.send(archive(files), only=["m4f"]).text


@pytest.mark.parametrize(
    ("data", "order", "words"),
    [
        (b"words", {}, "mine.tar: it is neither"),
        (archive({"a/readme": ""}), {}, "found no implementation in mine.tar"),
        (archive({"../api.h": ""}), {}, "leads outside the tree"),
        (None, {"targets": ["z80"]}, "unknown target z80"),
        (None, {"jobs": ["tset"]}, "unknown job tset"),
        (None, {"opt": ["O9"]}, "unknown optimisation"),
        (None, {"only": ["other"]}, "nothing matches"),
        (None, {"seed": -1}, "order.seed"),
        (None, {"branch": "a\0b"}, "order.branch"),
    ],
    ids=range(9),
)
def test_what_cannot_work_is_refused_at_once(service, data, order, words):
    refusal = service.ada.send(data, **order)
    assert (refusal.status_code, words in refusal.json()["detail"]) == (422, True), refusal.text
    assert "/tmp" not in refusal.text
    assert service.rows(tables.submissions) == service.rows(tables.uploads) == []


def test_a_files_name_is_only_a_name(service):
    (task,) = service.ada.submit(archive(toy.signature_files()), name="../../<b>é.tar")["tasks"]
    assert task["label"] == "toy/_b_é"


def test_one_key_makes_one_submission(service):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: service.ada.send(key="k"), range(4)))
    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 201]
    assert len({answer.json()["id"] for answer in answers}) == len(service.rows(tables.tasks)) == 1
    assert service.ada.send(key="k", seed=2).status_code == 409
    assert service.bob.send(key="k").status_code == 201


def test_a_submission_and_its_jobs_are_one_transaction(service, monkeypatch):
    issue = dispatch.enqueue

    def failing_on_the_second(connection, task, target, *rest):
        if target != "x86":
            raise ZeroDivisionError
        return issue(connection, task, target, *rest)

    monkeypatch.setattr(dispatch, "enqueue", failing_on_the_second)
    with pytest.raises(ZeroDivisionError):
        service.ada.send(targets=["x86", "m4-sim"])
    assert service.rows(tables.submissions) == service.rows(tables.tasks) == []
    with service.store.reading() as connection:
        assert not dispatch.still_queued(connection, [])


def test_cancel_and_rerun(service):
    submission = service.ada.submit(targets=["x86", "m4-sim"])
    attempt = service.claim(submission)
    cancelled = service.ada.post(f"/submissions/{submission['id']}/cancel").json()
    assert (cancelled["state"], cancelled["exit_status"]) == ("cancelled", 4)
    assert not service.deliver(attempt, made_up_run())
    assert service.rows(tables.runs) == []

    again = service.ada.post(f"/submissions/{submission['id']}/rerun").json()
    assert (again["state"], again["order"]) == ("queued", submission["order"])
    assert (again["id"] != submission["id"], len(service.rows(tables.uploads))) == (True, 1)


def test_a_runner_thought_dead_cannot_add_its_results(service):
    submission = service.ada.submit()
    first = service.claim(submission)
    maintenance.requeue_lost(service.store, MINUTE)
    assert service.ada.again(submission)["state"] == "running"
    maintenance.requeue_lost(service.store, NO_TIME)
    with service.store.writing() as connection:
        assert not first.claim(connection)
    second = service.claim(submission, "r2")
    assert not service.deliver(first, made_up_run())
    assert service.deliver(second, made_up_run())
    assert not service.deliver(second, made_up_run())
    (run,) = service.ada.json("/runs")["runs"]
    assert run["provenance"]["conditions"] == {"runner": "r2"}


def test_attempts_are_bounded(service):
    submission = service.ada.submit()
    for _ in range(maintenance.MAX_ATTEMPTS):
        service.claim(submission)
        maintenance.requeue_lost(service.store, NO_TIME)
    ended = service.ada.again(submission)
    assert (ended["state"], ended["exit_status"]) == ("failed", 3)
    assert ended["tasks"][0]["problem"]["message"] == "gave up after 3 attempts: r1 fell silent"


def test_a_fault_of_the_lab_is_tried_again_and_bad_input_is_not(service):
    submission = service.ada.submit()
    for state in ("queued", "queued", "done"):
        service.deliver(service.claim(submission), made_up_run(statuses={"size": "error"}))
        assert service.ada.again(submission)["state"] == state
    assert (service.ada.again(submission)["exit_status"], len(service.rows(tables.runs))) == (3, 1)

    submission = service.ada.submit()
    service.deliver(service.claim(submission), problem=TaskError(message="no gcc-9", status=2))
    assert service.ada.again(submission)["exit_status"] == 2


def test_results_of_something_else_are_not_stored_even_in_part(service):
    submission = service.ada.submit()
    service.deliver(service.claim(submission), made_up_run(), made_up_run("qtesla-p-I/ref"))
    (task,) = service.ada.again(submission)["tasks"]
    assert (task["state"], "damaged results" in task["log"]) == ("queued", True)
    assert service.rows(tables.runs) == []


@pytest.mark.parametrize("url", ["postgresql"], indirect=True)
def test_a_ticket_that_was_drawn_and_never_used_is_issued_again(service):
    submission = service.ada.submit()
    first = service.attempt(submission)
    maintenance.requeue_lost(service.store, NO_TIME)
    assert service.attempt(submission) == first
    with service.store.writing() as connection:
        connection.execute(text("UPDATE procrastinate_jobs SET status = 'doing'"))
    maintenance.requeue_lost(service.store, NO_TIME)
    with service.store.reading() as connection:
        assert dispatch.still_queued(connection, []) == {service.attempt(submission).ticket}
    assert service.attempt(submission) != first


def test_a_task_that_no_runner_can_take_says_so(service):
    submission = service.ada.submit(targets=["x86", "m4-sim"])
    with service.store.writing() as connection:
        fleet.heartbeat(connection, presence("a"), MINUTE)
        fleet.heartbeat(connection, presence("b", targets=["m4-sim"], obstacle="no gcc"), MINUTE)
    said = [(t["unattended"], t["activity"]) for t in service.ada.again(submission)["tasks"]]
    assert said == [(False, ""), (True, "no runner offers m4-sim")]
    assert [r["name"] for r in service.anyone.json("/runners", target="x86")["runners"]] == ["a"]


def test_boards_need_a_scope_of_their_own(service):
    with service.store.writing() as connection:
        fleet.heartbeat(connection, presence("lab", targets=["bench"], board=True), MINUTE)
    for caller in (service.ada, service.admin):
        assert caller.send(targets=["bench"]).status_code == 403
    submission = service.user("ada", boards=True).submit(targets=["bench"])
    assert service.ada.post(f"/submissions/{submission['id']}/rerun").status_code == 403


def test_timed_work_has_its_host_to_itself(service):
    def turn(name, alone, host="h", patience=MINUTE):
        with service.store.writing() as connection:
            fleet.heartbeat(connection, presence(name, host), MINUTE)
            return fleet.acquire_host(connection, presence(name, host), alone, patience)

    def leave(name):
        with service.store.writing() as connection:
            fleet.release_host(connection, name)

    assert (turn("a", False), turn("b", False)) == (True, True)
    assert (turn("timed", True), turn("late", False), turn("far", True, "h2")) == (
        False,
        False,
        True,
    )
    leave("a")
    assert not turn("timed", True)
    leave("b")
    assert (turn("timed", True), turn("late", False)) == (True, False)
    assert until(lambda: turn("late", False, patience=NO_TIME))  # once the first is thought dead
    with service.store.writing() as connection:
        fleet.heartbeat(connection, presence("timed"), NO_TIME)
    assert not turn("timed", True)
