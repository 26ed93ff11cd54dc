"""Check, fix, measure and compare XLA's HLO and StableHLO, through the `hlotool` binary."""

from hlotool import testing
from hlotool._commands import check_support, compare, diff, legalize, report, stats, verify
from hlotool._models import Model
from hlotool._program import Error, find_binary
from hlotool._results import (
    Comparison,
    Diagnostic,
    Diff,
    Finding,
    Legalized,
    Page,
    Result,
    Stats,
    Support,
    Verification,
)

__all__ = [
    "Comparison",
    "Diagnostic",
    "Diff",
    "Error",
    "Finding",
    "Legalized",
    "Model",
    "Page",
    "Result",
    "Stats",
    "Support",
    "Verification",
    "check_support",
    "compare",
    "diff",
    "find_binary",
    "legalize",
    "report",
    "stats",
    "testing",
    "verify",
]
