"""Runs an app before and after a migration on scripted models, and compares the two."""

from equivalence.engine import (
    compare_folders,
    compare_with_baseline,
    compare_with_recordings,
    joined,
    record,
)
from equivalence.errors import CheckError
from equivalence.inspection import OpenApp, open_app
from equivalence.results import (
    CheckResult,
    Cost,
    Difference,
    ExpectedChange,
    GrowthRow,
    Handoff,
    LoadFailure,
    Message,
    NotChecked,
    Outcome,
    Payload,
    Saving,
    ScenarioResult,
    Stopped,
    SupervisorResult,
    Verdict,
)
from equivalence.settings import Progress, RunOptions, Script, ScriptTurn, Settings, Side

__all__ = [
    "CheckError",
    "CheckResult",
    "Cost",
    "Difference",
    "ExpectedChange",
    "GrowthRow",
    "Handoff",
    "LoadFailure",
    "Message",
    "NotChecked",
    "OpenApp",
    "Outcome",
    "Payload",
    "Progress",
    "RunOptions",
    "Saving",
    "ScenarioResult",
    "Script",
    "ScriptTurn",
    "Settings",
    "Side",
    "Stopped",
    "SupervisorResult",
    "Verdict",
    "compare_folders",
    "compare_with_baseline",
    "compare_with_recordings",
    "joined",
    "open_app",
    "record",
]
