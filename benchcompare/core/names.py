"""The parameters that a kernel's name spells out."""

from __future__ import annotations

import re

_TRIPLE = r"\d+x\d+x\d+"
_X_IN_THREE_TRIPLES = 6
_COMPOSABLE_KERNEL = re.compile(
    r"(?:gemm_(?:[a-z]+_)*?)?(?P<dtype>(?:b?fp?|int|i)\d+)_(?P<layout>[rc]{3,4})"
    r"_(?P<pipeline>[a-z0-9]+)_(?P<epilogue>[a-z0-9]+)_(?P<scheduler>[a-z]+)_(?:(?i:true|false)_){4,5}"
    rf"(?P<tile>{_TRIPLE})_(?P<waves>{_TRIPLE})_(?P<warp_tile>{_TRIPLE})"
)
_OLD_COMPOSABLE_KERNEL = re.compile(
    rf"(?P<tile>{_TRIPLE})_(?P<waves>{_TRIPLE})_(?P<warp_tile>{_TRIPLE})_(?:persist|nopers)"
)
# `M=1024`, or Google Benchmark's `/size:1024`. A `::` is C++ or pytest, and not a pair.
_PAIR = re.compile(r"(?<![^\s/,;(\[{<])([A-Za-z_]\w{0,40})(?:=|:(?!:))([^\s/,;()\[\]{}<>=]+)")
_TEMPLATE = re.compile(r"[\w:]+<([^<>]{1,200})>")


def may_have_fields(name: str) -> bool:
    """A quick test, to spare large suites the patterns."""
    return "=" in name or ":" in name or "<" in name or name.count("x") >= _X_IN_THREE_TRIPLES


def fields_of(name: str) -> dict[str, str]:
    fields = dict(_PAIR.findall(name))
    if match := _COMPOSABLE_KERNEL.match(name) or _OLD_COMPOSABLE_KERNEL.match(name):
        fields |= match.groupdict()
    elif not fields and (template := _TEMPLATE.match(name.removeprefix("void "))):
        fields["template"] = template[1].strip()
    return fields
