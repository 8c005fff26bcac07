"""What a column is for. Its title decides, or else the kind of its cells, so that a rerun of one
row is read as the whole file was."""

from __future__ import annotations

import re
from enum import Enum

from benchcompare.core.units import parse_unit
from benchcompare.formats.headers import split_unit, words_of
from benchcompare.formats.outcomes import is_outcome
from benchcompare.formats.table import Table


class Role(Enum):
    """Each value is how a note describes it."""

    PARAMETER = "a parameter"
    LABEL = "a label"  # It is a parameter only in a file where it tells rows apart.
    REPEAT = "the index of a repeat"
    MEASUREMENT = "another measurement"
    STATUS = "a status"
    MACHINE = "the machine"
    RUN = "the run"
    COMMIT = "the commit"
    BOOKKEEPING = "a time stamp or a row's number"
    UNCLEAR = "not used"  # The user is asked, if it alone tells rows apart.


def _pattern(whole: str = "", words: str = "") -> str:
    """Matches the titles in `whole`, and those with one of `words`. `_` stands between words.

    It is compiled on first use, since most tables have no further columns.
    """
    titles = [*whole.split(), *([rf"(.*_)?({'|'.join(words.split())})(_.*)?"] if words else [])]
    return "|".join(titles)


_PROBLEM_WORDS = "size shape dims? len length batch dtype precision heads? rows cols elements"
_LIMIT_WORDS = "timeout delay sleep limit budget"
_BOOKKEEPING = _pattern(
    r"index idx row # no pid ts when unnamed:_\d+ .*_at (start|begin|end|stop)(_time)?",
    "timestamp date datetime uuid",
)
# The first match decides.
_BY_TITLE = (
    (Role.RUN, _pattern("run(_(id|index|idx|number|no|name))?")),
    (Role.COMMIT, _pattern("(git_)?(commit|sha|revision)(_(id|sha|hash))?")),
    (
        Role.MACHINE,
        _pattern("(gpu|device|machine|accelerator)(_(name|model|type))? hardware (gfx_|gpu_)?arch"),
    ),
    (
        Role.REPEAT,
        _pattern(
            "(rep|repeat|repetition|replicate|trial|iter|iteration|sample|round|attempt|epoch|try)"
            "(_(id|index|idx|number|num|no))? (random_|rng_)?seed"
        ),
    ),
    (Role.BOOKKEEPING, _BOOKKEEPING),
    (
        Role.LABEL,
        _pattern(
            "grid workgroup registers regs [vs]gprs? lds scratch spills rocm cuda driver os user "
            "applied recommended build (gpu|device)_(id|index|idx)",
            "category version tag label branch host hostname node runner compiler job",
        ),
    ),
    (
        Role.UNCLEAR,
        _pattern(
            "id count calls (n_|num_)?(runs|reps|repeats|rounds|trials|samples|iters|iterations)",
            "path file hash checksum notes? comments? remarks? description warnings? stderr stdout",
        ),
    ),
    (Role.PARAMETER, _pattern(r"[a-z]{1,2}\d? bytes", f"{_PROBLEM_WORDS} {_LIMIT_WORDS}")),
    (
        Role.MEASUREMENT,
        _pattern(
            "value baseline optimized min max",
            r"time duration latency elapsed runtime mean median avg average p\d+ iqr std stdev "
            "stddev variance noise speedup slowdown throughput bandwidth bw flops? intensity "
            "utili[sz]ation util efficiency cycles instructions allocs misses peak rss watts "
            "energy joules accuracy loss score error err diff",
        ),
    ),
    (Role.PARAMETER, _pattern("", "alpha beta dropout scale sparsity density eps level type")),
    # These are measured in one harness and chosen in another.
    (
        Role.UNCLEAR,
        _pattern("", "ratio pct percent delta occupancy memory mem power temp temperature clock"),
    ),
)
_PROBLEM = _pattern("", _PROBLEM_WORDS)
_LIMIT = _pattern("", _LIMIT_WORDS)
_DEVICE_INDEX = re.compile(r"((cuda|hip|gpu|xpu)[: ]?)?\d*", re.IGNORECASE)
_VERDICT = re.compile(r"ok|pass(ed)?|success|fail(ed|ure)?|error|crash(ed)?", re.IGNORECASE)
_TIME_STAMP = re.compile(r"\d{4}-\d\d-\d\d|\d+[./]\d+[./]\d{4}|\d\d?:\d\d:\d\d")
# A fraction is more often measured than chosen, and a hash is new in every run.
_FRACTION_OR_HASH = re.compile(
    r"[+-]?(\d*[.,]\d+(e[+-]?\d+)?|\d+e-\d+) ?[%x]?|\[.*\d\.\d.*|(?=.*[a-f])[0-9a-f-]{12,}",
    re.IGNORECASE,
)


def role_of(table: Table, title: str, by_title_only: bool = False) -> Role:
    """With `by_title_only`, a title that says nothing is unclear whatever its cells hold."""
    if is_outcome(title):
        return Role.STATUS
    name = "_".join(words_of(split_unit(title)[0]))
    if (unit := table.unit_of(title)) and not re.fullmatch(_BOOKKEEPING, name):
        return Role.PARAMETER if _is_setting(name, unit) else Role.MEASUREMENT
    role = next((role for role, pattern in _BY_TITLE if re.fullmatch(pattern, name)), None)
    if role is Role.MACHINE and all(map(_DEVICE_INDEX.fullmatch, set(table.text(title)))):
        return Role.LABEL  # A job may be given any of a machine's GPUs.
    return role or (Role.UNCLEAR if by_title_only else _by_cells(set(table.fields(title)) - {""}))


def _is_setting(name: str, unit: str) -> bool:
    """`size_mb` and `timeout_ms` were chosen, but `batch_ms` was measured."""
    is_memory = parse_unit(unit)[0].family == "bytes"
    is_size = is_memory and (not name or re.fullmatch(_PROBLEM, name))
    return bool(is_size or re.fullmatch(_LIMIT, name))


def _by_cells(cells: set[str]) -> Role:
    if cells and all(map(_TIME_STAMP.match, cells)):
        return Role.BOOKKEEPING
    if any(map(_VERDICT.fullmatch, cells)):
        return Role.STATUS
    counts_from_zero = len(cells) > 2 and cells == set(map(str, range(len(cells))))
    if counts_from_zero or any(map(_FRACTION_OR_HASH.fullmatch, cells)):
        return Role.UNCLEAR
    return Role.PARAMETER
