"""The database URL with which a runner works."""

import fcntl
import ipaddress
import logging
import os
from pathlib import Path

from sqlalchemy import URL

from ...core.errors import InputError, RigError
from ...db.engine import postgresql_url
from ...db.store import Store, StoreError

SUFFIX = ".url"

logger = logging.getLogger(__name__)


def open_store(url: URL) -> Store:
    """A server that is not on this machine must prove who it is."""
    hosts = url.normalized_query.get("host", [url.host or os.environ.get("PGHOST", "")])
    hosts = [*hosts, *url.normalized_query.get("hostaddr", ())]
    mode = url.query.get("sslmode", os.environ.get("PGSSLMODE"))
    if not all(map(_is_local, hosts)) and mode not in ("verify-ca", "verify-full"):
        raise InputError(
            "a runner on another machine needs TLS: "
            "add ?sslmode=verify-full&sslrootcert=FILE to the database URL"
        )
    return Store(url, upgrade=False)


def first_free(folder: Path) -> tuple[str, Store]:
    """A name and its store, from the first working file in `folder` that no other runner holds.

    This gives each of several identical containers a role of its own.
    """
    for path in sorted(folder.glob(f"*{SUFFIX}")):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)  # held until the process ends
            return path.stem, open_store(postgresql_url(path.read_text().strip()))
        except BlockingIOError:
            pass
        except StoreError as error:
            logger.warning("%s: %s", path.name, error)
        os.close(descriptor)
    raise RigError(f"no {SUFFIX} file in {folder} is both free and working")


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in ("", "localhost") or (host.startswith("/") and "," not in host)
