"""Each producer's files, written here from its documented format. All are synthetic."""

import json
import math
import sqlite3
from pathlib import Path

import pytest
from support import notes, rows, rules, write

from benchcompare import BenchcompareError, compare

CK = "gemm_fp16_rcr_compv3_cshuffle_intrawave_False_False_False_False_256x256x32_2x2x1_32x32x16"


def read(content, **options):
    return rows(compare(write("file", content), **options))


def pair(base, head, **options):
    return compare(write("base", base), write("head", head), **options)


def error(content, message, **options):
    with pytest.raises(BenchcompareError, match=message):
        read(content, **options)


class TestTritonBench:
    CSV = (
        "(M, N);torch-latency;triton-latency;triton-speedup;triton-accuracy\n"
        "(64, 64);2.0;1.0;2.0;1.0\n(128, 64);2.0;CUDA OOM;;\n(256, 64);2.0;0.1;20;0.0\n"
        "(512, 64);not supported;not supported;;\naverage;2.0;0.5;;\nhashes;;;;\n"
    )

    def test_csv_and_its_failures(self):
        found = read(self.CSV, baseline="torch")
        assert len(found) == 8
        assert (found["triton (64, 64)"].head, found["triton (64, 64)"].speedup) == (1e6, 2)
        assert found["torch (64, 64)"].payoff == "not_recommended"
        assert found["triton (128, 64)"].reason == "CUDA OOM"
        assert "wrong output" in found["triton (256, 64)"].reason
        assert "the baseline torch failed" in found["triton (512, 64)"].reason
        error(self.CSV, "the backends are torch, triton", baseline="aten")

    def test_the_console_range_is_not_a_deviation(self):
        def log(ms):
            table = (
                f"  x_val        tk-latency\n-------  ----------------\n (4, 8)  {ms} (±40.97%)\n"
            )
            return f"warming up\n{table}Removed 3 outliers from 50 samples\n"

        (row,) = pair(log("0.0500"), log("0.0600")).kernels
        assert (row.kernel, row.verdict, row.evidence) == ("tk (4, 8)", "regressed", "single")

    def test_json_nightly_and_rates(self):
        def metrics(tflops):
            prefix = "tritonbench_gemm_fwd"
            return {
                f"{prefix}[x_(1, -2)-triton]_tflops": tflops,
                f"{prefix}[x_average-triton]_tflops": 1,
                f"{prefix}[triton]-tflops-avg": 1,
                f"{prefix}-pass": 1,
            }

        nightly = {"metrics": metrics("80"), "env": {"device": "H100"}}
        result = pair(metrics(100), nightly)
        (row,) = result.kernels
        assert (row.suite, row.unit, row.ratio, row.verdict) == (
            "gemm_fwd",
            "TFLOPS",
            0.8,
            "regressed",
        )
        assert result.head.environment == {"device": "H100"}

    def test_ci_records_that_collide_are_not_pooled_and_zero_is_an_error(self):
        records = (
            {
                "model": {"name": "gemm", "backend": "triton"},
                "metric": {"name": "latency", "benchmark_values": [ms]},
            }
            for ms in (1.5, 0.0)
        )
        found = read("\n".join(map(json.dumps, records)))
        assert (found["triton input 1"].head, found["triton input 2"].verdict) == (1.5e6, "failed")


class TestKernelBench:
    @staticmethod
    def evaluation(ms, correct=True, sample=0):
        stats = {"mean": ms, "std": 0.001, "num_trials": 100} if ms > 0 else {}
        return {
            "sample_id": sample,
            "compiled": True,
            "correctness": correct,
            "metadata": {},
            "runtime": ms,
            "runtime_stats": stats,
        }

    @pytest.fixture
    def baseline(self):
        stats = {"mean": 3.0, "std": 0.001, "num_trials": 100}
        levels = {
            "level1": {f"{n}_Op{n}.py": stats for n in range(1, 6)},
            "level2": {"1_Other.py": stats},
        }
        return str(write("baseline.json", levels))

    def test_an_audit_against_pytorch_with_fast_p(self, baseline):
        one = self.evaluation
        problems = {
            "1": [one(0.1, sample=1), one(1.5)],
            "2": [one(3.0)],
            "3": [one(0.2, False)],
            "4": [one(-1.0)],
        }
        result = compare(write("eval.json", problems), baseline=baseline, level=1)
        assert [row.payoff or row.verdict for row in result.kernels] == [
            "paid_off",
            "no_gain",
            "failed",
            "failed",
            "failed",
        ]
        assert result.kernels[0].kernel == "1_Op1"
        assert result.summary.fast_p == {
            "0": 0.4,
            "0.5": 0.4,
            "0.8": 0.4,
            "1": 0.2,
            "1.5": 0.2,
            "2": 0,
        }
        error(problems, "--level", baseline=baseline)

    def test_the_old_layout_matches_a_baseline_side_by_number(self, baseline):
        result = compare(baseline, write("eval.json", {"1": self.evaluation(6.0)}), level=2)
        assert [(r.kernel, r.ratio, r.evidence) for r in result.kernels] == [
            ("1_Other", 2, "samples")
        ]

    def test_rounding_is_not_a_change(self):
        result = pair({"1": self.evaluation(1.00)}, {"1": self.evaluation(1.01)}, threshold="0.5%")
        assert result.gate.passed and "rounding" in result.kernels[0].reason


class TestWave:
    @staticmethod
    def record(us, **fields):
        return {
            "name": "gemm_64",
            "backend": "wave",
            "shape": {"M": 64},
            "mean_microseconds": us,
            "ok": True,
        } | fields

    def test_csv_rows_are_matched_by_shape(self):
        base = "index,tag,name,M,dtype,mean_microseconds,ok\n0,a,rocblas,64,f16,10,True\n,a,rocblas,128,f16,20,True\n"
        head = "ok,mean_microseconds,dtype,M,name,tag,vmfb_hash\nFalse,0,fp16,128,lt,b,x\nTrue,15,fp16,64,lt,b,y\n"
        found = rows(pair(base, head))
        assert (found["m=64 dtype=f16"].ratio, found["m=128 dtype=f16"].verdict) == (1.5, "failed")

    def test_json_in_either_case(self):
        camel = {
            "name": "renamed",
            "shape": {"M": 64},
            "meanMicroseconds": 12,
            "kernelType": "gemm",
            "ok": True,
        }
        (row,) = pair([self.record(10)], [camel]).kernels
        assert (row.ratio, row.attributes["kernel_type"]) == (1.2, "gemm")

    def test_tuning(self):
        def tuned(name, us, speedup, ok=True):
            return {
                "name": name,
                "speedup": speedup,
                "benchmark": self.record(us, name=name, shape={"M": name}, ok=ok),
            }

        found = read(
            {"a": tuned("a", 10, 1.5), "b": tuned("b", 10, 0), "c": tuned("c", math.inf, 0, False)}
        )
        assert (found["a"].baseline, found["a"].payoff) == (15_000, "paid_off")
        assert (found["b"].speedup, found["b"].head, found["c"].verdict) == (None, 10_000, "failed")


class TestProfilers:
    STATS = '"Name","Calls","TotalDurationNs","AverageNs","Percentage"\n'

    def test_total_time_counts_calls_and_kernels_that_came(self):
        base = self.STATS + '"f(int, int).kd",100,100000,1000,100\n'
        head = self.STATS + '"f(int, int)",110,110000,1000,91.7\n"new",1,10000,10000,8.3\n'
        result = pair(base, head, max_total="15%")
        assert result.summary.total_ratio == pytest.approx(1.2) and rules(result) == ["max_total"]
        assert rows(result)["f(int, int)"].share == pytest.approx(11 / 12)

    def test_api_statistics_are_not_kernels(self):
        error(self.STATS + '"hipMalloc",1,5,5,100\n', "API calls")
        error(
            "Time (%),Total Time (ns),Num Calls,Avg (ns),Name\n100,5,1,5,cudaMalloc\n", "API calls"
        )

    @pytest.mark.parametrize(
        "header", ["Kernel_Name,Start_Timestamp,End_Timestamp", "KernelName,BeginNs,EndNs"]
    )
    def test_trace_timestamps_are_subtracted_as_integers(self, header):
        start = 2**62 + 1
        trace = (
            f'{header}\n"f(a, b)",{start},{start + 101}\nNA,5,6\n"f(a, b)",{start},{start + 103}\n'
        )
        assert {name: row.head for name, row in read(trace).items()} == {"f(a, b)": 102, "NA": 1}
        error(trace + "g,9,\n", "line 5")

    def test_launch_shapes_are_not_noise(self):
        def trace(scale):
            body = "".join(
                f"k,0,{int(size * scale) + i},{size}\n" for size in (1000, 90000) for i in range(3)
            )
            return "Kernel_Name,Start_Timestamp,End_Timestamp,Grid_Size_X\n" + body

        assert pair(trace(1), trace(1.2)).kernels[0].verdict == "regressed"

    def test_rocpd_is_read_and_left_untouched(self):
        database = sqlite3.connect("run.db")
        database.executescript(
            """
            PRAGMA journal_mode = WAL;
            CREATE TABLE dispatch_1f3a (name, duration, grid_x);
            INSERT INTO dispatch_1f3a VALUES ('k', 100, 1), ('k', 200, 1), ('k', 600, 2);
            CREATE VIEW kernels AS SELECT * FROM dispatch_1f3a;
            CREATE TABLE rocpd_info_agent (type, product_name);
            INSERT INTO rocpd_info_agent VALUES ('CPU', 'EPYC'), ('GPU', 'MI300X');
            """
        )
        database.close()
        before = Path("run.db").read_bytes()
        result = compare("run.db")
        assert (result.kernels[0].head, result.head.environment) == (300, {"device": "MI300X"})
        assert [path.read_bytes() for path in Path().iterdir()] == [before]

    def test_nsys_takes_units_from_headers_and_reads_the_console(self):
        table = 'Time (%),Total Time (us),Instances,Avg (us),StdDev (us),Name\n100,2500,2,1250,1,"f(a, b)"\n'
        console = (
            "Processing [report.sqlite]...\n\n"
            " Time (%)  Total Time (ns)  Instances   Avg (ns)    StdDev (ns)   Name\n"
            " --------  ---------------  ---------  -----------  -----------  -------\n"
            "    100.0        2,500,000          2  1,250,000.0      1,000.0  f(a, b)\n\n"
        )
        (row,) = pair(table, console).kernels
        assert (row.base, row.head, row.evidence) == (1.25e6, 1.25e6, "samples")


class TestComposableKernel:
    PROBLEM = dict.fromkeys("mnk", 512) | {"split_k": 1}

    def test_time_is_recovered_from_the_rate(self):
        result = {
            "name": CK,
            "problem": self.PROBLEM,
            "perf_result": {"latency(ms)": 0.0, "tflops(TFlops)": 67.11},
        }
        row = read(result)[f"{CK} 512x512x512"]
        assert row.head == pytest.approx(4000, rel=1e-3) and row.attributes["tile"] == "256x256x32"

    def test_the_script_json_and_csv_agree_and_the_best_are_not_counted_twice(self):
        entry = {"name": CK, "problem": self.PROBLEM, "time_ms": 1.2345}
        summary = {
            "benchmark_metadata": {},
            "kernel_results": [entry],
            "best_kernels_by_problem": {"p": entry},
        }
        (row,) = pair(summary, f'name,problem,time_ms\n{CK},"{self.PROBLEM}",1.2345\n').kernels
        assert (row.ratio, row.evidence) == (1, "single")

    def test_wrong_results_fail_however_fast(self):
        table = "kernel,problem_idx,M,N,K,latency_ms,non_zero,verified\na,0,1,2,3,5,9,True\na,1,4,5,6,1,9,False\na,2,7,8,9,1,0,\n"
        assert [row.verdict for row in read(table).values()] == [None, "failed", "failed"]

    def test_the_profilers_winner_may_change(self):
        header = "rocm_version,device_name,m,n,k,name,latency(ms)\n"
        result = pair(
            header + "6.3,MI300,8,8,8,a,1\n", header + "6.4,MI300,8,8,8,a,9\n6.4,MI300,8,8,8,b,2\n"
        )
        assert (
            result.kernels[0].ratio == 2 and "6.4" in notes(result)["environment_differs"].message
        )


class TestHarnesses:
    def test_nvbench(self):
        def state(name, seconds=None, skip=""):
            values = {
                "nv/batch/time/gpu/mean": "9",
                "nv/cold/time/gpu/mean": seconds,
                "nv/cold/time/gpu/stdev/relative": "inf",
                "nv/cold/sample_size": "2",
            }
            summaries = [
                {"tag": tag, "data": [{"name": "value", "value": v}]} for tag, v in values.items()
            ]
            return {
                "name": name,
                "is_skipped": bool(skip),
                "skip_reason": skip,
                "summaries": None if skip else summaries,
            }

        def report(*states):
            return {
                "devices": [{"name": "A100"}],
                "benchmarks": [{"name": "copy", "states": states}],
            }

        never = state("never", skip="Not a conversion")
        base = report(state("a", "0.001"), state("b", "0.001"), state("c", "0.001"), never)
        head = report(
            state("a", "0.001"),
            state("b", skip="Unexpected error: 700"),
            state("c", skip="Too big"),
            never,
        )
        found = pair(base, head).kernels
        assert [(row.head, row.reason) for row in found] == [
            (1e6, None),
            (None, "Unexpected error: 700"),
            (None, "skipped: Too big"),
        ]
        legacy = {
            "Device=0": {"summaries": {"Average GPU Time (Cold)": {"value": {"value": "2e-6"}}}}
        }
        assert (
            read({"benchmarks": [{"name": "old", "states": legacy}]})["old Device=0"].head == 2000
        )

    def test_hugging_face_kernels(self):
        timing = {"mean_ms": 0.5, "std_ms": 0.01, "iterations": 100}
        entries = [
            {"workload": "a", "timingResults": timing},
            {"workload": "b", "verified": False, "timingResults": timing},
        ]
        found = read({"machineInfo": {"gpu": "L4"}, "results": entries})
        assert (found["a"].head, found["b"].verdict) == (5e5, "failed")

    def test_google_benchmark(self):
        def row(name, time, **fields):
            return {
                "name": name,
                "real_time": time,
                "cpu_time": 1,
                "time_unit": "us",
                "iterations": 999,
            } | fields

        def aggregate(name, kind, time):
            return row(
                f"{name}_{kind}", time, run_name=name, run_type="aggregate", aggregate_name=kind
            )

        entries = [
            *(row("repeated", time) for time in (1, 2, 9)),
            aggregate("repeated", "mean", 4),
            aggregate("only", "mean", 7),
            aggregate("only", "cv", math.nan),
            row("crashed", 5, error_occurred=True, error_message="no device"),
            row("skipped", 5, skipped=True),
            {
                "name": "sort_BigO",
                "run_name": "sort",
                "run_type": "aggregate",
                "aggregate_name": "BigO",
            },
        ]
        found = {
            name: row.head or row.verdict for name, row in read({"benchmarks": entries}).items()
        }
        assert found == {"repeated": 2000, "only": 7000, "crashed": "failed", "skipped": "failed"}

    def test_primbench(self):
        assert read({"specializations": [{"name": "int", "items": 1000, "items_per_second": 1e9}]})[
            "int"
        ].head == pytest.approx(1000)

    def test_pytest_benchmark(self):
        def report(mean):
            stats = {"mean": mean, "stddev": 1e-5, "rounds": 50, "ops": 1 / mean}
            return {"benchmarks": [{"name": "t", "fullname": "a.py::t", "stats": stats}]}

        (row,) = pair(report(0.001), report(0.002)).kernels
        assert (row.kernel, row.head, row.verdict, row.evidence) == (
            "a.py::t",
            2e6,
            "regressed",
            "samples",
        )

    def test_pyperf_processes_are_runs_and_memory_keeps_its_unit(self):
        runs = [
            {"warmups": [[1, 99]]},
            {"values": [9, 11], "warmups": [[1, 99]]},
            {"samples": [10]},
        ]
        row = read({"metadata": {"name": "peak", "unit": "byte"}, "benchmarks": [{"runs": runs}]})[
            "peak"
        ]
        assert (row.head, row.head_runs, row.unit) == (10, 2, "bytes")

    def test_hyperfine(self):
        entry = {"command": "run", "mean": 0.5, "stddev": None, "times": [0.5]}
        entries = [
            entry | {"exit_codes": [code], "parameters": {"n": n}}
            for n, code in enumerate((0, 1, None))
        ]
        assert [row.head or row.verdict for row in read({"results": entries}).values()] == [
            5e8,
            "failed",
            "failed",
        ]

    def test_go_ignores_the_processor_count_and_keeps_packages_apart(self):
        def text(procs, ns):
            return "".join(
                f"pkg: {pkg}\nBenchmarkSum/n=4-{procs} \t 100\t {ns} ns/op\t 5 MB/s\nPASS\n"
                for pkg in "ab"
            )

        found = pair(text(8, 100), text(64, 150)).kernels
        assert [(row.suite, row.kernel, row.ratio) for row in found] == [
            ("a", "Sum/n=4", 1.5),
            ("b", "Sum/n=4", 1.5),
        ]
        assert read(text(8, 1) + "--- FAIL: BenchmarkOther-8\n")["Other"].verdict == "failed"

    def test_github_action_benchmark_asks_for_a_direction(self):
        def entry(value, unit):
            return [{"name": "x", "unit": unit, "value": value, "range": "5%"}]

        assert pair(entry(100, "req/s"), entry("70", "req/s")).kernels[0].verdict == "regressed"
        assert pair(entry(2, "ms"), entry(2000, "us")).kernels[0].ratio == 1
        error(entry(1, "points"), "--better")
        error(entry(1, "MB"), "--better")
        assert pair(entry(2, "GB"), entry(1000, "MB"), better="higher").kernels[0].ratio == 0.5
        with pytest.raises(BenchcompareError, match="cannot be compared"):
            pair(entry(1, "ms"), entry(1, "req/s"))


class TestOtherTables:
    REPORT = "N,Triton,Torch\n256.000000,150.000000,100.000000\n"

    def test_perf_report_needs_its_columns_named(self):
        error(self.REPORT, "--key N --value Triton,Torch")
        options = {"key": "N", "value": "Triton,Torch", "unit": "GB/s"}
        row = read(self.REPORT, baseline="Torch", **options)["Triton N=256"]
        assert (row.unit, row.speedup, row.payoff) == ("GB/s", 1.5, "paid_off")
        error(self.REPORT, "column Size", **options | {"key": "Size"})
        error(self.REPORT, "--better", **options | {"unit": "points"})

    @pytest.mark.parametrize("size", ["4096", "4096.000000", '"4,096"', "4\u00a0096", "4.096E+03"])
    def test_a_size_names_the_same_kernel_however_it_is_spelled(self, size):
        assert list(read(f"N,t\n{size},1\n", key="N", value="t", unit="ms")) == ["N=4096"]

    def test_liger_has_times_and_memory(self):
        table = (
            "kernel_name,kernel_provider,kernel_operation_mode,metric_name,metric_unit,x_name,x_value,y_value_50,extra_benchmark_config_str,gpu_name\n"
            "rope,liger,full,speed,ms,T,1024,0.5,{},A100\nrope,liger,full,memory,MB,T,1024,64,{},A100\n"
            "rope,liger,full,speed,ms,T,2048,nan,{},A100\n"
        )
        by_hand = {"key": "metric_name,x_value", "value": "y_value_50", "unit": "metric_unit"}
        for options in ({}, by_hand):
            assert [(row.head, row.unit) for row in read(table, **options).values()] == [
                (64, "MB"),
                (5e5, "ns"),
                (None, "ns"),
            ]
