"""The GitHub action's inputs, which arrive as variables, to a command line."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Mapping

from benchcompare.cli import fail, main


def arguments(inputs: Mapping[str, str]) -> list[str]:
    """`args` is split as a shell would split it, but nothing in it is expanded or run."""
    reports = [f"--output={inputs['REPORT_DIR']}/{name}" for name in ("result.json", "report.html")]
    options = [*reports, *shlex.split(inputs["ARGS"])]
    files = [
        f"--{side}={line.strip()}"
        for side in ("base", "head")
        for line in inputs[side.upper()].splitlines()
        if line.strip()
    ]
    commands = [
        f"--{side}={text}"
        for side in ("base", "head")
        if (text := inputs[f"{side.upper()}_COMMAND"])
    ]
    if sum(map(bool, (files, commands, inputs["COMMAND"], inputs["COMBINE"]))) != 1:
        raise ValueError("give one of command, head, combine and head-command")
    if inputs["COMMAND"]:
        return [
            "measure",
            f"--against={inputs['AGAINST']}",
            *options,
            "--",
            inputs["COMMAND"].strip(),
        ]
    if inputs["COMBINE"]:
        return ["combine", *options, "--", inputs["COMBINE"]]
    return ["measure", *commands, *options] if commands else [*files, *options]


if __name__ == "__main__":
    try:
        sys.argv[1:] = arguments(os.environ)
    except ValueError as error:
        sys.exit(fail(f"the action's inputs: {error}"))
    main()
