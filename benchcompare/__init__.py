"""Compare GPU kernel benchmarks, audit recommendations and gate CI on real regressions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from benchcompare.core.errors import BenchcompareError

if TYPE_CHECKING:
    from benchcompare.analysis.calibration import calibrate
    from benchcompare.analysis.combination import combine
    from benchcompare.analysis.comparison import compare
    from benchcompare.analysis.ranking import rank
    from benchcompare.analysis.trends import trends
    from benchcompare.measuring import measure
    from benchcompare.measuring.bisection import bisect
    from benchcompare.reports.comparison import Result
    from benchcompare.sources.recording import record

__version__ = "0.2.0"
__all__ = [
    "BenchcompareError",
    "Result",
    "bisect",
    "calibrate",
    "combine",
    "compare",
    "measure",
    "rank",
    "record",
    "trends",
]

# Loaded on first use, so that `--help` does not wait for NumPy.
_MODULES = {
    "Result": "reports.comparison",
    "bisect": "measuring.bisection",
    "combine": "analysis.combination",
    "rank": "analysis.ranking",
    "calibrate": "analysis.calibration",
    "compare": "analysis.comparison",
    "measure": "measuring",
    "record": "sources.recording",
    "trends": "analysis.trends",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
