"""Signed-in browsers. A session stands in for a token, which so never travels in a cookie."""

import secrets
from datetime import timedelta

from sqlalchemy import Connection, delete, insert, select

from ..core.service.access import Caller
from .sql import now
from .tables import sessions, tokens
from .tokens import caller_of, digest

LIFETIME = timedelta(days=14)


def begin(connection: Connection, token: str) -> str:
    """The secret of a new session for the token with this id. Only its digest is kept."""
    secret, moment = secrets.token_urlsafe(32), now(connection)
    connection.execute(delete(sessions).where(sessions.c.expires < moment))
    row = {"id": digest(secret), "token_id": token, "expires": moment + LIFETIME}
    connection.execute(insert(sessions).values(row))
    return secret


def authenticate(connection: Connection, secret: str) -> Caller | None:
    """None if it is unknown or has ended, or if its token was revoked."""
    query = select(tokens).join(sessions).where(sessions.c.id == digest(secret))
    query = query.where(sessions.c.expires > now(connection), tokens.c.revoked.is_(None))
    row = connection.execute(query).first()
    return caller_of(row) if row else None


def end(connection: Connection, secret: str) -> None:
    connection.execute(delete(sessions).where(sessions.c.id == digest(secret)))
