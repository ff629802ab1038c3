"""`pqrig token`."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option, Typer

from ...db import tokens
from ...report.table import Table
from .. import context, options, terminal

command = Typer(add_completion=False, rich_markup_mode=None, no_args_is_help=True)


class Role(StrEnum):
    submitter = "submitter"
    admin = "admin"
    runner = "runner"


@command.command()
def create(
    name: Annotated[
        str, Argument(metavar="NAME", help="The owner, whose name is shown on its results.")
    ],
    role: Role = Role.submitter,
    boards: Annotated[
        bool, Option("--boards", help="Allow runs on boards, which code can damage.")
    ] = False,
) -> None:
    """Create a token and print it, once. A runner's token is a database URL."""
    with context.open_store() as store, store.writing() as connection:
        credential = tokens.create(connection, name, role.value, boards)
    print(credential)


@command.command("list")
def list_tokens(json: options.Json = False) -> None:
    """List the tokens, without their secrets."""
    with context.open_store() as store, store.reading() as connection:
        found = tokens.load(connection)
    if json:
        terminal.print_json(tokens=found)
        return
    rows = [
        (each.id, each.owner, each.role, "yes" if each.boards else "", *dates)
        for each in found
        for dates in [(when and f"{when:%Y-%m-%d}" for when in (each.created, each.revoked))]
    ]
    terminal.print_table(Table.of(["id", "name", "role", "boards", "created", "revoked"], [], rows))


@command.command()
def revoke(
    id: Annotated[str, Argument(metavar="ID", help="The id that `pqrig token list` shows.")],
) -> None:
    """Revoke a token. A runner that uses it is disconnected at once."""
    with context.open_store() as store, store.writing() as connection:
        token = tokens.revoke(connection, id)
    terminal.line(f"Revoked {token.id}, the {token.role} token of {token.owner}.")
