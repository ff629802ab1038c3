"""Tokens, and the sessions of signed-in browsers.

Only a digest of each is kept, and a runner's token is a role of the database. A session stands in
for a token, which so never travels in a cookie.
"""

import hashlib
import hmac
import re
import secrets
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from ..core.errors import InputError
from ..core.model import Record
from ..core.results import BUNDLED_OWNER, LOCAL_OWNER
from ..core.service.access import Caller, Role
from . import roles
from .sql import now
from .tables import sessions, tokens

RATE_WINDOW = timedelta(hours=1)

_OWNER = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_TOKEN = re.compile(r"pqrig_([0-9a-f]{12})_[\w-]{43}", re.ASCII)

SESSION_LIFETIME = timedelta(days=14)


class Token(Record):
    id: str
    owner: str
    role: Role
    boards: bool
    created: datetime
    revoked: datetime | None


def create(connection: Connection, owner: str, role: Role, boards: bool = False) -> str:
    """The token; for a runner, the URL with which it reaches the database."""
    if not _OWNER.fullmatch(owner):
        raise InputError("a name has 1 to 40 lower-case letters, digits, hyphens and underscores")
    if owner in (BUNDLED_OWNER, LOCAL_OWNER):
        raise InputError(f"the name {owner} is reserved")
    key, secret = secrets.token_hex(6), secrets.token_urlsafe(32)
    if role == "runner":
        credential, stored = roles.create(connection, key, secret), None
    else:
        credential = f"pqrig_{key}_{secret}"
        stored = _digest(credential)
    row = {"id": key, "owner": owner, "role": role, "digest": stored, "boards": boards}
    connection.execute(insert(tokens).values(**row, created=now(connection), window_writes=0))
    return credential


def load(connection: Connection) -> list[Token]:
    query = select(*(tokens.c[name] for name in Token.model_fields)).order_by(tokens.c.created)
    return [Token.model_validate(row) for row in connection.execute(query).mappings()]


def revoke(connection: Connection, key: str) -> Token:
    if not (token := next((each for each in load(connection) if each.id == key), None)):
        raise InputError("there is no token with that id; see `pqrig token list`")
    if token.role == "runner":
        roles.drop(connection, key)
    if not token.revoked:
        connection.execute(update(tokens).where(tokens.c.id == key).values(revoked=now(connection)))
    return token


def authenticate(connection: Connection, credential: str) -> Caller | None:
    """None if it is unknown or revoked."""
    if not (parts := _TOKEN.fullmatch(credential)):
        return None
    query = select(tokens).where(tokens.c.id == parts[1], tokens.c.revoked.is_(None))
    row = connection.execute(query).first()
    if not row or not hmac.compare_digest(row.digest or "", _digest(credential)):
        return None
    return _caller_of(row)


def _caller_of(row: Row[*tuple[Any, ...]]) -> Caller:
    return Caller(row.id, row.owner, row.role == "admin", row.boards)


def count_write(connection: Connection, key: str, limit: int) -> timedelta | None:
    """Counts one write. If the token has had its `limit`, returns how long it must wait."""
    query = select(tokens.c.window_start, tokens.c.window_writes).where(tokens.c.id == key)
    start, writes = connection.execute(query.with_for_update()).one()
    moment = now(connection)
    if not start or moment - start >= RATE_WINDOW:
        start, writes = moment, 0
    if writes >= limit:
        return start + RATE_WINDOW - moment
    changes = {"window_start": start, "window_writes": writes + 1}
    connection.execute(update(tokens).where(tokens.c.id == key).values(changes))
    return None


def _digest(credential: str) -> str:
    """A secret has 256 random bits, so it needs no salt and no slow hash."""
    return hashlib.sha256(credential.encode()).hexdigest()


def begin_session(connection: Connection, token: str) -> str:
    """The secret of a new session for the token with this id."""
    secret, moment = secrets.token_urlsafe(32), now(connection)
    connection.execute(delete(sessions).where(sessions.c.expires < moment))
    row = {"id": _digest(secret), "token_id": token, "expires": moment + SESSION_LIFETIME}
    connection.execute(insert(sessions).values(row))
    return secret


def authenticate_session(connection: Connection, secret: str) -> Caller | None:
    """None if it is unknown or has ended, or if its token was revoked."""
    query = select(tokens).join(sessions).where(sessions.c.id == _digest(secret))
    query = query.where(sessions.c.expires > now(connection), tokens.c.revoked.is_(None))
    row = connection.execute(query).first()
    return _caller_of(row) if row else None


def end_session(connection: Connection, secret: str) -> None:
    connection.execute(delete(sessions).where(sessions.c.id == _digest(secret)))
