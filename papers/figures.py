"""Published figures, as printed, and the CSV file that holds them."""

from collections.abc import Sequence
from decimal import Decimal

from ..core.errors import InputError
from ..core.model import Record, document_text
from ..report import spreadsheet

_WORDS = (
    "table",
    "scheme",
    "set",
    "implementation",
    "platform",
    "operation",
    "metric",
    "statistic",
    "unit",
)
_REQUIRED = ("set", "metric", "value")


class Figure(Record):
    """In the paper's own words. Those that do not apply are empty."""

    table: str
    """Its number, or secN for a figure in the text."""
    scheme: str
    set: str
    implementation: str
    platform: str
    operation: str
    metric: str
    statistic: str
    unit: str
    value: int | float
    decimals: int
    """How many were printed."""
    quoted: bool
    """The authors took it from elsewhere."""

    @property
    def words(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in _WORDS}


def read_figures(data: bytes, name: str) -> list[Figure]:
    """Rows above the heading, and columns other than a Figure's, are passed over."""
    rows = spreadsheet.rows(document_text(data, name), name, _is_heading)
    start = next((at for at, row in enumerate(rows) if _is_heading(row.cells)), None)
    if start is None:
        raise InputError(f"{name}: no row has the headings {', '.join(_REQUIRED)}")
    heading = [cell.casefold() for cell in rows[start].cells]
    if repeated := [word for word in (*_WORDS, "value") if heading.count(word) > 1]:
        raise InputError(f"{name}, line {rows[start].line}: two columns are headed {repeated[0]}")
    records: dict[spreadsheet.Field, dict[str, str]] = {}
    for row in rows[start + 1 :]:
        place = f"{name}, line {row.line}"
        if any(row.cells[len(heading) :]):
            raise InputError(f"{place}: more cells than headings; quote a number that has commas")
        if any(row.cells):
            record = dict(zip(heading, row.cells, strict=False))
            if not (record.get("value") and record.get("metric")):
                raise InputError(f"{place}: a figure needs a metric and a value")
            records[spreadsheet.Field(record["value"], place)] = record
    values = spreadsheet.decimals(records)
    return [_figure(record, values[field]) for field, record in records.items()]


def _is_heading(cells: Sequence[str]) -> bool:
    return {cell.casefold() for cell in cells}.issuperset(_REQUIRED)


def _figure(record: dict[str, str], value: Decimal) -> Figure:
    decimals = min(max(-int(value.as_tuple().exponent), 0), 12)
    return Figure(
        **{name: record.get(name, "") for name in _WORDS},
        value=float(value) if decimals else int(value),
        decimals=decimals,
        quoted=record.get("quoted", "").casefold() in ("yes", "true", "1"),
    )
