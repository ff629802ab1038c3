"""Submitted schemes that an admin has made the reference for their names."""

from sqlalchemy import Connection, delete, insert, select

from ..core.model import Record
from ..core.service.tasks import SourceRef
from ..core.text import folded
from .tables import registered_schemes


class Reference(Record):
    name: str
    implementation: str
    submission_id: str
    pick: SourceRef


def register(connection: Connection, reference: Reference) -> None:
    """It replaces any earlier one."""
    withdraw(connection, reference.name)
    row = reference.model_dump(mode="json") | {"id": folded(reference.name)}
    connection.execute(insert(registered_schemes).values(row))


def withdraw(connection: Connection, name: str) -> bool:
    statement = delete(registered_schemes).where(registered_schemes.c.id == folded(name))
    return bool(connection.execute(statement).rowcount)


def by_folded_name(connection: Connection) -> dict[str, Reference]:
    query = select(*(registered_schemes.c[name] for name in Reference.model_fields))
    found = map(Reference.model_validate, connection.execute(query).mappings())
    return {folded(reference.name): reference for reference in found}


def picks(connection: Connection) -> dict[str, tuple[str, SourceRef]]:
    """By folded name, each scheme's own name and its reference."""
    return {key: (each.name, each.pick) for key, each in by_folded_name(connection).items()}
