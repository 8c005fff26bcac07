"""Work on whole columns of text: names, parameters and labels."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from itertools import filterfalse
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_REMEMBERED_CALLS = 24  # More than a table has columns of text.


def same_for_each_run(function: Function) -> Function:
    """Runs of one suite mostly differ only in their times, so recent results are kept.

    Columns cannot be hashed, but compare quickly. A caller must not change the result.
    """
    recent: deque[tuple[tuple[Any, ...], Any]] = deque(maxlen=_REMEMBERED_CALLS)

    @wraps(function)
    def remembered(*arguments: Any) -> Any:
        for earlier, result in tuple(recent):
            if earlier == arguments:
                return result
        recent.append((arguments, result := function(*arguments)))
        return result

    return cast("Function", remembered)


@same_for_each_run
def respelled(texts: list[str], spelling: Callable[[str], str]) -> list[str]:
    """`spelling` is called once for each distinct text that is not a plain whole number."""
    distinct = list(filterfalse(str.isdecimal, set(texts)))
    if (spellings := list(map(spelling, distinct))) == distinct:
        return texts
    return list(map(dict(zip(distinct, spellings, strict=True)).get, texts, texts))


@same_for_each_run
def names_of(keys: Mapping[str, Sequence[str]], order: Sequence[str]) -> list[str]:
    """Each row's cells under the titles in `order`, and whole numbers labelled: `rope T=1024`."""
    labelled: list[Sequence[str]] = []
    for key in order:
        cells = keys[key]
        numbers = {cell: f"{key}={cell}" for cell in filter(str.isdigit, set(cells))}
        labelled.append(list(map(numbers.get, cells, cells)) if numbers else cells)
    return joined(labelled)


def joined(columns: Sequence[Sequence[str]]) -> list[str]:
    """Each row's cells with spaces between them, less the empty ones."""
    stated = [column for column in columns if any(column)] or columns[:1]
    if len(stated) == 1:
        return list(stated[0])
    rows = zip(*stated, strict=True)
    if all(map(all, stated)):
        return list(map(" ".join, rows))
    return [" ".join(filter(None, row)) for row in rows]


def spelled(fields: Mapping[str, Sequence[str]], names: Sequence[str]) -> list[str]:
    """Each name with its fields, as `gemm M=64`."""
    pairs = ([cell and f"{key}={cell}" for cell in cells] for key, cells in fields.items())
    return joined([names, *pairs])


def tells_apart(column: Sequence[str], known: Sequence[Sequence[str]]) -> bool:
    """Do some rows differ in `column`, and in none of `known`?"""
    if not column or column.count(column[0]) == len(column) or len(set(known[0])) == len(column):
        return False
    return len(set(zip(column, *known, strict=True))) > len(set(zip(*known, strict=True)))
