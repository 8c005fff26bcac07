"""JUnit XML: a test case for each kernel, which fails exactly where the gate does."""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from operator import attrgetter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from benchcompare.render.escaping import printable
from benchcompare.render.views.comparison_columns import describe
from benchcompare.render.views.comparison_summary import headline
from benchcompare.reports.comparison import Result, Row


def render(result: Result) -> str:
    root = Element("testsuites", name=f"benchcompare {headline(result)}")
    for group, rows in groupby(result.kernels, attrgetter("suite", "machine")):
        suite = SubElement(
            root, "testsuite", name=printable(" on ".join(filter(None, group))) or "kernels"
        )
        for row in rows:
            _kernel_case(suite, row)
    by_kernel = {rule for row in result.kernels for rule in row.fails}
    if overall := [reason for reason in result.gate.reasons if reason.rule not in by_kernel]:
        suite = SubElement(root, "testsuite", name="benchcompare gate")
        for reason in overall:
            case = SubElement(suite, "testcase", classname="benchcompare gate", name=reason.rule)
            SubElement(case, "failure", type=reason.rule, message=printable(reason.message))
    for element in (*root, root):
        tags = Counter(part.tag for part in element.iter())
        counts = {
            "tests": tags["testcase"],
            "failures": tags["failure"],
            "skipped": tags["skipped"],
        }
        element.attrib.update({key: str(count) for key, count in counts.items()}, errors="0")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _kernel_case(suite: Element, row: Row) -> None:
    case = SubElement(suite, "testcase", classname=suite.attrib["name"], name=printable(row.kernel))
    if row.head and row.unit == "ns":
        case.set("time", f"{row.head / 1e9:.9f}")
    if row.fails:
        SubElement(case, "failure", type=row.fails[0], message=printable(describe(row)))
    elif row.verdict in ("inconclusive", "missing", "failed") or row.payoff == "inconclusive":
        SubElement(case, "skipped", message=printable(describe(row)))
    elif row.verdict == "regressed" or row.payoff in ("backfired", "no_gain", "implausible"):
        SubElement(case, "system-out").text = printable(describe(row))
