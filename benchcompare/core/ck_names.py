"""What a Composable Kernel name says of its kernel."""

from __future__ import annotations

import re

_TRIPLE = r"\d+x\d+x\d+"
_NAME = re.compile(
    r"(?:gemm_(?:[a-z]+_)*?)?(?P<dtype>(?:b?fp?|int|i)\d+)_(?P<layout>[rc]{3,4})"
    r"_(?P<pipeline>[a-z0-9]+)_(?P<epilogue>[a-z0-9]+)_(?P<scheduler>[a-z]+)_(?:(?i:true|false)_){4,5}"
    rf"(?P<tile>{_TRIPLE})_(?P<waves>{_TRIPLE})_(?P<warp_tile>{_TRIPLE})"
)
_OLD_IDENTIFIER = re.compile(
    rf"(?P<tile>{_TRIPLE})_(?P<waves>{_TRIPLE})_(?P<warp_tile>{_TRIPLE})_(?:persist|nopers)"
)


def may_have_fields(name: str) -> bool:
    """A quick test, to spare large suites the patterns: a name has three triples."""
    return name.count("x") >= 6


def fields_of(name: str) -> dict[str, str]:
    match = _NAME.match(name) or _OLD_IDENTIFIER.match(name)
    return match.groupdict() if match else {}
