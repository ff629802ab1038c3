"""`pqrig delete`."""

from contextlib import closing
from typing import Annotated

from typer import Argument

from ...core.errors import InputError
from ...core.service.access import OPERATOR
from ...core.settings import Settings
from ...db import deletion
from .. import context, terminal
from ..client import Client


def command(
    ids: Annotated[
        list[str],
        Argument(metavar="ID...", help="Of a run, a submission, or an import's environment."),
    ],
) -> None:
    """What the store here lacks is deleted on the service at PQRIG_SERVER, if that is set."""
    prefixes = list(dict.fromkeys(each.lower() for each in ids))
    with context.open_store() as store, store.writing() as connection:
        found = {each: deletion.find(connection, OPERATOR, each) for each in prefixes}
        for prefix, matches in found.items():
            if matches[1:]:
                raise InputError(f"several ids begin with {prefix}; give more of it")
            if not (matches or Settings.read().server):
                raise InputError(f"there is no run, submission or import {prefix}")
        done = [
            deletion.describe(what.kind, what.id, deletion.remove(connection, what))
            for matches in found.values()
            for what in matches
        ]
    for line in done:
        terminal.line(line)
    for prefix in (prefix for prefix, matches in found.items() if not matches):
        with closing(Client(patience=0)) as client:
            terminal.line(deletion.describe(*client.delete(prefix)))
