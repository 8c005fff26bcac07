"""Runs inside the user's pytest, from a copy beside its two files. It imports nothing of ours."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
_REASON_LENGTH = 200
_NO_TESTS = 5  # An exit status of pytest.


def pytest_cmdline_main(config: Any) -> None:
    """Many projects switch benchmarks off in their default options."""
    config.option.benchmark_enable = True
    config.option.benchmark_skip = False


def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    selection = json.loads((_HERE / "selection.json").read_text())
    names = set(selection["names"])

    def wanted(item: Any) -> bool:
        return item.nodeid in names if names else bool(re.search(selection["filter"], item.nodeid))

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = filter(wanted, items)


def pytest_sessionfinish(session: Any) -> None:
    """A selection that matches nothing here is no error; the missing results say it."""
    selection = json.loads((_HERE / "selection.json").read_text())
    if session.exitstatus == _NO_TESTS and (selection["names"] or selection["filter"]):
        session.exitstatus = 0
        Path(selection["results"]).touch()


def pytest_runtest_logreport(report: Any) -> None:
    """A test that fails after it was timed keeps its time in the result file."""
    if report.failed:
        crash = getattr(report.longrepr, "reprcrash", None)
        why = (crash.message if crash else str(report.longrepr)).strip().partition("\n")[0]
        failure = [report.nodeid, f"the test failed: {why[:_REASON_LENGTH]}"]
        with (_HERE / "failures.jsonl").open("a") as stream:
            stream.write(json.dumps(failure) + "\n")
