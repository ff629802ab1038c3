"""An open store, embedded or PostgreSQL."""

from collections.abc import Generator
from contextlib import contextmanager

from sqlalchemy import URL, Connection, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from ..core.errors import RigError
from ..core.results import Run
from ..core.service.access import OPERATOR
from ..core.text import excerpt
from . import runs
from .engine import connect, migrate, require_current


class StoreError(RigError):
    """The database cannot be reached, or refuses."""


class Store:
    def __init__(self, url: URL, upgrade: bool = True) -> None:
        """A runner may not upgrade the schema, and refuses any but its own version's."""
        self.url, self.is_embedded = url, url.get_backend_name() == "sqlite"
        self.location = url.database if self.is_embedded else url.set(query={}).render_as_string()
        self.engine = connect(url)
        with self._translated_errors():
            (migrate if upgrade else require_current)(self.engine)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def reading(self) -> Generator[Connection]:
        with self._translated_errors(), self.engine.connect() as connection:
            yield connection.execution_options(read_only=True)

    @contextmanager
    def writing(self) -> Generator[Connection]:
        """One transaction."""
        with self._translated_errors(), self.engine.begin() as connection:
            yield connection

    def ping(self) -> None:
        with self.reading() as connection:
            connection.execute(select(1))

    def save(self, run: Run) -> None:
        """Whole or not at all. Saving a run again changes nothing."""
        with self.writing() as connection:
            runs.save(connection, run)

    def load(self, id_prefix: str) -> Run:
        """The one run whose id begins so."""
        with self.reading() as connection:
            return runs.load(connection, [runs.full_id(connection, id_prefix)], complete=True)[0]

    def latest(self, count: int) -> list[Run]:
        with self.reading() as connection:
            ids = runs.find(connection, OPERATOR, runs.Filter(), count)
            return runs.load(connection, ids, complete=True)

    @contextmanager
    def _translated_errors(self) -> Generator[None]:
        try:
            yield
        except (DBAPIError, PoolTimeoutError) as error:
            cause = excerpt(str(error.orig if isinstance(error, DBAPIError) else error), 2)
            raise StoreError(f"cannot use the store at {self.location}: {cause}") from None
