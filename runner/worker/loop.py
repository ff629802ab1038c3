"""A runner's life: offer its targets, take a task, wait for its host, work, deliver."""

import hashlib
import logging
import platform
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection

from ...core import catalog
from ...core.errors import ExitStatus, InputError, PqrigError, RigError
from ...core.service.policy import Policy
from ...core.service.tasks import BoardInfo, TaskError, TaskResult, TaskSpec
from ...db import dispatch, fleet
from ...db.attempts import Attempt
from ...db.store import Store, StoreError
from ..engine.rig import Rig, open_rig
from ..hil.lab import board_statuses
from . import task_process

_BEAT_SECONDS = 1
_TURN_POLL_SECONDS = 0.2

Result = TypeVar("Result")

logger = logging.getLogger(__name__)


class _Lost(Exception):
    """The task is no longer this runner's."""


class _Stopped(Exception):
    """The runner cannot go on with the task, and gives it back."""


class Worker:
    def __init__(
        self,
        store: Store,
        name: str,
        targets: Sequence[str],
        policy: Policy,
        alive: Path | None = None,
    ) -> None:
        """Without `targets`, it offers all that this machine has but the virtual boards."""
        self._store, self._name, self._policy, self._alive = store, name, policy, alive
        self._id, self._wanted = uuid.uuid4().hex, [target.lower() for target in targets]
        self._stopping = threading.Event()
        with open_rig([]) as rig:
            if not rig.sandbox.confined:
                raise RigError("a runner needs the sandbox, which fails here; see `pqrig doctor`")
            for target in targets:
                rig.target(target)
            self._presence = self._describe(rig)
        if not (self._targets or self._presence.boards):
            causes = {info.obstacle for info in self._presence.offers if info.obstacle}
            raise InputError(f"it has no target to offer: {'; '.join(sorted(causes))}")

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        """Until `stop`. It outlasts any absence of the database."""
        logger.info("runner started", extra={"runner": self._name, "targets": self._targets})
        announcer = threading.Thread(target=self._keep_announcing)
        announcer.start()
        try:
            while not self._stopping.is_set():
                targets = self._targets

                def is_over(targets: list[str] = targets) -> bool:
                    return self._stopping.is_set() or targets != self._targets

                try:
                    dispatch.serve(self._store, targets, self._work, is_over)
                except StoreError as error:
                    logger.warning("%s", error)
                if not is_over():
                    self._stopping.wait(_BEAT_SECONDS)
        finally:
            self.stop()
            announcer.join()
            with suppress(StoreError), self._store.writing() as connection:
                fleet.unregister(connection, self._id)

    @property
    def _targets(self) -> list[str]:
        return [info.target for info in self._presence.offers if not info.obstacle]

    def _describe(self, rig: Rig) -> fleet.RunnerInfo:
        boards = [b for b in board_statuses() if b.target in (self._wanted or [b.target])]
        attached = {board.target for board in boards}
        return fleet.RunnerInfo(
            id=self._id,
            name=self._name,
            host=_host(),
            version=version("pqrig"),
            offers=tuple(
                info
                for info in rig.describe_targets()
                if info.target in self._wanted
                or (not self._wanted and (info.target in attached or not info.board))
            ),
            boards=tuple(BoardInfo(**b.model_dump(exclude={"serial"})) for b in boards),
        )

    def _keep_announcing(self) -> None:
        while True:
            self._refresh()
            with suppress(StoreError, OSError), self._store.writing() as connection:
                fleet.heartbeat(connection, self._presence, self._policy.patience)
                if self._alive:
                    self._alive.touch()
            if self._stopping.wait(self._policy.patience_seconds / 4):
                return

    def _refresh(self) -> None:
        """A board may have gone out of service, or come back."""
        if self._presence.boards:
            try:
                with open_rig([], confined=False) as rig:
                    self._presence = self._describe(rig)
            except (PqrigError, OSError) as error:
                logger.warning("%s", error)

    def _work(self, task: str, ticket: int) -> None:
        attempt = Attempt(task, ticket, self._name)
        with self._store.writing() as connection:
            if not (spec := attempt.claim(connection)):
                return
            archives = attempt.archives(connection, spec)
        about = {"runner": self._name, "task": task, "target": spec.target}
        logger.info("task taken", extra=about)
        try:
            try:
                result = self._evaluate(attempt, spec, archives)
            except _Stopped:
                result = None
            except OSError as error:
                problem = TaskError(message=str(error), status=ExitStatus.RIG_FAILED)
                result = TaskResult(problem=problem)
            self._refresh()
            if not self._retry_until_stored(lambda connection: attempt.deliver(connection, result)):
                raise _Lost
            logger.info("task delivered" if result else "task given back", extra=about)
        except (_Lost, _Stopped):
            logger.info("task abandoned", extra=about)
        finally:
            with suppress(_Stopped):
                self._retry_until_stored(
                    lambda connection: fleet.release_host(connection, self._id)
                )

    def _evaluate(self, attempt: Attempt, spec: TaskSpec, archives: dict[str, bytes]) -> TaskResult:
        is_timed = spec.is_gated or any(job.timed for job in spec.order.selected_jobs())
        alone = catalog.target(spec.target).noisy and is_timed

        def beat(activity: str, progress: float = 0, log: Sequence[str] = ()) -> bool:
            """Whether the host is this runner's to use."""

            def transaction(connection: Connection) -> bool:
                if not attempt.report(connection, activity, progress, log):
                    raise _Lost
                fleet.heartbeat(connection, self._presence, self._policy.patience)
                return fleet.acquire_host(connection, self._presence, alone, self._policy.patience)

            if self._stopping.is_set():
                raise _Stopped
            return self._retry_until_stored(transaction)

        while not beat("waiting for its turn on the host"):
            time.sleep(_TURN_POLL_SECONDS)
        deadline = time.monotonic() + self._policy.task_minutes * 60
        with task_process.start(spec, archives) as process:
            while True:
                has_ended = process.has_ended(within=_BEAT_SECONDS)
                if not beat(process.activity, process.progress, process.new_log()):
                    raise _Stopped  # it was frozen, and another now times on this host
                if has_ended:
                    return process.result()
                if time.monotonic() > deadline:
                    limit = f"{self._policy.task_minutes:g} minutes"
                    message = f"it took longer than the limit of {limit}; ask for less"
                    return TaskResult(
                        problem=TaskError(message=message, status=ExitStatus.BAD_INPUT)
                    )

    def _retry_until_stored(self, transaction: Callable[[Connection], Result]) -> Result:
        while True:
            try:
                with self._store.writing() as connection:
                    return transaction(connection)
            except StoreError as error:
                logger.warning("%s", error)
                if self._stopping.wait(_BEAT_SECONDS):
                    raise _Stopped from None


def _host() -> str:
    """Containers differ in name and machine id, but share their kernel's boot id."""
    boot = Path("/proc/sys/kernel/random/boot_id")
    identity = boot.read_text() if boot.exists() else platform.node()
    return hashlib.sha256(identity.encode()).hexdigest()[:12]
