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

SUBCOMMANDS = ("comment", "measure", "calibrate", "record", "trends")
ERROR = 2  # 1 always means that the gate failed


def main() -> NoReturn:
    use_utf8()
    gc.set_threshold(200_000, 100, 100)  # large suites make millions of objects, and no cycles
    for stop in ("SIGTERM", "SIGHUP"):  # clean up as for Ctrl-C, unless nohup says to ignore it
        if hasattr(signal, stop) and signal.getsignal(getattr(signal, stop)) != signal.SIG_IGN:
            signal.signal(getattr(signal, stop), signal.default_int_handler)
    arguments = sys.argv[1:]
    name = arguments.pop(0) if arguments and arguments[0] in SUBCOMMANDS else "compare"
    if name != "measure":  # whose commands must get the user's environment untouched
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads only slow the start
    try:
        command = import_module(f"{__name__}.{name}").command
        program = "benchcompare" if name == "compare" else f"benchcompare {name}"
        with command.make_context(program, arguments) as context:
            status = command.invoke(context)
    except click.exceptions.Exit as done:
        status = done.exit_code
    except click.ClickException as error:
        status = _fail(f"{error.format_message()}\nSee '{program} --help'.")
    except BenchcompareError as error:
        status = _fail(str(error))
    except KeyboardInterrupt:
        status = _fail("interrupted")
    except MemoryError:
        status = _fail("out of memory; try fewer runs, --suite or --filter")
    except OSError as error:
        status = _fail(f"{error.filename or 'input or output'}: {error.strerror}")
    except Exception as error:
        if os.environ.get("BENCHCOMPARE_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        status = _fail(f"unexpected {error!r}; BENCHCOMPARE_DEBUG=1 shows where, for a bug report")
    gc.freeze()  # spares a last, useless collection
    sys.exit(status)


def _fail(message: str) -> int:
    complain(f"benchcompare: error: {message}")
    return ERROR
