"""Synthetic inputs of any size, in each format. `seed` tells one side or run from another."""

import json
import sqlite3

import numpy as np


def names(count):
    return [
        f"gemm_f16_{64 + index % 4032}x{64 + index // 4032}_tile{index % 7}"
        for index in range(count)
    ]


def times(count, seed, slowed=False):
    """ns. Kernels differ in noise; with `slowed`, one in fifty is 15% slower."""
    fixed = np.random.default_rng(0)
    level, noise = fixed.uniform(9, 15, count), fixed.lognormal(np.log(0.008), 0.6, count)
    values = np.exp(level + noise * np.random.default_rng(seed).normal(size=count))
    values[::50] *= 1.15 if slowed else 1
    return values.round().tolist()


def rows(count, seed):
    return list(zip(names(count), times(count, seed, seed >= 100), strict=True))


def samples(count, seed, repeats=10):
    return np.array([times(count, seed + r, seed >= 100) for r in range(repeats)]).T / 1e9


def perfxpert(count, seed):
    results = [
        {
            "kernel": name,
            "baseline_ns": int(baseline * 1.3 if index % 2 else ns),
            "optimized_ns": int(ns),
            "perfxpert_recommended": bool(index % 2),
        }
        for index, ((name, ns), baseline) in enumerate(
            zip(rows(count, seed), times(count, seed + 50), strict=True)
        )
    ]
    return {"suite": "synthetic", "version": "0.2.0", "results": results}


def pytest_benchmark(count, seed):
    def stats(data):
        low, q1, median, q3, high = np.sort(data)[[0, 2, 5, 7, 9]].tolist()
        mean = float(data.mean())
        return {
            **{"min": low, "max": high, "mean": mean, "stddev": float(data.std()), "rounds": 10},
            **{"median": median, "iqr": q3 - q1, "q1": q1, "q3": q3, "ops": 1 / mean},
            **{"iqr_outliers": 0, "stddev_outliers": 0, "outliers": "0;0", "iterations": 1},
            **{"ld15iqr": low, "hd15iqr": high, "total": 10 * mean, "data": data.tolist()},
        }

    benchmarks = [
        {
            "group": None,
            "name": name,
            "fullname": name,
            "params": None,
            "param": None,
            "stats": stats(data),
        }
        for name, data in zip(names(count), samples(count, seed), strict=True)
    ]
    return {"machine_info": {}, "commit_info": {}, "benchmarks": benchmarks, "version": "5"}


def pyperf(count, seed):
    benchmarks = [
        {"metadata": {"name": name}, "runs": [{"values": [value]} for value in data]}
        for name, data in zip(names(count), samples(count, seed).tolist(), strict=True)
    ]
    return {"version": "1.0", "metadata": {"unit": "second"}, "benchmarks": benchmarks}


def go(count, seed, repeats=10):
    """What `go test -bench . -benchmem -count 10` prints."""
    results = (
        f"Benchmark{name.capitalize()}-8   \t   10000\t{seconds * 1e9:10.0f} ns/op"
        "\t      64 B/op\t       1 allocs/op\n"
        for name, data in zip(names(count), samples(count, seed, repeats).tolist(), strict=True)
        for seconds in data
    )
    return f"goos: linux\ngoarch: amd64\npkg: kernels\ncpu: Model A\n{''.join(results)}PASS\n"


def composable_kernel(index, name, ns):
    problem = {"split_k": 1, "m": 512, "n": 512, "k": 64 << index % 5, "dtype_a": "fp16"}
    figures = {"latency(ms)": round(ns / 1e6, 4), "tflops(TFlops)": 0, "bandwidth(GB/s)": 0}
    return {"name": name, "problem": problem, "perf_result": figures}


def wave(index, name, ns):
    return {
        **{"machine": "MI300X", "kernel_type": "gemm", "backend": "wave", "tag": "", "name": name},
        **{"shape": {"M": 1 + index // 300, "N": 1 + index % 300, "dtype": "f16"}},
        **{"tuning_config": None, "mean_microseconds": ns / 1e3, "tflops": 1.5, "ok": True},
    }


def history(count, runs):
    """A row a run. A quarter of the series have a step."""
    values = np.array([times(count, 1000 + run) for run in range(runs)])
    for column in range(0, count, 4):
        values[runs // 4 + column % (runs // 2) :, column] *= 1.2
    return values.round()


def lines(header, template, pairs):
    return (
        header + "\n" + "".join(template(index, *pair) + "\n" for index, pair in enumerate(pairs))
    )


def trace(count, seed):
    kernels = [f'"void {name}<float, 4u>(float const*, float*, int, int)"' for name in names(200)]
    durations, start = times(200, seed, seed >= 100), 1550151853029637
    return lines(
        '"Kind","Agent_Id","Queue_Id","Thread_Id","Dispatch_Id","Kernel_Name","Correlation_Id",'
        '"Start_Timestamp","End_Timestamp","LDS_Block_Size","VGPR_Count","Grid_Size_X"',
        lambda i: (
            f'"KERNEL_DISPATCH","Agent 4",1,834304,{i},{kernels[i % 200]},{i},'
            f"{start + i},{start + i + int(durations[i % 200]) + i % 97},0,8,1024"
        ),
        [()] * count,
    )


def rocpd(count, seed):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE kernels (name, duration, grid_x, grid_y, grid_z)")
    pairs = rows(200, seed)
    dispatches = ((pairs[i % 200][0], pairs[i % 200][1] + i % 97) for i in range(count))
    database.executemany("INSERT INTO kernels VALUES (?, ?, 1, 1, 1)", dispatches)
    database.commit()
    return database.serialize()


def nvbench_state(name, ns):
    summary = {"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": str(ns / 1e9)}]}
    return {"name": name, "is_skipped": False, "summaries": [summary]}


def each(build):
    """A format that is a function of the (name, ns) pairs."""
    return lambda count, seed: build(rows(count, seed))


def records(template):
    return each(lambda pairs: [template(index, *pair) for index, pair in enumerate(pairs)])


def table(header, template):
    return each(lambda pairs: lines(header, template, pairs))


FORMATS = {
    "perfxpert": perfxpert,
    "plain CSV": table("kernel,ns", lambda i, name, ns: f"{name},{ns}"),
    "plain CSV with shapes": table(
        "kernel,M,dtype,ns,correct", lambda i, name, ns: f"k{i // 100},{64 + i % 100},f16,{ns},true"
    ),
    "perf_report": table("N,Triton (GB/s)", lambda i, name, ns: f"{i + 1:f},{1e7 / ns:f}"),
    "Liger": table(
        "kernel_name,kernel_provider,kernel_operation_mode,metric_name,metric_unit,x_name,x_value,"
        "y_value_50,extra_benchmark_config_str,gpu_name",
        lambda i, name, ns: (
            f'k{i // 100},liger,full,speed,ms,T,{1 + i % 100},{ns / 1e6},"{{""B"": 8}}",A100'
        ),
    ),
    "Wave JSON": records(wave),
    "Composable Kernel JSON": records(composable_kernel),
    "JSON Lines": table("", lambda i, name, ns: json.dumps({"kernel": name, "ns": ns})),
    "TritonBench": table("x_val;triton-latency", lambda i, name, ns: f"({i}, 64);{ns / 1e6}"),
    "KernelBench": each(
        lambda pairs: {
            str(i): {"compiled": True, "correctness": True, "runtime": ns / 1e6}
            for i, (_, ns) in enumerate(pairs)
        }
    ),
    "Wave": table(
        "name,M,dtype,mean_microseconds,ok", lambda i, name, ns: f"{name},{i},f16,{ns / 1e3},True"
    ),
    "rocprof stats": table(
        "Name,Calls,AverageNs,StdDev", lambda i, name, ns: f"{name},30,{ns},{ns / 99}"
    ),
    "nsys": table(
        "Total Time (ns),Instances,Avg (ns),Name", lambda i, name, ns: f"{ns},1,{ns},{name}"
    ),
    "Composable Kernel": table(
        "kernel,problem_idx,M,N,K,latency_ms", lambda i, name, ns: f"{name},0,64,64,64,{ns / 1e6}"
    ),
    "NVBench": each(
        lambda pairs: {"benchmarks": [{"name": "b", "states": [nvbench_state(*p) for p in pairs]}]}
    ),
    "kernels benchmark": each(
        lambda pairs: {
            "results": [{"workload": n, "timingResults": {"mean_ms": t / 1e6}} for n, t in pairs]
        }
    ),
    "Google Benchmark": each(
        lambda pairs: {"benchmarks": [{"name": n, "real_time": t} for n, t in pairs]}
    ),
    "pytest-benchmark": pytest_benchmark,
    "pyperf": pyperf,
    "hyperfine": each(
        lambda pairs: {"results": [{"command": n, "mean": t / 1e9} for n, t in pairs]}
    ),
    "Go": lambda count, seed: go(count, seed, repeats=1),
    "github-action-benchmark": each(
        lambda pairs: [{"name": n, "unit": "ns", "value": t} for n, t in pairs]
    ),
}
DISPATCH_FORMATS = {"rocprof trace": trace, "rocpd": rocpd}


def write(path, content):
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
