"""`benchcompare combine`."""

from __future__ import annotations

import click
from click import option

from benchcompare.cli import options as shared


@shared.command
@click.argument("results", metavar="RESULT.json...", nargs=-1, required=True)
@option("--expect", metavar="MACHINE,...", multiple=True, help="Fail if one has no result.")
@option("--context", metavar="FILE", multiple=True, help="A job list that says why one has none.")
@shared.output("Result")
def command(
    results: tuple[str, ...],
    expect: tuple[str, ...],
    context: tuple[str, ...],
    format: str,
    output: tuple[str, ...],
) -> int:
    """Make one result, with one gate, from the results of a CI matrix.

    Each RESULT.json is what a comparison or measure wrote with -o, or a folder of such files.
    Name each leg's machine with --machine when you measure it, unless its files state a device.

    \b
    Examples:
      benchcompare combine mi300x.json mi250.json -o result.json
      benchcompare combine legs/ --expect mi300x,mi250,h100 --context jobs.json
    """
    from benchcompare.analysis.combination import combine
    from benchcompare.cli.reports import Reports

    reports = Reports("Result", format, output)
    with reports.guarding_inputs():
        result = combine(results, expect=expect, context=context)
    return reports.publish_comparison(result)
