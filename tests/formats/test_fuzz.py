"""Any input ends in a result or a clear error. FUZZ=long runs far more examples."""

import contextlib
import copy
import json
from functools import cache

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from perf import inputs, producer_inputs
from support import EXAMPLE, write
from test_context import JOBS, REGISTRY, REQUEST, event
from test_recommendations import REPORT

from benchcompare import BenchcompareError, compare, trends
from benchcompare.analysis.saved import load_result
from benchcompare.core.settings import Options
from benchcompare.publish.comment import Comment
from benchcompare.render import render
from benchcompare.reports.comparison import Result

BUILDERS = {
    **inputs.FORMATS,
    **inputs.DISPATCH_FORMATS,
    **producer_inputs.FORMATS,
    **producer_inputs.DISPATCH_FORMATS,
}
SEEDS = {name: build(3, 1) for name, build in BUILDERS.items()} | {
    "further columns": (
        "kernel,run,commit,date,gpu,M,fill,tag,mean_ms,min_ms,status\n,,,,,,,,ms,ms,\n"
        "a,1,c,2026-01-01,X,1,0.5,t,2,1,ok\nb,1,c,2026-01-01,Y,2,0.5,t,3,1,failed\nTotal,,,,,,,,5,2,\n"
    ),
    "further fields": [
        {"kernel": "a", "params": {"M": 1}, "fwd": 1, "bwd_us": [1, 2], "time": 1, "unit": "ms"},
        {"kernel": "a", "params": {"M": 2}, "time": 1, "unit": "us", "backend": "b", "ok": True},
    ],
    "recommendations": {
        "results": [
            {"kernel": "a", "baseline_ns": 2, "optimized_ns": 1, "predicted_speedup": [1, 2]},
            {"kernel": "b", "baseline_ns": 2, "report_path": "whole", "analysis_succeeded": False},
        ]
    },
    "Go with failures": (
        "pkg: x\nBenchmarkA-2 \tlog\n 1\t 2 ns/op\n--- FAIL: BenchmarkB\n    why\n--- SKIP: BenchmarkC\n"
        "panic: boom\nx.BenchmarkD(0)\nFAIL\tx\t1.0s\nFAIL\n"
    ),
    "Go events": [{"Action": "output", "Package": "x", "Output": "BenchmarkA 1 2 ns/op\n"}],
    "CK console": (
        "For a Relative\nThe verification result is:fail\nThe best kernel instance is: "
        '{"name": "b", "problem": {"m": 1, "n": 1, "k": 1}, "perf_result": {"latency(ms)": 1}}'
    ),
    "CK profiler": "device_name,m,n,k,name,latency(ms)\nA,8,8,8,a,1\nA,8,8,8,b,2\n",
    "CK script": "name,problem,time_ms,tflops\na,\"{'m': 1, 'n': 2, 'k': 3}\",0.01,5\n",
    "Wave tuning list": [
        {"kernelName": "a", "result": {"speedup": 2, "benchmark": {"meanMicroseconds": 1}}}
    ],
    "TritonBench CSV": "x;a-latency;b-latency;b-speedup\n(1, 2);2.0;1.0;2.0\n3;1;CUDA OOM;\n",
    "TritonBench small console": "  x    a-latency\n---  -----------\n  1  0.5 (±1.0%)\n",
    "TritonBench nightly": {
        "metrics": {"tritonbench_a[x_1-b]_latency": "1"},
        "env": {"device": "d"},
    },
    "TritonBench CI array": [
        {
            "benchmark": {},
            "model": {"name": "a", "backend": "b"},
            "metric": {"name": "latency", "benchmark_values": [1], "extra_info": {}},
        }
    ],
    "KernelBench baseline": {"level1": {"1_a.py": {"mean": 1, "std": 0.1, "num_trials": 9}}},
    "Wave tuning": {
        "a": {
            "speedup": 1.5,
            "benchmark": {"mean_microseconds": 1, "ok": True, "shape": [1], "dims": ["M"]},
        }
    },
    "CK JSON": {
        "name": "a",
        "problem": {"m": 1, "n": 1, "k": 1},
        "perf_result": {"latency(ms)": 0.01, "tflops(TFlops)": 2},
    },
    "runs and samples": [
        {"suite": "s", "run": run, "kernel": "a", "ns": [1, 2 + run]} for run in range(3)
    ],
    "published": json.loads((EXAMPLE / "head" / "run1.json").read_text()),
}
EDGES = [
    0,
    -1,
    1e-320,
    1e-99,
    1e99,
    1e308,
    10**30,
    10**400,
    float("nan"),
    float("inf"),
    "",
    "1",
    "inf",
    "²",
    "\ud800",
    "a\0",
]
VALUES = st.recursive(
    st.sampled_from([None, True, *EDGES]) | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)
PIECES = st.sampled_from(
    [
        b"",
        b",",
        b";",
        b"\n",
        b"\r",
        b'"',
        b"-",
        b"0",
        b"e999",
        b"nan",
        b"\0",
        b"\xff",
        b" ",
        b"9" * 400,
    ]
) | st.binary(max_size=3)


def places(node):
    keys = (
        node.keys()
        if isinstance(node, dict)
        else range(len(node))
        if isinstance(node, list)
        else ()
    )
    for key in keys:
        yield node, key
        yield from places(node[key])


@st.composite
def damaged(draw, seed):
    """JSON gets values replaced or removed, and anything else gets bytes spliced."""
    if isinstance(seed, str | bytes):
        data = bytearray(seed.encode() if isinstance(seed, str) else seed)
        for _ in range(draw(st.integers(1, 3))):
            start = draw(st.integers(0, len(data)))
            data[start : start + draw(st.integers(0, 8))] = draw(PIECES)
        return bytes(data)
    root = [copy.deepcopy(seed)]
    for _ in range(draw(st.integers(1, 3))):
        parent, key = draw(st.sampled_from(list(places(root))))
        if parent is not root and draw(st.integers(0, 4)) == 0:
            del parent[key]
        else:
            parent[key] = draw(VALUES)
    return json.dumps(root[0])


def reports_on(result):
    for format in ("text", "markdown", "csv", "junit"):
        render(result, format).encode()
    msgspec.json.decode(render(result, "json"), type=Result)


@pytest.mark.parametrize("name", SEEDS)
@given(data=st.data())
def test_readers(name, data):
    whole, broken = write("whole", SEEDS[name]), write("broken", data.draw(damaged(SEEDS[name])))
    assert compare(whole).kernels
    for sides in ([broken], [whole, broken], [broken, whole]):
        with contextlib.suppress(BenchcompareError):
            reports_on(compare(*sides, max_total=3, max_speedup_drop=10))


@given(
    st.sampled_from([REGISTRY, REQUEST, JOBS, REPORT, [event("a", "failure", 1)]]).flatmap(damaged)
)
def test_context(content):
    base, head = write("b", "kernel,ns\na,1\nscan,1\nk,1"), write("h", "kernel,ns\nk,1")
    with contextlib.suppress(BenchcompareError):
        reports_on(compare(base, head, context=write("context", content)))


@given(
    st.lists(
        st.lists(st.sampled_from([*EDGES[:6], None]) | st.floats(1, 3), min_size=3, max_size=3),
        min_size=1,
        max_size=14,
    )
)
def test_series(runs):
    records = [
        {"run": run, "kernel": k, "ns": ns}
        for run, times in enumerate(runs)
        for k, ns in enumerate(times)
    ]
    past, last = write("past", records), write("last", records[-3:])
    with contextlib.suppress(BenchcompareError):
        render(trends(past, fail_on_recent=3))
    for sides, history in (([past, last], None), ([write("first", records[:3]), last], past)):
        with contextlib.suppress(BenchcompareError):
            reports_on(compare(*sides, history=history))


TOML_VALUES = st.sampled_from(
    [
        "5",
        "0",
        "-1",
        "1e400",
        "nan",
        "true",
        '""',
        '"0%"',
        '"999999999%"',
        '"2us"',
        '"("',
        '"a=b"',
        '"all"',
        "[]",
        '["a", 1]',
        "{a = 1}",
        '{a = "b"}',
        "2026-01-01",
        '[{match = "[", floor = "9h"}]',
        "[{}]",
    ]
)


@given(
    st.dictionaries(st.sampled_from([*Options.__annotations__, "tool"]), TOML_VALUES, max_size=3),
    PIECES,
)
def test_configuration(settings, junk):
    text = "".join(f"{key} = {value}\n" for key, value in settings.items()).encode()
    for content in (text, text + junk):
        with contextlib.suppress(BenchcompareError):
            reports_on(compare(EXAMPLE / "base", EXAMPLE / "head", config=write("c.toml", content)))


@cache
def real_result():
    result = compare(
        EXAMPLE / "base" / "run1.json", EXAMPLE / "head" / "run1.json", group_by="suite"
    ).to_dict()
    return result | {"kernels": result["kernels"][3:7]}


@given(st.deferred(lambda: damaged(real_result())))
def test_the_result_that_comment_loads(content):
    with contextlib.suppress(BenchcompareError):
        assert (
            len(Comment.of(load_result(write("result.json", content)), "id", None).body.encode())
            < 65_536
        )
