"""Starting a task's process, following it, and ending it."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Generator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

from ...core.errors import ExitStatus
from ...core.service.tasks import TaskError, TaskResult, TaskSpec
from ..build.child import describe_exit
from . import task_main

_INHERITED = ("PATH", "HOME", "TMPDIR", "LANG", "PYTHONPATH", "XDG_CACHE_HOME", "XDG_DATA_HOME")
_OF_TOOLS = ("LD_LIBRARY_PATH", "VALGRIND_LIB", "OPENOCD_SCRIPTS")
_SETTINGS = ("PQRIG_HOME", "PQRIG_CPUCYCLES", "PQRIG_LAB")
_SECONDS_TO_TIDY_UP = 5


class TaskProcess:
    def __init__(self, process: subprocess.Popen[bytes], folder: Path) -> None:
        self._process, self._folder = process, folder
        self.activity, self.progress = "starting", 0.0
        self._log: SimpleQueue[str] = SimpleQueue()
        self._reader = threading.Thread(target=self._follow, daemon=True)
        self._reader.start()

    def has_ended(self, within: float) -> bool:
        self._reader.join(within)
        return not self._reader.is_alive()

    def new_log(self) -> list[str]:
        return [self._log.get() for _ in range(self._log.qsize())]

    def result(self) -> TaskResult:
        if status := self._process.wait():
            message = f"the evaluation {describe_exit(status)}; the runner's log has more"
            return TaskResult(problem=TaskError(message=message, status=ExitStatus.RIG_FAILED))
        return TaskResult.model_validate_json((self._folder / task_main.RESULT_FILE).read_bytes())

    def _follow(self) -> None:
        for line in self._process.stdout or ():
            step = json.loads(line)
            if "log" in step:
                self._log.put(step["log"])
            else:
                self.activity, self.progress = step["activity"], step["progress"]


@contextmanager
def start(spec: TaskSpec, archives: Mapping[str, bytes]) -> Generator[TaskProcess]:
    """Its environment holds no credential, whatever a fault in reading an archive might allow."""
    environment = {
        name: os.environ[name]
        for name in (*_INHERITED, *_OF_TOOLS, *_SETTINGS)
        if name in os.environ
    }
    with tempfile.TemporaryDirectory(prefix="pqrig-") as scratch:
        folder = Path(scratch)
        for name, content in archives.items():
            (folder / name).write_bytes(content)
        (folder / task_main.SPEC_FILE).write_text(spec.model_dump_json(), encoding="utf-8")
        with subprocess.Popen(
            [sys.executable, "-P", "-m", task_main.__name__, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | {"OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the runner, which gives the task back
        ) as process:
            task = TaskProcess(process, folder)
            try:
                yield task
            finally:
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_TO_TIDY_UP)
                process.kill()
                task.has_ended(_SECONDS_TO_TIDY_UP)
