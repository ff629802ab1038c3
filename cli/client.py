"""Talking to a service."""

import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import Any, get_args

import httpx2

from ..core.errors import InputError, RigError
from ..core.results import Run
from ..core.service.tasks import Submission, SubmitOptions
from ..core.settings import Settings
from ..core.text import excerpt
from ..db.deletion import Kind
from ..runner.sources.packing import Package

_RETRY_SECONDS = 1
_PASSING_TROUBLE = (502, 503, 504)


class _NotFound(InputError):
    pass


class Client:
    def __init__(self, patience: float) -> None:
        """`patience` is for how many seconds a service that has answered may then be away."""
        settings = Settings.read()
        server, token = settings.server.strip(), settings.token.strip()
        if not server.lower().startswith(("http://", "https://")):
            raise InputError(
                "set PQRIG_SERVER to the service's address, such as http://localhost:8000"
            )
        if not (token and token.isascii() and token.isprintable()):
            raise InputError("set PQRIG_TOKEN to a token from `pqrig token create`")
        self._server, self._patience, self._has_answered = server, patience, False
        try:
            self._http = httpx2.Client(
                base_url=f"{server.rstrip('/')}/api/v1",
                headers={"Authorization": f"Bearer {token}"},
                timeout=httpx2.Timeout(300, connect=10),
            )
        except httpx2.InvalidURL as error:
            raise InputError(f"PQRIG_SERVER: {error}") from None

    @property
    def address(self) -> str:
        """That of its pages, less any password."""
        return str(httpx2.URL(self._server).copy_with(userinfo=b"")).rstrip("/")

    def close(self) -> None:
        self._http.close()

    def submit(
        self, order: SubmitOptions, packages: Sequence[Package], key: str | None
    ) -> Submission:
        """There is always a key, so that trying again cannot make a second submission."""
        names = ("archive", "base")
        document = self._request(
            "POST",
            "submissions",
            data={"order": order.model_dump_json(exclude_defaults=True)},
            files={name: (p.name, p.data) for name, p in zip(names, packages, strict=False)},
            headers={"Idempotency-Key": key or uuid.uuid4().hex},
        )
        return Submission.model_validate(document, extra="ignore")

    def submission(self, key: str) -> Submission:
        return Submission.model_validate(self._request("GET", f"submissions/{key}"), extra="ignore")

    def cancel(self, key: str) -> None:
        self._patience = 0
        self._request("POST", f"submissions/{key}/cancel")

    def delete(self, prefix: str) -> tuple[Kind, str, int]:
        """What it was, its whole id, and how many runs went."""
        for kind in get_args(Kind):
            with suppress(_NotFound):
                document = self._request("DELETE", f"{kind}s/{prefix}")
                return kind, document["id"], document["runs"]
        raise InputError(f"there is no run, submission or import {prefix}, here or on the service")

    def runs(self, submission: Submission) -> list[Run]:
        pages = (self._request("GET", f"runs/{run}") for run in submission.runs)
        return [Run.model_validate(page["runs"][0], extra="ignore") for page in pages]

    def _request(self, method: str, path: str, **arguments: Any) -> Any:
        deadline = time.monotonic() + self._patience
        while True:
            try:
                response = self._http.request(method, path, **arguments)
                self._has_answered = True
                if response.status_code not in _PASSING_TROUBLE:
                    return self._document(response)
                trouble = f"status {response.status_code}"
            except httpx2.RequestError as error:
                self._has_answered |= isinstance(
                    error, httpx2.ReadError | httpx2.RemoteProtocolError
                )
                trouble = str(error) or type(error).__name__
            if not self._has_answered or time.monotonic() > deadline:
                raise RigError(f"cannot reach {self._server}: {trouble}")
            time.sleep(_RETRY_SECONDS)

    def _document(self, response: httpx2.Response) -> Any:
        try:
            document = response.json()
            if response.is_success:
                return document
            reason = excerpt(str(document["detail"]), width=1000)
        except (ValueError, TypeError, KeyError):
            status = f"{response.status_code} {response.reason_phrase}"
            raise RigError(f"{self._server} did not answer as pqrig would: {status}") from None
        if response.status_code == HTTPStatus.NOT_FOUND:
            raise _NotFound(f"the service refused: {reason}")
        is_ours = response.is_client_error and response.status_code != HTTPStatus.TOO_MANY_REQUESTS
        raise (InputError if is_ours else RigError)(f"the service refused: {reason}")
