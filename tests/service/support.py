"""A service in this process, whose runner's part a test plays; and one made of real processes."""

import io
import json
import os
import re
import signal
import subprocess
import tarfile
import time
import uuid
from contextlib import closing
from datetime import UTC, datetime

import httpx2
import toy
from driver import PROGRAM
from fastapi.testclient import TestClient
from pqrig.api.app import create_app
from pqrig.core.results import FullRun, Run
from pqrig.core.service.policy import Policy
from pqrig.core.service.tasks import TaskResult
from pqrig.db import maintenance, tables, tokens
from pqrig.db.attempts import Attempt
from pqrig.db.engine import postgresql_url
from pqrig.db.store import Store
from sqlalchemy import select

SMALL = {"targets": ["x86"], "jobs": ["size"], "budget": 0.01}


def archive(files=None, **places):
    settings = {"pqrig.toml": toy.toml(operations=toy.ATTACHED)}
    files = files or {f"mine/{n}": t for n, t in (toy.signature_files(**places) | settings).items()}
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as tar:
        for name, text in files.items():
            (member := tarfile.TarInfo(name)).size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def made_up_run(label="toy/mine", target="x86", cycles=(100, 110), statuses=None, **provenance):
    scheme, name = label.split("/")
    statuses = {"build": "pass", "test": "pass", "speed": "pass"} | (statuses or {})
    finding = {
        "kind": "crash",
        "message": "secret_line();",
        "location": {"function": "secret_name"},
    }
    figure = {"operation": "sign", "metric": "cycles", "unit": "cycles"}
    source = {
        "scheme": {"family": scheme, "version": "", "parameter_set": scheme, "kind": "signature"},
        "owner": "local",
        "revision": {"source_hash": "a"},
        "build": {"compiler": "gcc", "compiler_version": "", "flags": ["-O3"], "hash_library": ""},
        "environment": {"machine": "m", "counter": "c", "basis": "measured", "harness": "h"},
        "seed": 1,
        "started": datetime.now(UTC),
        "pqrig": "0",
        "command": "pqrig run",
    }
    return Run(
        id=uuid.uuid4().hex,
        scheme=scheme,
        implementation=name,
        target=target,
        provenance=source | provenance,
        checks=[
            {"job": job, "status": status, "detail": "fine"}
            | (
                {}
                if status in ("pass", "skipped")
                else {"detail": "secret_line", "findings": [finding]}
            )
            for job, status in statuses.items()
        ],
        metrics=[
            figure | {"statistic": name, "value": cycles[0], "basis": "measured"}
            for name in ("median", "mean")
        ],
        samples=[figure | {"values": cycles}],
        log="secret_line: warning",
    )


class Caller:
    def __init__(self, http, token=None):
        self.http, self.token = http, token

    def request(self, method, path, headers=None, **arguments):
        bearer = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self.http.request(
            method, f"/api/v1{path}", headers=bearer | (headers or {}), **arguments
        )

    def get(self, path, **parameters):
        return self.request("GET", path, params=parameters)

    def json(self, path, **parameters):
        response = self.get(path, **parameters)
        assert response.status_code == 200, response.text
        return response.json()

    def post(self, path, **arguments):
        return self.request("POST", path, **arguments)

    def send(self, data=None, key=None, base=None, name="mine.tar", **order):
        files = {} if order.get("bundled") else {"archive": (name, data or archive())}
        return self.post(
            "/submissions",
            data={"order": json.dumps(SMALL | order)},
            files=files | ({"base": ("base.tar", base)} if base else {}),
            headers={"Idempotency-Key": key} if key else {},
        )

    def submit(self, *arguments, **order):
        response = self.send(*arguments, **order)
        assert response.status_code == 201, response.text
        return response.json()

    def again(self, submission):
        return self.json(f"/submissions/{submission['id']}")

    def ended(self, submission):
        return until(lambda: (now := self.again(submission))["exit_status"] is not None and now)


def token(database, name, role="submitter", boards=False):
    with closing(Store(postgresql_url(database))) as store, store.writing() as connection:
        return tokens.create(connection, name, role, boards)


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Service:
    """Nothing happens in it unless the test makes it."""

    def __init__(self, url, **policy):
        self.store, self.policy = Store(url), Policy(**policy)
        self.app = create_app(self.store, self.policy)
        self.http = TestClient(self.app)
        self.anyone, self.admin = Caller(self.http), self.user("root", "admin")
        self.ada, self.bob = self.user("ada"), self.user("bob")

    def user(self, name, role="submitter", boards=False):
        with self.store.writing() as connection:
            return Caller(self.http, tokens.create(connection, name, role, boards))

    def rows(self, table):
        with self.store.reading() as connection:
            return connection.execute(select(table)).all()

    def attempt(self, submission, runner="r1"):
        """At its first task, with the ticket that is now valid."""
        task = submission["tasks"][0]["id"]
        return Attempt(
            task, next(t.ticket for t in self.rows(tables.tasks) if t.id == task), runner
        )

    def claim(self, submission, runner="r1"):
        attempt = self.attempt(submission, runner)
        with self.store.writing() as connection:
            assert attempt.claim(connection)
        return attempt

    def deliver(self, attempt, *runs, problem=None):
        delivery = TaskResult(runs=[FullRun.of(run) for run in runs], problem=problem)
        with self.store.writing() as connection:
            accepted = attempt.deliver(connection, delivery)
        maintenance.store_deliveries(self.store, self.policy)
        return accepted

    def finish(self, submission, **features):
        """Returns the id of the run."""
        task = submission["tasks"][0]
        self.deliver(self.claim(submission), made_up_run(task["label"], task["target"], **features))
        return self.admin.again(submission)["runs"][0]


class Processes:
    """`pqrig serve` and `pqrig runner`, each in a process group of its own."""

    def __init__(self, folder, database=None, **settings):
        self._folder, self._started, self._port = folder, [], "0"
        self.environment = os.environ | {f"PQRIG_{k.upper()}": str(v) for k, v in settings.items()}
        self.environment |= {"PQRIG_DATABASE_URL": database} if database else {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            self.signal(process, signal.SIGCONT)
            self.signal(process, signal.SIGTERM)
        for process in self._started:
            process.wait(60)

    def _start(self, *arguments, **more):
        with (self._folder / f"{len(self._started)}.log").open("w") as log:
            process = subprocess.Popen(
                [PROGRAM, *arguments],
                env=self.environment | more,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )
        self._started.append(process)
        return process

    def log(self, process):
        return (self._folder / f"{self._started.index(process)}.log").read_text()

    def signal(self, process, number):
        if process.poll() is None:
            os.killpg(process.pid, number)

    def serve(self):
        """On the same port as before."""
        process = self._start("serve", "--port", self._port)
        found = re.search(r"http://127.0.0.1:(\d+)", process.stdout.readline())
        assert found, self.log(process)
        self.address, self._port = found[0], found[1]
        self.http = httpx2.Client(base_url=self.address, timeout=60, trust_env=False)
        assert self.http.get("/healthz").json() == {"status": "ok"}
        return process

    def runner(self, url, name, *arguments):
        return self._start("runner", "--name", name, *arguments, PQRIG_DATABASE_URL=url)
