"""Which layout a folder is part of, by what lies around it."""

import logging
from pathlib import Path

from ..meta import META
from ..reader import SourceReader
from . import mupq, nist, pqclean, supercop
from .bare import API_FOLDERS, BareLayout, ancestors, checkout_reader

logger = logging.getLogger(__name__)


def recognise(reader: SourceReader, folder: Path, boundary: Path | None) -> BareLayout:
    layout, reason = _recognise(reader, folder, boundary)
    logger.debug("%s has the layout %s, since %s", folder, layout.NAME, reason)
    return layout


def _recognise(reader: SourceReader, folder: Path, boundary: Path | None) -> tuple[BareLayout, str]:
    above = list(ancestors(folder, boundary))
    operation = next((path for path in above[1:] if path.name in API_FOLDERS), None)
    checkouts = mupq.enclosing_checkouts(operation.parent, boundary) if operation else []
    for checkout in checkouts:
        reader = checkout_reader(reader, checkout)

    if above and (above[0] / META).is_file():
        layout = pqclean.PqcleanLayout(reader.widened(above[:1]), folder, tuple(checkouts))
        return layout, f"{above[0]} has a {META}"
    if supercop.is_supercop(reader, folder, operation):
        layout = supercop.SupercopLayout(reader, folder, operation)
        return layout, "it lies in its checkout, or includes its headers"
    if operation and operation == above[1]:
        layout = mupq.MupqLayout(reader, folder, tuple(checkouts))
        return layout, f"it is {operation.name}/SCHEME/IMPLEMENTATION"
    if part := next((p for p in (folder, *above[:3]) if nist.PART.fullmatch(p.name)), None):
        package = part.parent if part.parent in above else part
        layout = nist.NistLayout(nist.package_reader(reader, package), folder, part)
        return layout, f"it lies in {part.name}"
    return BareLayout(reader, folder), "no framework is around it"
