"""Figures that others published: the papers', and imported ones. They are never ranked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from sqlalchemy import Connection

from ..core.catalog import CPUS
from ..core.errors import InputError
from ..core.published import PublishedResult
from ..core.service.access import Caller
from ..core.text import folded
from ..db import summaries
from ..papers.paper import papers
from ..papers.published import published_results
from ..report import links
from .measures import in_usual_order


@dataclass(frozen=True)
class Source:
    key: str
    title: str
    citation: str
    href: str
    results: Sequence[PublishedResult] = ()
    is_paper: bool = False

    @property
    def operations(self) -> list[str]:
        return in_usual_order(name for result in self.results for name in result.operations)

    def link(self, result: PublishedResult) -> str:
        return f"{self.href}#table-{result.origin}" if self.is_paper else links.run(result.origin)

    def search(self, words: str | None) -> "Source":
        """With the results whose names have all of these."""

        def fits(result: PublishedResult) -> bool:
            names = folded(f"{result.name}{result.parameter_set or ''}")
            return all(folded(word) in names for word in (words or "").split())

        return replace(self, results=list(filter(fits, self.results)))


def choices(connection: Connection, caller: Caller) -> list[tuple[str, str]]:
    """The key and the title of each source, imported ones first."""
    imported = map(_of_file, summaries.imported_environments(connection, caller))
    return [(source.key, source.title) for source in (*imported, *_of_papers().values())]


def newest_import(connection: Connection, caller: Caller) -> str | None:
    return next((each.id for each in summaries.imported_environments(connection, caller)), None)


def source(connection: Connection, caller: Caller, key: str) -> Source:
    if key in _of_papers():
        return _of_papers()[key]
    if not (found := _imported(connection, caller, key=key)):
        raise InputError(f"there are no published figures {key}")
    return found[0]


def of_set(connection: Connection, caller: Caller, name: str) -> list[Source]:
    """Each with only the results that compare with this parameter set."""
    printed = (
        replace(each, results=[result for result in each.results if result.parameter_set == name])
        for each in _of_papers().values()
    )
    return [*(each for each in printed if each.results), *_imported(connection, caller, name)]


def of_paper(name: str) -> list[Source]:
    return [each for each in _of_papers().values() if each.href == links.paper(name)]


def _of_file(file: summaries.EnvironmentSummary) -> Source:
    title = f"{file.target}, {file.counter} ({file.id[:6]})"
    citation = f"{file.target}, {file.counter}: {file.machine}"
    return Source(file.id, title, citation, links.published(file.id))


def _imported(
    connection: Connection, caller: Caller, scheme: str | None = None, key: str | None = None
) -> list[Source]:
    return [
        replace(_of_file(file), results=results)
        for file in summaries.imported_environments(connection, caller)
        if key in (None, file.id)
        if (results := summaries.imported_results(connection, caller, file, scheme))
    ]


@cache
def _of_papers() -> Mapping[str, Source]:
    """One for each paper and CPU, since two CPUs do not belong in one chart."""
    found: dict[str, Source] = {}
    for name, paper in papers().items():
        for cpu in CPUS.values():
            if results := published_results(paper, cpu):
                key, title = f"{name}-{cpu.name}", f"paper {name}, on {cpu.title}"
                found[key] = Source(key, title, paper.citation, links.paper(name), results, True)
    return found
