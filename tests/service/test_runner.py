"""Real servers and runners, and what becomes of them."""

import json
import signal

import psutil
import psycopg
import pytest
import toy
from driver import pqrig, spawned
from hil.support import F4, write_lab
from pqrig.core.service.tasks import Found, Listing, TaskResult
from pqrig.db import maintenance, tokens
from pqrig.db.engine import postgresql_url
from pqrig.runner.worker import credentials
from service.support import Caller, Processes, Service, archive, token, until
from sources.test_build_systems import project

ENDLESS = {"verify": "for (;;) {}"}


def state_of(caller, submission, *fields):
    (task,) = caller.again(submission)["tasks"]
    return tuple(task[field] for field in fields)


@pytest.mark.ci
def test_one_command_gives_the_whole_service(tmp_path, monkeypatch):
    with Processes(tmp_path) as processes:
        server = processes.serve()
        server.stdout.readline()
        for setting in server.stdout.readline().split()[1:]:
            monkeypatch.setenv(*setting.split("="))
        options = ("--wait", "--target", "x86", "--budget", 0.01, "--jobs", "kat,size")

        reference = toy.signature(tmp_path / "ref", files={"toy.rsp": toy.rsp(2)})
        result = pqrig("submit", reference, *options, "--commit", "c0ffee", "--json")
        assert result.status == 0, result.err
        assert "taken by built-in" in result.err
        assert result.run.provenance.command.startswith("pqrig run ./ref.tar.gz --target x86")
        assert (result.run.provenance.owner, result.run.provenance.revision.commit) == (
            "admin",
            "c0ffee",
        )

        admin = Caller(processes.http, setting.partition("=")[2])
        registration = {"submission": result.document["submission"]["id"], "label": "toy/ref"}
        assert admin.post("/references", json=registration).status_code == 201
        other = toy.signature(tmp_path / "other", sign="sig[0] ^= 1;")
        result = pqrig("submit", other, *options, "--junit", tmp_path / "junit.xml")
        assert (result.status, "case 0" in result.out) == (1, True), result.out
        assert "<failure" in (tmp_path / "junit.xml").read_text()

        result = pqrig("submit", other, *options, "--cc", "gcc-1")
        assert (result.status, "no compiler named gcc-1" in result.err) == (2, True)
        monkeypatch.setenv("PQRIG_TOKEN", "wrong")
        assert pqrig("submit", other).status == 2
    assert all("message" in json.loads(line) for line in processes.log(server).splitlines())
    assert pqrig("submit", other).status == 3


@pytest.mark.ci
def test_a_runner_and_never_the_server_asks_a_build_system(tmp_path, monkeypatch):
    with Processes(tmp_path) as processes:
        server = processes.serve()
        server.stdout.readline()
        for setting in server.stdout.readline().split()[1:]:
            monkeypatch.setenv(*setting.split("="))
        options = ("--wait", "--target", "x86", "--jobs", "size", "--build-option", "WIDTHS=32 48")
        result = pqrig("submit", project(tmp_path / "toy"), *options, "--json")
        assert result.out, result.err
        assert [run.figure(None, "public_key", "declared") for run in result.runs] == [32, 48]
        listing, *others = result.document["submission"]["tasks"]
        assert (result.status, listing["label"], len(others)) == (0, "toy.tar.gz/*", 2)

        unguessable = toy.signature(tmp_path / "other", top="#error choose a level")
        result = pqrig("submit", unguessable, *options[:5])
        assert (result.status, "set `defines`" in result.err) == (2, True), result.err


def test_what_a_runner_lists_must_fit_the_queue(url, monkeypatch):
    service = Service(url, queue_depth_per_owner=2)
    monkeypatch.setattr("subprocess.Popen", lambda *_, **__: pytest.fail("the server ran a tool"))
    found = Found(scheme="toy", name="x", architecture=None, only=(), is_of_bundled_scheme=False)
    for count, state, tasks in ((3, "failed", 1), (2, "done", 3)):
        submission = service.ada.submit(archive(files={"Makefile": "all:"}))
        with service.store.writing() as connection:
            attempt = service.attempt(submission)
            assert attempt.claim(connection)
            attempt.deliver(connection, TaskResult(listing=Listing(found=[found] * count)))
        maintenance.store_deliveries(service.store, service.policy)
        after = service.ada.again(submission)["tasks"]
        assert (after[0]["state"], len(after)) == (state, tasks)


def test_a_reference_must_have_known_answers_and_be_public(service):
    def registered(caller, **features):
        submission = service.ada.submit(private=features.pop("private", False))
        service.finish(submission, statuses=features)
        return caller.post(
            "/references", json={"submission": submission["id"], "label": "toy/mine"}
        )

    assert registered(service.ada, kat="pass").status_code == 403
    assert "must have passed job kat" in registered(service.admin, kat="skipped").text
    assert "it is private" in registered(service.admin, kat="pass", private=True).text
    assert registered(service.admin, kat="pass").status_code == 201
    withdrawals = (service.admin.request("DELETE", "/references?scheme=TOY") for _ in range(2))
    assert [each.status_code for each in withdrawals] == [204, 404]


@pytest.mark.ci
def test_a_fleet(tmp_path, postgresql, monkeypatch):
    ada, role = token(postgresql, "ada"), token(postgresql, "lab", "runner")
    with Processes(tmp_path, postgresql, patience_seconds=4) as processes:
        processes.serve()
        first = processes.runner(role, "first", "--target", "x86")
        caller = Caller(processes.http, ada)
        elsewhere = caller.submit(targets=["m4-sim"])
        endless = caller.submit(archive(**ENDLESS), jobs=["test"])
        until(lambda: state_of(caller, endless, "activity")[0].startswith("test"))

        # Nothing that it starts is told how to reach the database.
        family = until(lambda: psutil.Process(first.pid).children(recursive=True))
        assert "PQRIG_DATABASE_URL" not in family[0].environ()
        caller.post(f"/submissions/{endless['id']}/cancel")
        assert psutil.wait_procs(family, 30)[1] == []

        # It is frozen in mid-task, another does the work, and it comes back.
        submission = caller.submit(archive(top="/* new */"))
        until(lambda: state_of(caller, submission, "state") == ("running",))
        processes.signal(first, signal.SIGSTOP)
        second = processes.runner(token(postgresql, "lab", "runner"), "second", "--target", "x86")
        assert caller.ended(submission)["exit_status"] == 0
        processes.signal(first, signal.SIGCONT)
        until(lambda: processes.log(first).count("task abandoned") == 2)
        assert state_of(caller, submission, "runner", "attempts") == ("second", 2)
        assert len(caller.json("/runs")["runs"]) == 1

        # The one that was frozen works again.
        processes.signal(second, signal.SIGTERM)
        assert second.wait(30) == 0
        assert caller.ended(caller.submit())["tasks"][0]["runner"] == "first"
        assert state_of(caller, elsewhere, "state", "unattended") == ("queued", True)

        monkeypatch.setenv("PQRIG_SERVER", processes.address)
        monkeypatch.setenv("PQRIG_TOKEN", ada)
        folder = toy.signature(tmp_path / "toy")
        result = pqrig("submit", folder, "--target", "m4-sim", "--wait", "--patience", 0)
        assert (result.status, "no runner offers m4-sim" in result.err) == (3, True)
        assert caller.json("/submissions", limit=1)["submissions"][0]["state"] == "cancelled"


@pytest.mark.slow
def test_a_task_has_a_time_limit(tmp_path, postgresql):
    with Processes(tmp_path, postgresql, task_minutes=0.05) as processes:
        processes.serve()
        processes.runner(token(postgresql, "lab", "runner"), "lab")
        caller = Caller(processes.http, token(postgresql, "ada"))
        (task,) = caller.ended(caller.submit(archive(**ENDLESS), jobs=["test"]))["tasks"]
    assert "longer than the limit of 0.05 minutes" in task["problem"]["message"]


def test_a_runners_role_can_do_only_a_runners_work(postgresql):
    service = Service(postgresql_url(postgresql))
    queued, taken = service.ada.submit(), service.bob.submit(archive(top="/* private */"))
    service.claim(taken)
    role = token(postgresql, "lab", "runner")
    with psycopg.connect(role, autocommit=True) as runner:
        for statement in (
            *(f"SELECT * FROM {table}" for table in ("tokens", "runs", "checks", "submissions")),
            "SELECT * FROM pg_authid",
            "INSERT INTO schemes VALUES ('a', 'a', 'a', 'a', 'a')",
            "DELETE FROM tasks",
            "UPDATE tasks SET assignment = '{}'",
            "UPDATE tasks SET state = 'done', role = current_user",
            "UPDATE tasks SET state = 'running', role = 'pqrig'",
            "CREATE TABLE mine (a int)",
            "CREATE ROLE mine",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                runner.execute(statement)
        assert runner.execute("SELECT id FROM tasks").fetchall() == [(queued["tasks"][0]["id"],)]
        assert runner.execute("SELECT id FROM uploads").fetchall() == []
        assert (
            runner.execute("UPDATE tasks SET state = 'running', role = current_user").rowcount == 1
        )
        assert runner.execute("SELECT content FROM uploads").fetchall() == [(archive(),)]

        with service.store.writing() as connection:
            tokens.revoke(connection, tokens.load(connection)[-1].id)
        with pytest.raises(psycopg.OperationalError):
            until(lambda: not runner.execute("SELECT 1"), 10)
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(role)


@pytest.mark.ci
def test_identical_runners_each_find_a_role_of_their_own(tmp_path, postgresql, monkeypatch):
    monkeypatch.setenv("PQRIG_DATABASE_URL", postgresql)
    for _ in range(2):
        assert pqrig("migrate", "--credentials", tmp_path, "--runners", 3).status == 0
    listed = pqrig("token", "list", "--json").document["tokens"]
    assert [each["owner"] for each in listed] == ["runner-1", "runner-2", "runner-3"]
    pqrig("token", "revoke", listed[0]["id"])
    assert [credentials.first_free(tmp_path)[0] for _ in range(2)] == ["runner-2", "runner-3"]
    result = spawned("runner", "--credentials", tmp_path)
    assert (result.status, "both free and working" in result.err) == (3, True)


def test_a_runner_refuses_to_start_where_it_would_be_unsafe(tmp_path, monkeypatch):
    monkeypatch.setattr("pqrig.runner.build.sandbox.Sandbox.problem", lambda _: "no namespaces")
    monkeypatch.setattr("pqrig.cli.logs.configure", lambda: None)
    result = pqrig("runner")
    assert (result.status, "needs the sandbox" in result.err) == (3, True)
    monkeypatch.setattr(credentials, "Store", None)  # it must not even try
    for place in ("@db.invalid/x", "@db.invalid/x?sslmode=require", "@/x?host=db.invalid"):
        monkeypatch.setenv("PQRIG_DATABASE_URL", f"postgresql://a:b{place}")
        result = pqrig("runner")
        assert (result.status, "needs TLS" in result.err) == (2, True)


@pytest.mark.ci
def test_a_submission_reaches_a_board_past_one_that_fails(tmp_path, home, postgresql):
    write_lab(home, ["nucleo-l4r5zi", "stm32f4discovery"])  # the first is the wrong chip
    with Processes(tmp_path, postgresql) as processes:
        processes.serve()
        processes.runner(token(postgresql, "lab", "runner"), "lab", "--boards-only")
        caller = Caller(processes.http, token(postgresql, "ada", boards=True))
        assert (
            Caller(processes.http, token(postgresql, "bob")).send(targets=[F4]).status_code == 403
        )
        ended = caller.ended(caller.submit(targets=[F4], jobs=["speed"], samples=2))
        assert (ended["exit_status"], ended["tasks"][0]["attempts"]) == (0, 2), ended
        (run,) = caller.json("/runs", target=F4)["runs"]
        assert run["provenance"]["conditions"]["board"] == "board1"
        assert {metric["basis"] for metric in run["metrics"]} == {"simulated"}
        boards = caller.json("/boards")["boards"]
        assert [(b["name"], bool(b["out_of_service"])) for b in boards] == [
            ("board0", True),
            ("board1", False),
        ]
