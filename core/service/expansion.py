"""From the implementations in a submission to its tasks."""

from collections.abc import Iterator, Mapping, Sequence

from .. import catalog
from ..errors import InputError
from ..text import folded
from .tasks import Found, Listing, SourceRef, TaskSpec

MAX_IMPLEMENTATIONS = 100


def counterpart(bases: Sequence[str], label: str, alone: bool) -> int | None:
    """The position, among the labels of the base's implementations, of this one's forerunner.

    Two lone implementations are a pair whatever they are called: their folders' names differ.
    """
    if alone and len(bases) == 1:
        return 0
    return bases.index(label) if label in bases else None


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
    def label_and_reference(each: Found) -> tuple[str, SourceRef | None]:
        registered = None if each.is_of_bundled_scheme else references.get(folded(each.scheme))
        scheme, reference = registered or (each.scheme, None)
        return f"{scheme}/{each.name}", reference

    def picked(source: SourceRef, each: Found) -> SourceRef:
        changes = (
            {"only": each.only} if source.upload else {"subject": label_and_reference(each)[0]}
        )
        return source.model_copy(update=changes)

    base_labels = [label_and_reference(each)[0] for each in listing.bases]
    for each in listing.found:
        label, reference = label_and_reference(each)
        at = counterpart(base_labels, label, len(listing.found) == 1)
        base = None if at is None or not whole.base else picked(whole.base, listing.bases[at])
        parts = {"code": picked(whole.code, each), "base": base, "reference": reference}
        for target in whole.lists_for:
            if each.architecture in (None, catalog.target(target).cpu.name) and whole.order.request(
                target
            ):
                yield label, whole.model_copy(update={**parts, "target": target, "lists_for": ()})
