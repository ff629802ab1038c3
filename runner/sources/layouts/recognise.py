"""Which layout a folder is part of, by what lies around it."""

import logging
from pathlib import Path

from ..reader import SourceReader
from . import mupq, nist, pqclean, supercop
from .bare import API_FOLDERS, BareLayout, ancestors, checkout_reader

logger = logging.getLogger(__name__)


def recognise(reader: SourceReader, folder: Path, boundary: Path | None) -> BareLayout:
    above = list(ancestors(folder, boundary))
    operation = next((path for path in above[1:] if path.name in API_FOLDERS), None)
    checkouts = mupq.enclosing_checkouts(operation.parent, boundary) if operation else []
    for checkout in checkouts:
        reader = checkout_reader(reader, checkout)

    def chosen(layout: BareLayout, name: str, reason: str) -> BareLayout:
        logger.debug("%s has the layout %s, since %s", folder, name, reason)
        return layout

    if above and (above[0] / pqclean.META).is_file():
        layout = pqclean.PqcleanLayout(reader.widened(above[:1]), folder, tuple(checkouts))
        return chosen(layout, "PQClean", f"{above[0]} has a {pqclean.META}")
    if supercop.is_supercop(reader, folder, operation):
        layout = supercop.SupercopLayout(reader, folder, operation)
        return chosen(layout, "SUPERCOP", "it lies in its checkout, or includes its headers")
    if operation and operation == above[1]:
        layout = mupq.MupqLayout(reader, folder, tuple(checkouts))
        return chosen(layout, "pqm4", f"it is {operation.name}/SCHEME/IMPLEMENTATION")
    if part := next((p for p in (folder, *above[:3]) if nist.PART.fullmatch(p.name)), None):
        package = part.parent if part.parent in above else part
        layout = nist.NistLayout(nist.package_reader(reader, package), folder, part)
        return chosen(layout, "NIST", f"it lies in {part.name}")
    return chosen(BareLayout(reader, folder), "bare", "no framework is around it")
