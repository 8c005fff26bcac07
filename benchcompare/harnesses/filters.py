"""Regular expressions that select kernels by name."""

from __future__ import annotations

import re
from collections.abc import Sequence

# Only what is special in every common dialect; `\-` and `\ ` are errors in some.
_SPECIAL = re.compile(r"[\\.^$*+?()\[\]{}|]")


def anchored_regex(names: Sequence[str]) -> str:
    return "^(" + "|".join(_SPECIAL.sub(r"\\\g<0>", name) for name in names) + ")$"
