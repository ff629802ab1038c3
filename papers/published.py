"""A paper's figures in pqrig's names and units, to chart among stored ones."""

from collections.abc import Iterator

from ..core import catalog
from ..core.published import VAGUE_STATISTICS, FigureKey, PublishedResult
from ..core.text import folded
from ..runner.sources import bundled
from .description import Keys
from .paper import UNITS, Figure, Paper, Translated


def published_results(paper: Paper, cpu: catalog.Cpu) -> list[PublishedResult]:
    """Each implementation that it timed on this CPU, with its own sizes, or else its set's."""
    figures = list(_whole_figures(paper))
    results: dict[tuple[str, str, str, str], PublishedResult] = {}
    for figure, translated in figures:
        target = translated.keys.target
        if figure.operation and (catalog.target(target).cpu if target else catalog.X86) == cpu:
            names = figure.scheme, figure.set, figure.implementation, figure.platform
            _add(results.setdefault(names, _result(figure, translated.keys)), figure, translated)
    for (scheme, parameter_set, implementation, _), result in results.items():
        for owner in (implementation, ""):
            for figure, translated in figures:
                names = figure.scheme, figure.set, figure.implementation
                if not figure.operation and names == (scheme, parameter_set, owner):
                    _add(result, figure, translated)
    return list(results.values())


def _whole_figures(paper: Paper) -> Iterator[tuple[Figure, Translated]]:
    """The cycles and stacks of whole operations, and the sizes."""
    for figure in paper.figures:
        keys = (translated := paper.translate(Keys(), figure)).keys
        is_part = keys.unmeasured or keys.steps or keys.attempts or keys.per_unit
        if figure.unit in ("cycles", "bytes", *UNITS) and not (is_part or "/" in figure.operation):
            yield figure, translated


def _result(figure: Figure, keys: Keys) -> PublishedResult:
    found = [] if keys.checkout is not None else bundled.of_set(keys.set or "")
    ours = found[0].scheme if found else None
    is_named = folded(figure.set).startswith(folded(figure.scheme))
    # A paper's Dilithium compares with ML-DSA, but is no standard.
    is_same_family = ours and folded(ours.family) == folded(figure.scheme)
    return PublishedResult(
        figure.set if is_named else f"{figure.scheme} {figure.set}".strip(),
        figure.implementation,
        machine=figure.platform,
        parameter_set=ours.name if ours else None,
        scheme_status=ours.standing if ours and is_same_family else None,
        origin=figure.table,
    )


def _add(result: PublishedResult, figure: Figure, translated: Translated) -> None:
    """Where a paper prints a figure twice, the first counts."""
    keys = translated.keys
    is_vague = figure.unit.endswith("cycles") and figure.statistic in VAGUE_STATISTICS
    statistic = figure.statistic if is_vague else keys.statistic
    key = FigureKey(keys.operation, keys.metric or "", statistic or "")
    if key not in result.figures:
        result.figures[key] = round(figure.value * translated.per_unit * (keys.divide_by or 1), 2)
        result.notes[key] = (*translated.misprints, *translated.notes)
