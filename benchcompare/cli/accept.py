"""`benchcompare accept`."""

from __future__ import annotations

from pathlib import Path

import click
from click import option

from benchcompare.cli import options as shared


@shared.command
@click.argument("result", metavar="RESULT.json")
@click.argument("kernels", metavar="KERNEL...", nargs=-1, required=True)
@option("--reason", metavar="TEXT", required=True, help="Why the slowdown is intended.")
@option("--machine", metavar="NAME", help="Accept it on this machine only.")
@option("--config", metavar="FILE", help="The file to edit [the nearest benchcompare.toml].")
def command(
    result: str, kernels: tuple[str, ...], reason: str, machine: str | None, config: str | None
) -> int:
    """Let an intended regression through the gate.

    This adds an entry to the configuration, which you then commit. The entry covers that kernel
    on that machine, from about its old time to about its new one. So it expires once base has
    the change, and a further slowdown still fails. A KERNEL may be a shell pattern.

    \b
    Examples:
      benchcompare accept result.json softmax --reason 'Fixes an overflow in long rows'
      benchcompare accept result.json 'gemm_f8*' --machine mi250 --reason 'No native f8 here'
    """
    from benchcompare.analysis.saved import load_result
    from benchcompare.cli import console
    from benchcompare.core.config import find_config
    from benchcompare.publish.acceptance import accept, rows_to_accept
    from benchcompare.render.escaping import log_line, printable
    from benchcompare.render.views.comparison_columns import BASE, HEAD

    rows = rows_to_accept(load_result(result), kernels, machine)
    path = Path(config or find_config(Path.cwd()) or "benchcompare.toml")
    accept(rows, reason, path)
    for row in rows:
        where = f" on {row.machine}" if row.machine else ""
        line = f"Accepted {row.kernel}{where}, from {BASE.cell(row)} to {HEAD.cell(row)}."
        console.show(f"{log_line(printable(line))}\n")
    console.show(f"Commit {printable(str(path))} with the change.\n")
    return 0
