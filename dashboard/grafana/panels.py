"""Panels and variables that are fed by SQL, for which the Foundation SDK has no builder."""

from grafana_foundation_sdk.builders import barchart, common, dashboard, stat, table, timeseries
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.variants import Dataquery
from grafana_foundation_sdk.models.common import (
    GraphDrawStyle,
    VisibilityMode,
    VizOrientation,
)
from grafana_foundation_sdk.models.dashboard import DataSourceRef, Threshold, VariableRefresh

SOURCE = DataSourceRef("grafana-postgresql-datasource", "pqrig")


class _Sql(Dataquery, Builder[Dataquery]):
    def __init__(self, query: str, form: str = "table") -> None:
        self._query, self._form = " ".join(query.split()), form

    def build(self) -> Dataquery:
        return self

    def to_json(self) -> dict[str, object]:
        raw = {"editorMode": "code", "rawQuery": True, "rawSql": self._query}
        return {"refId": "A", "datasource": SOURCE, "format": self._form, **raw}


def variable(name: str, query: str) -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(name)
        .label(name.capitalize())
        .datasource(SOURCE)
        .query(" ".join(query.split()))
        .refresh(VariableRefresh.ON_DASHBOARD_LOAD)
    )


def bars(title: str, unit: str, query: str) -> barchart.Panel:
    """The query gives a `name`, and then numbers."""
    panel = barchart.Panel().title(title).datasource(SOURCE).with_target(_Sql(query)).unit(unit)
    panel = panel.x_field("name").orientation(VizOrientation.HORIZONTAL)
    return panel.legend(common.VizLegendOptions().show_legend(True)).span(12).height(12)


def series(title: str, unit: str, query: str, counts: bool = False) -> timeseries.Panel:
    """The query gives `time`, `metric` and `value`, in the order of time."""
    panel = timeseries.Panel().title(title).datasource(SOURCE).unit(unit).min(0)
    panel = panel.with_target(_Sql(query, "time_series")).span(12).height(9)
    panel = panel.legend(common.VizLegendOptions().show_legend(True))
    if counts:
        return panel.draw_style(GraphDrawStyle.BARS).fill_opacity(60)
    return panel.show_points(VisibilityMode.ALWAYS).span_nulls(True)


def rows(title: str, query: str, width: int = 24) -> table.Panel:
    panel = table.Panel().title(title).datasource(SOURCE).with_target(_Sql(query))
    return panel.span(width).height(9)


def number(title: str, unit: str, query: str, base: str, **colours: float) -> stat.Panel:
    """It has the colour `base`, and each of `colours`, in rising order, from that value on."""
    steps = [Threshold(None, base), *(Threshold(start, name) for name, start in colours.items())]
    panel = stat.Panel().title(title).datasource(SOURCE).with_target(_Sql(query)).unit(unit)
    panel = panel.thresholds(dashboard.ThresholdsConfig().steps(steps))
    return panel.reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"])).span(6).height(4)
