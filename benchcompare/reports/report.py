"""What every result shares: the gate's answer, and the ways to take it into Python."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

if TYPE_CHECKING:
    import pandas as pd

# The bounds let `comment` and `combine` trust a result that they did not make.
Positive = Annotated[float, Meta(ge=1e-300, le=1e300)]
Amount = Annotated[float, Meta(ge=0, le=1e300)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
RuleName = Annotated[str, Meta(pattern="^[a-z_]{1,40}$")]
Status = Literal["pass", "undecided", "fail"]


class Reason(Struct):
    """A rule of the gate that is broken."""

    rule: RuleName
    message: str
    summary: str = ""  # A few words for the headline, such as "2 regressed".


class Gate(Struct):
    """`passed` decides the exit status, and `status` says why."""

    passed: bool
    reasons: list[Reason]
    status: Status = "pass"

    def __post_init__(self) -> None:
        if not self.passed and self.status == "pass":  # Release 0.1 wrote no status.
            self.status = "fail"


class Report(Struct):
    """What every Python call returns."""

    def to_dict(self) -> dict[str, Any]:
        """The JSON report as plain Python objects."""
        return msgspec.json.decode(msgspec.json.encode(self), type=dict[str, Any])

    def __repr__(self) -> str:
        from benchcompare.render import headline

        return f"<benchcompare {type(self).__name__}: {headline(self)}>"

    def _repr_html_(self) -> str:
        from benchcompare.render import in_notebook

        return in_notebook(self)


def frame_of(rows: Sequence[Struct], kind: type[Struct]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(map(msgspec.structs.astuple, rows), columns=list(kind.__struct_fields__))
