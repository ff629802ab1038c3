"""`pqrig migrate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ...core.settings import Settings
from ...db import roles, tokens
from ...runner.worker.credentials import SUFFIX
from .. import context, terminal


def command(
    credentials: Annotated[
        Path | None,
        Option(metavar="DIR", help="Keep runners' URLs here, for `pqrig runner --credentials`."),
    ] = None,
    runners: Annotated[int, Option(metavar="N", min=1, max=99, help="How many of them.")] = 8,
) -> None:
    with context.open_store() as store:
        with store.writing() as connection:
            roles.grant(connection)
            if password := Settings.read().reader_password:
                terminal.line(f"Grafana's role is {roles.create_reader(connection, password)}.")
        names = [f"runner-{number}" for number in range(1, runners + 1)]
        for path in [credentials / (name + SUFFIX) for name in names] if credentials else []:
            if not path.exists():  # one that was revoked stays so, until its file is removed
                with store.writing() as connection:
                    url = tokens.create(connection, path.stem, "runner")
                    path.touch(0o600)
                    path.write_text(f"{url}\n")
        terminal.line(f"The store at {store.location} is up to date.")
