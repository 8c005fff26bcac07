"""Traces with a row for each dispatch: rocprof, rocpd and PyTorch. All inputs are synthetic."""

import sqlite3
from pathlib import Path

import numpy as np
import pytest
from producer_files import error, pair, read, times
from support import notes, rows, write

from benchcompare import BenchcompareError, compare

HEADER = "Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp,Grid_Size_X,VGPR_Count,Scratch_Size\n"
AGENTS = (
    "Node_Id,Logical_Node_Id,Agent_Type,Product_Name\n0,0,CPU,EPYC\n2,2,GPU,MI300X\n3,3,GPU,MI250\n"
)


def dispatches(durations, grid=64, name="k", agent=2, registers=8, scratch=0):
    line = f"Agent {agent},{name},1000,{{}},{grid},{registers},{scratch}\n"
    return "".join(line.format(1000 + int(ns)) for ns in durations)


def around(ns, count=30, seed=0):
    return ns * np.random.default_rng(seed).normal(1, 0.005, count)


def rocpd(launches):
    """Each launch is (name, duration, grid, scratch)."""
    database = sqlite3.connect(":memory:")
    database.executescript(
        """
        CREATE TABLE dispatch_1f3a (name, duration, grid_x, scratch_size);
        CREATE VIEW kernels AS SELECT *, 1 AS grid_y, 2 AS agent_abs_index, 12 AS vgpr_count,
            4 AS accum_vgpr_count FROM dispatch_1f3a;
        CREATE TABLE rocpd_info_agent (absolute_index, type, product_name);
        INSERT INTO rocpd_info_agent VALUES (0, 'CPU', 'EPYC'), (1, 'GPU', 'iGPU'), (2, 'GPU', 'MI300X');
        """
    )
    database.executemany("INSERT INTO dispatch_1f3a VALUES (?, ?, ?, ?)", launches)
    database.commit()
    return database.serialize()


def torch_trace(*events):
    devices = [{"id": 0, "name": "A100"}, {"id": 1, "name": "L4"}]
    other = {"cat": "cpu_op", "name": "aten::add", "dur": 900, "args": {"grid": "grid(1,)"}}
    return {"schemaVersion": 1, "deviceProperties": devices, "traceEvents": [other, *events]}


def torch_kernel(us, device=0, **arguments):
    return {
        "ph": "X",
        "cat": "kernel",
        "name": "k",
        "dur": us,
        "args": {"device": device, **arguments},
    }


@pytest.mark.parametrize(
    "header", ["Kernel_Name,Start_Timestamp,End_Timestamp", "KernelName,BeginNs,EndNs"]
)
def test_timestamps_are_subtracted_as_integers(header):
    start = 2**62 + 1
    trace = f'{header}\n"f(a, b)",{start},{start + 101}\nNA,5,6\n"f(a, b)",{start},{start + 103}\n'
    assert times(trace) == {"f(a, b)": 102, "NA": 1}
    assert times(trace + " \n,,\n") == times(trace)
    error(trace + "g,9,\n", "line 5")
    error(trace + "g,9,8\n", "line 5")
    error(trace + ",8,9\n", "line 5")
    error(header + "\n", "no results")


def test_a_long_trace_is_read_whole_and_its_faults_are_placed():
    trace = HEADER + dispatches([100] * 40_000 + [300] * 40_000)
    assert times(trace) == {"k": 200}
    error(trace + "Agent 2,k,10", "line 80002: .*whole rows")
    error(trace + "Agent 2,k,1.5e+15,2,1,1,1", "line 80002: .*whole ns")
    error(trace.encode() + b"\xfe,1", "line 80002")


def test_like_launch_shapes_are_compared():
    large = dispatches(around(1e6), grid=4096)
    base = HEADER + large + dispatches(around(1e4))
    slower = pair(base, HEADER + large + dispatches(around(3e4)))
    assert {r.kernel: r.verdict for r in slower.kernels} == {
        "k grid=4096": "unchanged",
        "k grid=64": "regressed",
    }
    assert pair(base, HEADER + large + dispatches(around(1e4, 5))).gate.passed


def test_a_changed_launch_is_shown():
    head = dispatches(around(2e4), grid=128, registers=256, scratch=64)
    (row,) = pair(HEADER + dispatches(around(1e4)), HEADER + head).kernels
    assert (row.kernel, row.verdict) == ("k", "regressed")
    assert row.differences == {
        "grid": ("64", "128"),
        "registers": ("8", "256"),
        "scratch": ("0", "64"),
    }


@pytest.mark.parametrize("count", [4, 9, 80, 3000])
def test_one_stall_neither_hides_a_slowdown_nor_makes_one(count):
    stalled = HEADER + dispatches([1e10, *around(1e6, count - 1)])
    slower = pair(stalled, HEADER + dispatches(around(1.5e6, count, seed=1)))
    assert slower.kernels[0].verdict == "regressed"
    assert "--metric mean" in notes(slower)["left_out"].message
    assert pair(HEADER + dispatches(around(1e6, count, seed=1)), stalled).gate.passed
    assert times(stalled, metric="mean")["k"] > 1e10 / count


@pytest.mark.parametrize("count", [6, 30, 3000])
def test_a_slowdown_in_a_third_of_the_dispatches_counts_in_full(count):
    durations = around(1e6, count)
    durations[::3] *= 2
    (row,) = pair(HEADER + dispatches(around(1e6, count)), HEADER + dispatches(durations)).kernels
    assert row.ratio == pytest.approx(4 / 3, rel=0.01)


def test_dispatches_without_timestamps_are_not_times():
    untimed = "Agent 2,k,0,0,64,8,0\nAgent 2,k,0,500000000000000,64,8,0\nAgent 2,never,0,0,64,8,0\n"
    result = compare(write("trace.csv", HEADER + dispatches([100]) + untimed))
    assert [row.head or row.verdict for row in result.kernels] == [100, "failed"]
    assert "3 dispatches" in notes(result)["left_out"].message


def test_gpus_are_kept_apart_by_model_or_else_by_number():
    trace = HEADER + dispatches([100], agent=2) + dispatches([300], agent=3)
    assert times(trace) == {"k gpu=0": 100, "k gpu=1": 300}
    write("run/7_agent_info.csv", AGENTS)
    write("run/7_kernel_trace.csv", trace)
    assert {row.machine: row.head for row in compare("run").kernels} == {
        "MI300X": 100,
        "MI250": 300,
    }


def test_a_whole_rocprofv3_folder_is_one_run():
    stats = "Name,Calls,TotalDurationNs,AverageNs\n{},2,200,100\n"
    counters = HEADER.replace("\n", ",Counter_Name\n") + "".join(
        dispatches([100, 100]).replace("\n", f",{counter}\n") for counter in ("WAVES", "BUSY")
    )
    files = {
        "agent_info": AGENTS,
        "kernel_trace": HEADER + dispatches([100, 100]),
        "kernel_stats": stats.format("k"),
        "counter_collection": counters,
        "domain_stats": stats.format("KERNEL_DISPATCH"),
        "marker_api_stats": stats.format("my range"),
        "hip_api_trace": "Domain,Function,Start_Timestamp,End_Timestamp\nHIP,hipMalloc,1,2\n",
        "memory_copy_trace": "Kind,Direction,Start_Timestamp,End_Timestamp\nCOPY,H2D,1,2\n",
    }
    for name, content in files.items():
        write(f"run/7_{name}.csv", content)
    (row,) = compare("run").kernels
    assert (row.kernel, row.head, row.head_runs, row.machine) == ("k", 100, 1, "MI300X")
    assert pair(counters, files["kernel_trace"], max_total=1).summary.total_ratio == 1


def test_a_trace_is_compared_with_a_summary_by_its_mean():
    summary = "Name,Calls,TotalDurationNs,AverageNs\nk,5,1400,280\n"
    (row,) = pair(summary, HEADER + dispatches([100] * 4) + dispatches([1000], grid=9)).kernels
    assert row.ratio == pytest.approx(1)


def test_rocpd_has_launches_and_the_gpu_that_was_used():
    result = pair(rocpd([("k", 100, 32, 0), ("k", 102, 32, 0)]), rocpd([("k", 202, 64, 16)] * 2))
    (row,) = result.kernels
    assert (row.ratio, row.machine, row.attributes["registers"]) == (2, "MI300X", "12+4")
    assert row.differences == {"grid": ("32x1", "64x1"), "scratch": ("0", "16")}


def test_rocpd_is_left_untouched():
    write("run.db", rocpd([("k", 100, 1, 0)]))
    database = sqlite3.connect("run.db")
    database.execute("PRAGMA journal_mode = WAL")
    database.close()
    before = Path("run.db").read_bytes()
    assert rows(compare("run.db"))["k"].head == 100
    assert [path.read_bytes() for path in Path().iterdir()] == [before]
    write("run.db-wal", "unfinished")
    with pytest.raises(BenchcompareError, match="still writing"):
        compare("run.db")


def test_a_pytorch_trace_gives_its_kernels_with_their_launches():
    launch = {
        "grid": [8, 2, 1],
        "block": [128, 1, 1],
        "registers per thread": 16,
        "shared memory": 0,
    }
    copy = {"cat": "gpu_memcpy", "name": "Memcpy HtoD", "dur": 5, "args": {"device": 0}}
    (row,) = read(
        torch_trace(torch_kernel(1.5, **launch), torch_kernel(2.5, **launch), copy)
    ).values()
    assert (row.kernel, row.head, row.machine) == ("k", 2000, "A100")
    assert row.attributes == {
        "grid": "8x2x1",
        "workgroup": "128x1x1",
        "registers": "16",
        "lds": "0",
    }
    both = compare(write("two", torch_trace(torch_kernel(1), torch_kernel(3, device=1))))
    assert {row.machine: row.head for row in both.kernels} == {"A100": 1000, "L4": 3000}
    error(torch_trace(), "no GPU kernel")
