"""The column "constant time" speaks of the operation that is ranked."""

import pytest
from pages import full_run
from pqrig.core.ranking import LeaderboardEntry
from pqrig.core.results import Check, Finding, Metric
from pqrig.dashboard.leaderboard_cells import is_constant_time, verdicts


@pytest.mark.unit
@pytest.mark.parametrize(
    ("operation", "word"),
    [("cverify", "pass"), ("sign", "no, as declared"), ("verify", "no secrets")],
)
def test_a_pass_for_one_operation_is_none_for_another(operation, word):
    excluded = Finding(kind="not constant-time", message="", severity="note", operation="sign")
    traced = {"metric": "residue", "statistic": "max", "unit": "bytes", "basis": "measured"}
    parts = {
        "checks": (Check(job="taint", status="pass", detail="", findings=(excluded,)),),
        "metrics": (Metric(operation="cverify", value=9, **traced),),
    }
    entry = LeaderboardEntry.of(full_run().model_copy(update=parts))
    assert verdicts(entry, operation)[1].value == word
    assert is_constant_time(entry, operation) == (operation != "sign")
