"""Synthetic inputs of any size, for the formats that `inputs` does not have."""

import json

from perf.inputs import each, names, rows, times


def torch_trace(count, seed):
    """Each dispatch comes with its operator, its launch call and the arrow between them."""
    kernels = [
        f"void at::native::{name}<4, float>(int, float const*, float*)" for name in names(200)
    ]
    durations = times(200, seed, seed >= 100)

    def events(index):
        shared = {"pid": 0, "tid": 7, "ts": 2413669097444.592 + index}
        launch = {"grid": [1024, 1, 1], "block": [128, 1, 1], "registers per thread": 16}
        ids = {"External id": index, "correlation": index}
        yield {"ph": "X", "cat": "cpu_op", "name": "aten::add", **shared, "dur": 9.5, "args": ids}
        yield {
            "ph": "X",
            "cat": "cuda_runtime",
            "name": "cudaLaunchKernel",
            **shared,
            "dur": 4.5,
            "args": ids,
        }
        yield {"ph": "f", "id": index, **shared, "cat": "ac2g", "name": "ac2g", "bp": "e"}
        yield {
            **{"ph": "X", "cat": "kernel", "name": kernels[index % 200], **shared},
            "dur": (durations[index % 200] + index % 97) / 1e3,
            "args": {**ids, "device": 0, "stream": 7, "shared memory": 0, **launch},
        }

    body = ",\n".join(json.dumps(event) for index in range(count) for event in events(index))
    devices = '"deviceProperties": [{"id": 0, "name": "GPU"}]'
    return f'{{"schemaVersion": 1, {devices}, "traceEvents": [{body}]}}'


def proton(pairs):
    def node(name, metrics, children=()):
        return {
            "children": list(children),
            "frame": {"name": name, "type": "function"},
            "metrics": metrics,
        }

    device = {"device_id": "0", "device_type": "CUDA"}
    kernels = [node(name, {"count": 4, **device, "time (ns)": 4 * ns}) for name, ns in pairs]
    root = node("ROOT", {"count": 0, "time (ns)": 0}, [node("forward", {}, kernels)])
    return [root, {"CUDA": {"0": {"arch": "90", "num_sms": 132}}}]


def action_history(count, seed):
    benches = [{"name": name, "value": ns, "unit": "ns/iter"} for name, ns in rows(count, seed)]
    entry = {
        "commit": {"id": f"{seed // 100:07}"},  # The runs of one side share a commit.
        "date": 1e12 + seed,
        "tool": "cargo",
        "benches": benches,
    }
    return "window.BENCHMARK_DATA = " + json.dumps({"entries": {"Benchmark": [entry]}})


def tritonbench_json(pairs):
    key = "tritonbench_gemm_fwd[x_({}, 64)-triton]_latency"
    return {key.format(index): str(ns / 1e6) for index, (_, ns) in enumerate(pairs)}


def tritonbench_console(pairs):
    body = (
        f"{f'({index}, 64)':>14}  {ns / 1e6:>11.6f} (±1.00%)" for index, (_, ns) in enumerate(pairs)
    )
    return "\n".join([f"{'(M, N)':>14}  {'triton-latency':>20}", f"{'-' * 14}  {'-' * 20}", *body])


def tritonbench_ci(pairs):
    records = (
        {
            "runners": [{"name": "runner", "gpu_info": "GPU"}],
            "benchmark": {"name": "nightly", "mode": "fwd", "dtype": "unknown", "extra_info": {}},
            "model": {"name": "gemm", "type": "tritonbench-oss", "backend": "triton"},
            "metric": {
                "name": "latency",
                "benchmark_values": [ns / 1e6],
                "extra_info": {"input_shape": f"({index}, 64)", "aggregation": "p50"},
            },
        }
        for index, (_, ns) in enumerate(pairs)
    )
    return "\n".join(map(json.dumps, records))


def primbench(pairs):
    specializations = [
        {"name": name, "items": 4096, "items_per_second": 4096e9 / ns, "meta": {"algo": "copy"}}
        for name, ns in pairs
    ]
    return {"context": {"general": {"algorithm": "copy"}}, "specializations": specializations}


FORMATS = {
    "Proton": each(proton),
    "github-action-benchmark history": action_history,
    "TritonBench JSON": each(tritonbench_json),
    "TritonBench console": each(tritonbench_console),
    "TritonBench CI": each(tritonbench_ci),
    "primbench": each(primbench),
}
DISPATCH_FORMATS = {"PyTorch trace": torch_trace}
