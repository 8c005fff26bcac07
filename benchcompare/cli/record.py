"""`benchcompare record`."""

from __future__ import annotations

from typing import Any

import click
from click import option

from benchcompare.cli import options as shared


@shared.command
@click.argument("runs", nargs=-1, required=True)
@option("--to", metavar="STORE", required=True, help="The store's folder; made if need be.")
@option("--commit", metavar="SHA", help="The commit that was measured.")
@option("--branch", metavar="NAME", help="Its branch.")
@option("--time", metavar="ISO", help="When, such as 2026-03-01T02:00Z. It orders the runs.")
@option("--label", metavar="KEY=VALUE", multiple=True, help="Anything else to keep. Repeatable.")
@shared.reading
def command(runs: tuple[str, ...], to: str, label: tuple[str, ...], **options: Any) -> int:
    """Add RUNS, in any readable format, to a store.

    The commit, branch, time and machine are taken from the options. What those leave out is
    taken from the file, and then from the CI's variables or git. A run that is already there is
    not stored again.

    \b
    Examples:
      benchcompare record results.json --to store
      benchcompare record runs/ --to store --machine mi300x --label rocm=6.4
    """
    if bad := [text for text in label if "=" not in text[1:]]:
        raise click.UsageError(f"--label {bad[0]}: write KEY=VALUE.")
    from benchcompare.cli import console
    from benchcompare.core.phrases import counted
    from benchcompare.render.escaping import printable
    from benchcompare.sources.recording import record

    labels = dict(text.split("=", 1) for text in label)
    with console.showing_progress():
        done = record(runs, to, labels=labels, **shared.given(options))
    for note in done.notes:
        console.complain(f"note: {note.message}")
    known = f"; {len(done.already_stored):,} already there" if done.already_stored else ""
    console.show(f"Recorded {counted(len(done.added), 'run')} in {printable(to)}{known}.\n")
    return 0
