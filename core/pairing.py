"""Which implementation of a base each one of a revision succeeds."""

from collections.abc import Iterator, Sequence

from .catalog import Architecture
from .model import Record


class Outline(Record):
    """What tells an implementation from the others of its subject, even under another name."""

    scheme: str
    name: str
    architecture: Architecture | None
    only: tuple[str, ...]
    """What picks it out."""
    files: frozenset[str] = frozenset()
    """Short digests of the contents of its sources."""


def pairs(
    bases: Sequence[Outline], news: Sequence[Outline]
) -> Iterator[tuple[int | None, int | None]]:
    """Positions in the base and in the revision. None stands for one that is new, or has vanished.

    Those of one label are a pair. Of the rest, the most alike are, if anything relates them.
    """
    free_bases, free_news = dict(enumerate(bases)), dict(enumerate(news))
    base_of: dict[int, int] = {}
    for is_related in (_has_same_label, _may_be_renamed):
        related = (
            (_likeness(old, new), -b, -n)
            for b, old in free_bases.items()
            for n, new in free_news.items()
            if is_related(old, new) or len(bases) == len(news) == 1
        )
        for _, b, n in sorted(related, reverse=True):
            if -b in free_bases and -n in free_news:
                base_of[-n] = -b
                del free_bases[-b], free_news[-n]
    yield from ((base_of.get(n), n) for n in range(len(news)))
    yield from ((b, None) for b in free_bases)


def _has_same_label(old: Outline, new: Outline) -> bool:
    return (old.scheme, old.name) == (new.scheme, new.name)


def _may_be_renamed(old: Outline, new: Outline) -> bool:
    is_port = old.architecture != new.architecture
    shares_most = 2 * len(old.files & new.files) >= len(old.files) > 0
    return shares_most or (old.scheme == new.scheme and not is_port)


def _likeness(old: Outline, new: Outline) -> tuple[bool, bool, float, bool]:
    shared = len(old.files & new.files) / max(len(old.files | new.files), 1)
    return old.only == new.only, old.scheme == new.scheme, shared, old.name == new.name
