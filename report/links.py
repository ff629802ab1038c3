"""Addresses of the dashboard's pages. Users' names go in the query, where any character is safe."""

from urllib.parse import urlencode


def to(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def run(run_id: str) -> str:
    return f"/runs/{run_id}"


def submission(submission_id: str) -> str:
    return f"/submissions/{submission_id}"


def scheme(name: str) -> str:
    return to("/scheme", name=name)


def paper(name: str) -> str:
    return f"/papers/{name}"


def published(source: str) -> str:
    return to("/published", source=source)


def history(scheme: str, implementation: str, owner: str, environment: str) -> str:
    names = {"scheme": scheme, "implementation": implementation, "owner": owner}
    return to("/history", **names, environment=environment)
