"""`pqrig token`."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option, Typer

from ...db import tokens
from .. import context, options, terminal

command = Typer(add_completion=False, rich_markup_mode=None, no_args_is_help=True)


class Role(StrEnum):
    submitter = "submitter"
    admin = "admin"
    runner = "runner"


@command.command()
def create(
    name: Annotated[str, Argument(metavar="NAME", help="Whose it is. Results bear this name.")],
    role: Role = Role.submitter,
    boards: Annotated[
        bool, Option("--boards", help="Let it run code on boards, which such code can ruin.")
    ] = False,
) -> None:
    """Print a new token, once. A runner's is a database URL."""

    with context.open_store() as store, store.writing() as connection:
        credential = tokens.create(connection, name, role.value, boards)
    print(credential)


@command.command("list")
def list_tokens(json: options.Json = False) -> None:
    """List them, without their secrets."""

    with context.open_store() as store, store.reading() as connection:
        found = tokens.load(connection)
    if json:
        terminal.print_json(tokens=[each.model_dump(mode="json") for each in found])
        return
    table = terminal.table(["id", "name", "role", "boards", "made", "revoked"])
    for each in found:
        dates = (f"{moment:%Y-%m-%d}" if moment else "" for moment in (each.created, each.revoked))
        table.add_row(
            *map(terminal.text, (each.id, each.owner, each.role, "yes" * each.boards, *dates))
        )
    terminal.out.print(table)


@command.command()
def revoke(id: Annotated[str, Argument(metavar="ID", help="As `list` shows it.")]) -> None:
    """End a token. A runner is cut off at once."""

    with context.open_store() as store, store.writing() as connection:
        token = tokens.revoke(connection, id)
    terminal.line(f"Revoked {token.id}, the {token.role} token of {token.owner}.")
