"""`pqrig runner`."""

import logging
import platform
import signal
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from ...core.errors import InputError
from ...core.request import split_list
from ...core.service.policy import Policy
from ...core.text import excerpt
from ...db import roles
from ...db.store import Store
from ...runner.hil.lab import board_statuses
from ...runner.worker import credentials as access
from ...runner.worker.loop import Worker
from .. import context, logs


def command(
    target: Annotated[
        list[str] | None,
        Option(metavar="T", help="Offer only this; may repeat. [default: all that work here]"),
    ] = None,
    boards_only: Annotated[
        bool, Option("--boards-only", help="Offer only the lab file's boards.")
    ] = False,
    name: Annotated[str | None, Option(help="Shown with its work. [default: the host's]")] = None,
    credentials: Annotated[
        Path | None,
        Option(metavar="DIR", help="Take the database URL from a file here that is not in use."),
    ] = None,
    alive: Annotated[
        Path | None,
        Option(metavar="FILE", help="Touch this at each heartbeat, for a health check."),
    ] = None,
) -> None:
    logs.configure()
    targets = split_list(target)
    if boards_only and not (targets := [board.target for board in board_statuses()]):
        raise InputError("the lab file lists no board; see `pqrig boards`")
    if credentials:
        own_name, store = access.first_free(credentials)
    else:
        own_name, url = platform.node(), context.store_url()
        store = Store(url) if url.get_backend_name() == "sqlite" else access.open_store(url)
    with closing(store):
        with store.reading() as connection:
            if not (store.is_embedded or roles.is_confined(connection)):
                advice = "make it one with `pqrig token create NAME --role runner`"
                logging.getLogger(__name__).warning("this is no runner's role; %s", advice)
        name = excerpt(name or own_name, 1, 60)
        worker = Worker(store, name, targets, Policy.read(), alive)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda _number, _frame: worker.stop())
        worker.run()
