import csv
import io
import json
import re
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import cmarkgfm
import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import EXAMPLE, HOSTILE_NAMES, ROOT, compared, run, suite

from benchcompare import compare
from benchcompare.render import escaping, render
from benchcompare.render.json_report import schema
from benchcompare.render.names import shortened
from benchcompare.render.terminal import Terminal

CPP = (
    "void ck::kernel<"
    + "ck::Tuple<float, half>, " * 6
    + "Tile<{}>, "
    + "ck::Sequence<1, 2>, " * 7
    + ">(int)"
)


@pytest.fixture
def hostile():
    base = dict.fromkeys(HOSTILE_NAMES, (200, 100)) | {"@gone #3": 1}
    return compared(base, dict.fromkeys(HOSTILE_NAMES, (200, 300)))


class Markup(HTMLParser):
    """Markdown as GitHub parses it: its tags, and its text inside and outside code."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.code, self.prose = [], [], ""
        self.feed(
            cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE)
        )

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_endtag(self, tag):
        self.tags.append(f"/{tag}")

    def handle_data(self, data):
        if self.tags[-1:] == ["code"]:
            self.code.append(data)
        else:
            self.prose += data


def test_the_text_report():
    assert render(
        compared({"gemm": (2e6, 1e6), "relu": 500}, {"gemm": (2e6, 2.2e6), "relu": 501})
    ) == (Path(ROOT, "tests", "golden", "report.txt").read_text())


def test_long_names_fit_80_columns_and_are_told_apart():
    base = {CPP.format(tile): 100 for tile in range(64, 600, 16)}
    lines = render(compared(base, base | {CPP.format(128): 200, CPP.format(256): 200})).splitlines()
    assert max(map(len, lines)) <= 80
    table = [line for line in lines if line.startswith("  ") and "…" in line and "Tile<" in line]
    assert len(table) == 2 and "Tile<128>" in table[0] and "Tile<256>" in table[1]


def test_the_pasted_filter_selects_exactly_the_kernels_to_rerun():
    names = [CPP.format(1), "a+b (x)", "other", "more"]
    report = render(
        compared(
            dict.fromkeys(names, 100), dict.fromkeys(names, 100) | dict.fromkeys(names[:2], 200)
        )
    )
    pasted = report[report.index("\n", report.index("Next:")) :].strip().split("\n\n")[0]
    assert max(map(len, pasted.splitlines())) <= 80
    words = subprocess.check_output(f"printf '%s\\n' {pasted}", shell=True, text=True).splitlines()
    regex = words[words.index("--filter") + 1]
    assert [name for name in names if re.search(regex, name)] == names[:2]


def test_long_names_lose_what_they_share():
    names = [
        f"attention_forward_causal_b{b}_heads32_seq{n}_dim128_f8E4M3"
        for b in (1, 8)
        for n in (64, 640)
    ]
    short = shortened(names, 30)
    assert len(set(short.values())) == 4 and max(map(len, short.values())) <= 30
    assert "b8" in short[names[3]] and "seq640" in short[names[3]]


def test_what_fails_the_gate_comes_first_and_unpaid_advice_is_ranked_by_time_lost():
    base = {f"small{n}": 10 for n in range(30)} | {"large": 5e6}
    head = {f"small{n}": (5, 10) for n in range(30)} | {"large": (5e6, 5.5e6)}
    report = render(compared(base, head))
    assert report.index("Regressed (1)") < report.index("Recommendations that did not")
    assert re.search(r"payoff\n  large .* 500 us", report)
    report = render(compared(base, head, allow="regressed", fail_on="backfired"))
    assert report.index("Recommendations that did not") < report.index("Regressed (1)")


def test_a_passing_headline_says_why_it_passes():
    broken = {"a": 1, "b": None}
    assert render(compared(broken, broken)).startswith(
        "PASS: nothing newly broken, 1 broken in base too"
    )
    copied = {f"k{n}": n + 1.2345 for n in range(30)}
    assert "30 kernels agree to the last digit" in render(compared(copied, copied)).splitlines()[0]


def test_a_large_comment_fits_one_screen_before_its_folds():
    base = {f"k{n}": (200, 100) for n in range(300)}
    report = render(compared(base, dict.fromkeys(base, (200, 300))), "markdown")
    unfolded = re.sub(r"<details>.*?</details>", "", report, flags=re.DOTALL)
    assert len(list(filter(None, unfolded.splitlines()))) <= 30


def test_the_example_says_which_kind_of_recommendation_fails():
    result = compare(EXAMPLE / "head")
    assert "unroll: 0 of 2 paid off, 4.14 us lost" in render(result)
    short = [row.kernel for row in result.kernels if "fell_short" in (r.code for r in row.remarks)]
    assert short == ["flash_attention_fwd", "rope_bf16"]


@pytest.mark.parametrize("format", ["text", "markdown", "html", "junit"])
def test_headlines_are_honest(format):
    undecided = compared([{"k": t} for t in (100, 130, 80)], [{"k": t} for t in (125, 95, 140)])
    assert "UNDECIDED" in render(undecided, format) and "PASS" not in render(undecided, format)
    assert "unconfirmed" in render(compared({"k": 1}, {"k": 2}), format)
    same = suite("same.json", {"k": (1, 2)})
    assert "nothing new was measured" in render(compare(same, same), format)


def test_markdown_keeps_names_inert(hostile):
    report = render(hostile, "markdown")
    page = Markup(report)
    assert not {"script", "b", "a", "img"} & set(page.tags)
    assert not re.search(r"[@#<]", page.prose)
    assert {escaping.printable(name) for name in HOSTILE_NAMES} <= set(page.code)
    assert not re.search(r"^\s*(/|::)", report, re.MULTILINE)


@given(st.text(st.sampled_from("ab `|\\<>@#*_[]()\n!&:/.~$-1"), max_size=20))
def test_any_text_stays_in_its_markdown_cell(text):
    for escape in (escaping.code, escaping.prose):
        page = Markup(f"| a | b |\n|--|--|\n| {escaping.cell(escape(text))} | end |\n")
        assert set(page.tags) <= {
            f"{end}{tag}"
            for end in ("", "/")
            for tag in ("table", "thead", "tbody", "tr", "th", "td", "code")
        }
        assert page.prose.split()[-1] == "end" and not re.search("[@#]", page.prose)


def test_markdown_fits_a_comment_and_keeps_the_worst():
    base = {f"{'核' * 80}{index}": (200, 100) for index in range(3000)}
    report = render(
        compared(base, {name: (200, 300 + index) for index, name in enumerate(base)}), "markdown"
    )
    assert len(report.encode()) < 65_536
    assert "核2999`" in report and re.search(r"2,9\d\d more kernels left out", report)


def test_csv_defuses_formulas(hostile):
    table = list(csv.DictReader(io.StringIO(render(hostile, "csv"))))
    names = {row["kernel"] for row in table}
    assert len(table) == len(hostile.kernels) and {"'=SUM(A1)", "'@team", "a|b"} <= names


def test_junit_fails_exactly_where_the_gate_does(hostile):
    root = ElementTree.fromstring(render(hostile, "junit"))
    assert root.get("failures") == root.get("tests") == str(len(hostile.kernels))
    root = ElementTree.fromstring(
        render(compare(suite("h", {"k": (1, 2)}), min_geomean=1.2), "junit")
    )
    assert [failure.get("type") for failure in root.iter("failure")] == ["min_geomean"]


def test_json_is_strict_and_follows_the_published_schema(hostile):
    published = json.loads((ROOT / "docs" / "result.schema.json").read_text())
    assert published == json.loads(json.dumps(schema())), "regenerate it as CONTRIBUTING.md says"
    broken = compared({"a": 1, "b": 1}, {"a": float("nan"), "b": 1})
    for result in (
        hostile,
        broken,
        compare(EXAMPLE / "base", EXAMPLE / "head"),
        compare(EXAMPLE / "head"),
    ):
        report = json.loads(render(result, "json"), parse_constant=pytest.fail)
        assert report == result.to_dict()
        jsonschema.validate(report, published)


@pytest.mark.parametrize("format", ["text", "markdown", "html", "json", "csv", "junit"])
def test_in_github_actions_no_name_becomes_a_command(hostile, format):
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary", "GITHUB_OUTPUT": "outputs"}
    done = run("base", "head", "--format", format, env=env)
    log = done.stdout + done.stderr
    commands = re.findall(r"^\s*::.*", log, re.MULTILINE)
    assert commands and all(line.startswith("::error title=benchcompare::") for line in commands)
    assert "##[" not in log and "\x1b" not in log
    assert Path("summary").read_text().startswith("### ❌ FAIL")
    outputs = dict(line.split("=", 1) for line in Path("outputs").read_text().splitlines())
    assert (outputs["passed"], outputs["regressed"]) == ("false", str(len(HOSTILE_NAMES)))


@pytest.mark.parametrize(
    ("text", "lines"), [("🚀 " + "word " * 14, 1), ("速" * 100, 3)], ids=["emoji", "CJK"]
)
def test_wide_characters_take_only_the_room_that_they_need(text, lines):
    screen = Terminal(colour=False)
    screen.paragraph(text)
    assert len(str(screen).splitlines()) == lines


def test_only_an_answer_that_rests_on_times_is_called_unconfirmed():
    base = {"gemm": 100, "relu": 100}
    assert render(compared(base, {"gemm": 101})).startswith("FAIL: 1 missing\n")
    assert render(compared(base, {"gemm": 200})).splitlines()[0].endswith("(unconfirmed)")
