"""From the implementations in a submission to its tasks."""

from collections.abc import Iterator, Mapping

from .. import catalog
from ..errors import InputError
from ..pairing import pairs
from ..text import folded
from .tasks import Found, Listing, SourceRef, TaskSpec

MAX_IMPLEMENTATIONS = 100


def expand(
    whole: TaskSpec, listing: Listing, references: Mapping[str, tuple[str, SourceRef]]
) -> list[tuple[str, TaskSpec]]:
    """Each with its implementation's label.

    `whole` stands for all of the submission. `references` are by folded name, each with its own.
    """
    if work := list(_tasks(whole, listing, references)):
        return work
    compilers = ", with these compilers" if whole.order.cc else ""
    raise InputError(f"none of it is for {' or '.join(whole.lists_for)}{compilers}")


def _tasks(
    whole: TaskSpec, listing: Listing, references: Mapping[str, tuple[str, SourceRef]]
) -> Iterator[tuple[str, TaskSpec]]:
    def scheme_and_reference(each: Found) -> tuple[str, SourceRef | None]:
        registered = None if each.is_of_bundled_scheme else references.get(folded(each.scheme))
        return registered or (each.scheme, None)

    def picked(source: SourceRef, each: Found) -> SourceRef:
        changes = (
            {"only": each.only} if source.upload else {"subject": f"{each.scheme}/{each.name}"}
        )
        return source.model_copy(update=changes)

    for b, n in pairs(listing.bases, listing.found):
        old, new = None if b is None else listing.bases[b], None if n is None else listing.found[n]
        each = new or old
        assert each
        # A revision is checked as the scheme that its base is known to be.
        is_known = old and (old.is_of_bundled_scheme or folded(old.scheme) in references)
        scheme, reference = scheme_and_reference(old if old and is_known else each)
        base = picked(whole.base, old) if whole.base and old else None
        parts = {"code": picked(whole.code, new) if new else base, "base": base, "lists_for": ()}
        parts |= {"reference": reference, "has_vanished": not new}
        architectures = {side.architecture for side in (old, new) if side}
        targets = [
            target
            for target in whole.lists_for
            if architectures & {None, catalog.target(target).cpu.name}
            if whole.order.request(target)
        ]
        for target in targets if new else targets[:1]:
            yield f"{scheme}/{each.name}", whole.model_copy(update={**parts, "target": target})
