"""A fleet at work while its parts are killed, frozen and restarted."""

import random
import signal
import threading
import time
from collections import Counter
from functools import partial

import httpx2
import pytest
from database import Server
from service.support import Caller, Processes, archive, token, until

SUBMISSIONS = 1000
OWNERS = ("ada", "bob", "cy", "di", "eve")
BACKLOG = 150
"""The first owner sends so many at once, before anyone else."""
PATIENCE = 6


def persistently(request, also=None):
    """A request whose answer was lost may get the status `also` when it is repeated."""

    def attempt():
        try:
            response = request()
        except httpx2.TransportError:
            return None
        return response.status_code != 503 and response

    response = until(attempt)
    assert response.is_success or response.status_code == also, response.text
    return response.json()


@pytest.mark.slow
def test_every_submission_ends_with_exactly_one_set_of_results(tmp_path):
    settings = {"patience_seconds": PATIENCE, "writes_per_hour": 10_000}
    settings |= {"queue_depth_per_owner": SUBMISSIONS}
    with (
        Server() as database,
        Processes(tmp_path, url := database.new_database(), **settings) as fleet,
    ):
        server, roles = fleet.serve(), [token(url, "lab", "runner") for _ in range(3)]
        runners = [fleet.runner(role, f"r{number}") for number, role in enumerate(roles)]
        callers = {name: Caller(fleet.http, token(url, name)) for name in OWNERS}
        caller, rng, faults = callers["ada"], random.Random(1), Counter()
        sent, deleted = {}, set()

        def submit_all():
            own = random.Random(2)
            for number in range(SUBMISSIONS):
                who = callers["ada" if number < BACKLOG else own.choice(OWNERS)]
                request = partial(who.send, archive(), key=f"key-{number}", seed=number)
                sent[number] = who, persistently(request)["id"]
                if number % 10 == 9:  # queued, running or ended, as it may be
                    doomed = own.choice([n for n in sent if n > number - 80 and n not in deleted])
                    owner, key = sent[doomed]
                    persistently(partial(owner.request, "DELETE", f"/submissions/{key}"), 404)
                    deleted.add(doomed)
                time.sleep(0.3 * (number >= BACKLOG))

        def is_busy():
            unfinished = persistently(lambda: caller.get("/submissions", open=True, limit=1))
            return submitter.is_alive() or unfinished["submissions"]

        (submitter := threading.Thread(target=submit_all)).start()
        while is_busy():
            fault, victim = (
                ("kill", "freeze", "api", "database")[faults.total() % 4],
                rng.randrange(3),
            )
            faults[fault] += 1
            if fault == "kill":
                fleet.signal(runners[victim], signal.SIGKILL)
                runners[victim] = fleet.runner(roles[victim], f"r{victim}")
            elif fault == "freeze":
                fleet.signal(runners[victim], signal.SIGSTOP)
                time.sleep(2 * PATIENCE)
                fleet.signal(runners[victim], signal.SIGCONT)
            elif fault == "api":
                fleet.signal(server, signal.SIGKILL)
                server.wait()
                server = fleet.serve()
            else:
                database.crash()
                time.sleep(1)
                database.start()
            time.sleep(rng.uniform(PATIENCE, 2 * PATIENCE))

        submissions, runs = every(caller, "submissions"), every(caller, "runs")
        attempts = Counter(s["tasks"][0]["attempts"] for s in submissions)
        overtaken = max(map(partial(most_turns_of_another, submissions), OWNERS))
        print(f"faults: {dict(faults)}; tasks by attempts: {dict(attempts)}; {overtaken=}")
        assert len(faults) == 4
        assert sorted(run["provenance"]["seed"] for run in runs) == sorted(sent.keys() - deleted)
        assert {(s["exit_status"], len(s["runs"])) for s in submissions} == {(0, 1)}
        assert max(attempts) > 1
        assert overtaken <= 15
        assert all(runner.poll() is None for runner in runners)


def every(caller, kind):
    found, cursor = [], {}
    while True:
        page = caller.json(f"/{kind}", limit=200, **cursor)
        found += page[kind]
        if not page["next"]:
            return found
        cursor = {"cursor": page["next"]}


def most_turns_of_another(submissions, owner):
    """The most tasks that one other owner started while one of this owner's was next in line.

    A task that was lost has waited for its runner to be given up, and not for its turn.
    """
    started = sorted(
        (s["tasks"][0]["started"], s["created"], s["owner"], s["tasks"][0]["attempts"])
        for s in submissions
    )
    most, previous = 0, ""
    for moment, created, _, attempts in (each for each in started if each[2] == owner):
        others = Counter(who for at, _, who, _ in started if max(created, previous) < at < moment)
        most, previous = max([most, *others.values()]) if attempts == 1 else most, moment
    return most
