"""Which archives are pruned."""

from datetime import UTC, datetime, timedelta

from pqrig.api import maintenance
from pqrig.db import submissions, tables
from pqrig.db.maintenance import prune_archives
from service.support import archive, until

AGE = timedelta(days=30)


def age(service):
    with service.store.writing() as connection:
        connection.execute(tables.submissions.update().values(created=datetime.now(UTC) - 2 * AGE))


def kept(service):
    with service.store.writing() as connection:
        prune_archives(connection, AGE)
    return {row.id for row in service.rows(tables.uploads)}


def test_only_what_nothing_needs_is_pruned(service):
    def register(submission):
        fields = {"submission": submission["id"], "label": "toy/mine"}
        return service.admin.post("/references", json=fields)

    done, base, reference, waiting, again = (archive(top=f"// {n}") for n in range(5))
    old = service.ada.submit(done, base=base)
    run = service.finish(old, statuses={"kat": "pass"})
    service.finish(service.ada.submit(again))
    service.finish(registered := service.ada.submit(reference), statuses={"kat": "pass"})
    assert register(registered).status_code == 201
    open_one = service.ada.submit(waiting)
    assert len(kept(service)) == 5
    age(service)
    assert service.admin.request("DELETE", "/references?scheme=toy").status_code == 204
    service.finish(service.bob.submit(again))
    assert kept(service) == set(map(submissions.digest, (reference, waiting, again)))

    assert service.ada.again(old)["runs"] == [run]
    for refusal in (service.ada.post(f"/submissions/{old['id']}/rerun"), register(old)):
        assert refusal.status_code == 422 and "deleted for its age" in refusal.text
    assert register(registered).status_code == 201
    service.finish(open_one)
    assert kept(service) == set(map(submissions.digest, (reference, again)))


def test_the_service_prunes_only_if_it_is_told_to(start):
    careful, tidy = start(), start(keep_archives_days=AGE.days)
    careful.finish(careful.ada.submit())
    age(careful)
    assert not maintenance._prune_archives(careful.app.state.service) and careful.rows(
        tables.uploads
    )
    with maintenance.run_in_background(tidy.app.state.service):
        until(lambda: not tidy.rows(tables.uploads), 30)
