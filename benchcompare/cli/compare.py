"""`benchcompare BASE HEAD`."""

from __future__ import annotations

from typing import Any

import click

from benchcompare import __version__
from benchcompare.cli import options as shared

_FORMS = """Give the sides in one of these forms:
  benchcompare base.json head.json
  benchcompare base_folder head_folder
  benchcompare 'base/*.json' 'head/*.json'     (quoted)
  benchcompare --base a1.json --base a2.json --head b1.json --head b2.json"""


@shared.command
@click.argument("paths", metavar="[BASE] HEAD", nargs=-1)
@click.option("--base", metavar="PATH", multiple=True, help="A part of base. Repeatable.")
@click.option("--head", metavar="PATH", multiple=True, help="A part of head. Repeatable.")
@shared.output("Result")
@shared.gate
@shared.part
@shared.reading
@click.option("--last", metavar="N", type=int, help="Commits to take from a store as base [1].")
@click.version_option(__version__, prog_name="benchcompare", message="%(prog)s %(version)s")
def command(
    paths: tuple[str, ...],
    base: tuple[str, ...],
    head: tuple[str, ...],
    format: str,
    output: tuple[str, ...],
    **options: Any,
) -> int:
    """Compare GPU kernel benchmarks, audit recommendations, and gate on regressions.

    A side is a file, a folder, a quoted glob, a store (STORE@BRANCH, STORE@COMMIT) or - for
    standard input. Exit status: 0 gate passed, 1 gate failed, 2 anything else.

    \b
    Examples:
      benchcompare base.json head.json
      benchcompare base_runs/ head_runs/ -o report.html
      benchcompare results.json --fail-on backfired --min-geomean 1.20
      benchcompare store@main head.json --history store

    \b
    Other commands, each with its own --help:
      measure    run your benchmark on this branch and on main, and compare
      bisect     find the commit that made kernels slower
      rank       choose among several candidates
      combine    make one result from the legs of a CI matrix
      accept     let an intended regression through the gate
      comment    post or update the pull-request comment
      record     add runs to a store
      trends     list what is slower today than it was, and since when
      calibrate  learn how noisy a machine is
    """
    sides = _sides(paths, base, head)
    from benchcompare.analysis.comparison import compare
    from benchcompare.cli.console import showing_progress
    from benchcompare.cli.reports import Reports

    reports = Reports("Result", format, output)
    with showing_progress(), reports.guarding_inputs():
        result = compare(*sides, **shared.given(options))
    return reports.publish_comparison(result, _again(paths, base=base, head=head, **options))


def _again(paths: tuple[str, ...], **options: Any) -> list[str]:
    """This command line, less its reports; or nothing if it reads standard input."""
    words = ["benchcompare", *paths]
    for name, given in options.items():
        values = given if isinstance(given, tuple) else () if given is None else (given,)
        words += (word for value in values for word in (f"--{name.replace('_', '-')}", str(value)))
    return [] if "-" in words else words


def _sides(
    paths: tuple[str, ...], base: tuple[str, ...], head: tuple[str, ...]
) -> list[tuple[str, ...]]:
    if len(paths) > 2 or (paths and (base or head)):
        problem = "a path beside --base or --head" if base or head else f"{len(paths)} paths"
        raise click.UsageError(
            f"got {problem}, and cannot tell where base ends and head begins. {_FORMS}"
        )
    if not paths and not head:
        raise click.UsageError(f"nothing to compare{' with base' * bool(base)}. {_FORMS}")
    if (*paths, *base, *head).count("-") > 1:
        raise click.UsageError("standard input (-) can be read only once.")
    return [(path,) for path in paths] or [side for side in (base, head) if side]
