"""Compare GPU kernel benchmarks, audit recommendations and gate CI on real regressions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from benchcompare.errors import BenchcompareError

if TYPE_CHECKING:
    from benchcompare.calibration import calibrate
    from benchcompare.comparison import compare
    from benchcompare.measuring import measure
    from benchcompare.recording import record
    from benchcompare.result import Result
    from benchcompare.trending import trends

__version__ = "0.1.0"
__all__ = ["BenchcompareError", "Result", "calibrate", "compare", "measure", "record", "trends"]

# Loaded on first use, so that `--help` does not wait for NumPy.
_MODULES = {
    "Result": "result",
    "calibrate": "calibration",
    "compare": "comparison",
    "measure": "measuring",
    "record": "recording",
    "trends": "trending",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
