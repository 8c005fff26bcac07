"""`measure`: run both sides, then rerun only the kernels that are still in doubt."""

from benchcompare.measuring.rounds import measure

__all__ = ["measure"]
