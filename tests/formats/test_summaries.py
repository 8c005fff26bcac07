"""Profilers' summaries: rocprof statistics, nsys and Proton. All inputs are synthetic."""

import pytest
from producer_files import error, pair, read, times
from support import rows, rules

STATS = '"Name","Calls","TotalDurationNs","AverageNs","Percentage"\n'
NSYS = ("Time (%)", "Total Time (ns)", "Instances", "Avg (ns)", "Med (ns)", "StdDev (ns)", "Name")


def nsys_console(*kernels, boxed=False):
    """Each kernel is (name, calls, mean)."""
    body = [
        ("50.0", f"{n * ns:,}", n, f"{ns:,.1f}", f"{ns / 2:,.1f}", 1.0, k) for k, n, ns in kernels
    ]
    lines = [[f"{cell!s:>15}" for cell in row] for row in (NSYS, ["-" * 15] * 7, *body)]
    if boxed:
        rule = "+" + "+".join(["-" * 17] * 7) + "+"
        head, _, *rest = ("| " + " | ".join(line) + " |" for line in lines)
        return "\n".join([rule, head, rule, *rest, rule, ""])
    return "Processing [report.sqlite]...\n\n" + "".join("  ".join(x) + "\n" for x in lines) + "\n"


def test_total_time_counts_calls_and_kernels_that_came():
    base = STATS + '"f(int, int).kd",100,100000,1000,100\n'
    head = STATS + '"f(int, int)",110,110000,1000,91.7\n"new",1,10000,10000,8.3\n'
    result = pair(base, head, max_total="15%")
    assert result.summary.total_ratio == pytest.approx(1.2) and rules(result) == ["max_total"]
    assert rows(result)["f(int, int)"].share == pytest.approx(11 / 12)


@pytest.mark.parametrize(
    "name", ["hipMalloc", "async-copy", "MEMORY_COPY_HOST_TO_DEVICE", "HIP_API"]
)
def test_other_statistics_are_not_kernels(name):
    error(STATS + f'"{name}",1,5,5,100\n', "API calls, copies")


def test_launch_shapes_in_a_summary_are_not_noise():
    def stats(scale):  # Five dispatches of 10 us and five of 1 ms.
        numbers = ",".join(str(ns * scale) for ns in (505_000, 10_000, 1_000_000, 521_776))
        return f"Name,Calls,AverageNs,MinNs,MaxNs,StdDev\nk,10,{numbers}\n"

    assert pair(stats(1), stats(1.15)).kernels[0].verdict == "regressed"


@pytest.mark.parametrize("boxed", [False, True])
def test_nsys_takes_units_from_headers_and_reads_the_console(boxed):
    table = 'Time (%),Total Time (us),Instances,Avg (us),StdDev (us),Name\n100,2500,2,1250,1,"f|(a, b)"\n'
    console = nsys_console(("f|(a, b)", 2, 1_250_000), boxed=boxed)
    (row,) = pair(table, console).kernels
    assert (row.base, row.head, row.evidence) == (1.25e6, 1.25e6, "samples")
    assert times(console, metric="median") == {"f|(a, b)": 625_000}
    error(table, "choose from mean", metric="median")
    error("Time (%),Total Time (ns),Num Calls,Avg (ns),Name\n100,5,1,5,cudaMalloc\n", "API calls")
    error(console[: console.index("1,250,000.0")], "truncated")


def test_kernels_that_the_console_cuts_to_one_name_stay_apart_when_they_swap_places():
    base = nsys_console(("long…", 100, 2_000), ("long…", 20, 5_000))
    head = nsys_console(("long…", 20, 15_000), ("long…", 100, 2_000))
    assert [row.ratio for row in pair(base, head).kernels] == [1, 3]


def test_proton_keeps_a_kernel_apart_in_each_scope():
    def node(name, *children, **metrics):
        return {"frame": {"name": name}, "metrics": metrics, "children": children}

    def kernel(total):
        return node("softmax", count=4, device_id="0", device_type="CUDA", **{"time (ns)": total})

    scopes = node("op", node("small", kernel(400)), node("large", kernel(8000)))
    root = node("ROOT", scopes, count=0, **{"time (ns)": 0})
    found = read([root, {"CUDA": {"0": {"arch": "90", "num_sms": 132}}}])
    assert {name: (row.head, row.machine) for name, row in found.items()} == {
        "softmax scope=op/small": (100, "CUDA 90 with 132 SMs"),
        "softmax scope=op/large": (2000, "CUDA 90 with 132 SMs"),
    }
