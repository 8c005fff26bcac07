"""The command line. Nothing else prints or exits."""

from __future__ import annotations

import gc
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from benchcompare.cli.console import complain, use_utf8
from benchcompare.core.errors import BenchcompareError

# Each is a module of this package, which is imported only to run it.
SUBCOMMANDS = (
    "compare",
    "measure",
    "bisect",
    "rank",
    "combine",
    "accept",
    "comment",
    "record",
    "trends",
    "calibrate",
)
_RUN_BENCHMARKS = ("measure", "bisect")  # Their commands must get the user's environment untouched.
ERROR = 2  # 1 always means that the gate failed.


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in _RUN_BENCHMARKS:
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Idle threads only slow the start.
        return import_module(f"{__name__}.{cmd_name}").command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Anything that does not start with a command's name is a comparison."""
        named = args and args[0] in SUBCOMMANDS
        return super().parse_args(ctx, args if named else ["compare", *args])


def main() -> NoReturn:
    use_utf8()
    gc.set_threshold(200_000, 100, 100)  # Large suites make millions of objects, and no cycles.
    for stop in ("SIGTERM", "SIGHUP"):  # Clean up as for Ctrl-C, unless nohup says to ignore it.
        if hasattr(signal, stop) and signal.getsignal(getattr(signal, stop)) != signal.SIG_IGN:
            signal.signal(getattr(signal, stop), signal.default_int_handler)
    commands = _Commands()
    try:
        status = commands.invoke(commands.make_context("benchcompare", sys.argv[1:]))
    except click.exceptions.Exit as done:
        status = done.exit_code
    except click.UsageError as error:
        program = error.ctx.command_path.removesuffix(" compare") if error.ctx else "benchcompare"
        status = fail(f"{error.format_message()}\nSee '{program} --help'.")
    except BenchcompareError as error:
        status = fail(str(error))
    except KeyboardInterrupt:
        status = fail("interrupted")
    except MemoryError:
        status = fail("out of memory; try fewer runs, --suite or --filter")
    except OSError as error:
        status = fail(f"{error.filename or 'input or output'}: {error.strerror}")
    except Exception as error:
        if os.environ.get("BENCHCOMPARE_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        status = fail(f"unexpected {error!r}; BENCHCOMPARE_DEBUG=1 shows where, for a bug report")
    gc.freeze()  # spares a last, useless collection
    sys.exit(status)


def fail(message: str) -> int:
    complain(f"benchcompare: error: {message}")
    return ERROR
