"""Plain tables and tables with named columns: what each column is taken for."""

import json

import pandas as pd
import pytest
from producer_files import error, pair, read
from support import notes, refused, rows, run, write

from benchcompare import BenchcompareError, compare


def regressed(result):
    return [row.kernel for row in result.kernels if row.verdict == "regressed"]


class TestFurtherColumns:
    @pytest.mark.parametrize(
        ("title", "values"),
        [
            ("M", (512, 1024, 2048)),
            ("S", (1, 2, 3)),
            ("dtype", ("f8", "f16", "f32")),
            ("unroll", (1, 2, 3)),
            ("opt_level", (0, 1, 2)),
            ("dropout", (0.1, 0.2, 0.5)),
            ("size_mb", (1, 2, 4)),
            ("max_tokens", (1, 2, 3)),
            ("mem_type", ("hbm", "lds", "host")),
            ("flavour", ("a", "b", "c")),
            ("version", ("v1", "v2", "v3")),
            ("device", (0, 1, 2)),
        ],
    )
    def test_rows_that_differ_in_a_parameter_are_not_repeats(self, title, values):
        def table(*times):
            return [{"kernel": "k", title: v, "us": t} for v, t in zip(values, times, strict=True)]

        result = pair(table(10, 20, 30), table(10, 20, 300))
        assert len(result.kernels) == 3 and len(regressed(result)) == 1
        assert f"{title}: a parameter" in notes(result)["columns"].message

    @pytest.mark.parametrize(
        ("title", "values"),
        [
            ("rep", (1, 2, 3)),
            ("Trial", (0, 1, 2)),
            ("seed", (7, 42, 99)),
            ("tflops", (10, 11, 12)),
            ("peak_mem_mb", (100, 101, 102)),
            ("when it ran", ("2026-01-01 10:00", "2026-01-01 10:01", "2026-01-01 10:02")),
            ("start_ns", (100, 200, 300)),
        ],
    )
    def test_rows_that_differ_in_an_index_or_a_measurement_are(self, title, values):
        (row,) = read(
            [{"kernel": "k", title: v, "us": 9 + i} for i, v in enumerate(values)]
        ).values()
        assert (row.head, row.attributes or {}) == (10_000, {})

    @pytest.mark.parametrize("values", [(0.1, 0.5, 0.9), (0, 1, 2)])
    def test_an_unclear_column_is_asked_about_only_where_it_matters(self, values):
        table = [{"kernel": "k", "fill": value, "us": 1} for value in values]
        error(table, "differ only in fill.*--key kernel,fill")
        assert len(read(table, key="kernel,fill")) == 3 and len(read(table, key="kernel")) == 1
        assert len(read([row | {"kernel": f"k{i}"} for i, row in enumerate(table)])) == 3

    def test_a_rerun_of_one_row_joins_its_own_kernel(self):
        header = "kernel,M,flavour,tflops,us\n"
        for side in ("base", "head"):
            write(f"{side}/1.csv", header + "k,64,a,1.5,10\nk,128,a,2.5,20\nk,128,b,3,30\n")
            write(f"{side}/2.csv", header + "k,128.0,b,3.25,31\n")
        found = rows(compare("base", "head"))
        assert [row.head_runs for row in found.values()] == [1, 2, 1]

    def test_each_machine_is_compared_with_itself(self):
        table = "kernel,GPU,us\nk,MI250,100\nk,MI300X,{}\n"
        result = pair(table.format(10), table.format(20))
        assert {row.machine: row.ratio for row in result.kernels} == {"MI250": 1, "MI300X": 2}

    def test_dates_tell_runs_apart_only_where_they_mark_whole_runs(self):
        assert read("date,kernel,ns\n2026-01-01,k,1\n2026-01-02,k,2\n")["k"].head_runs == 2
        stamped = "timestamp,kernel,ns\n2026-01-01 10:00:01,k,1\n2026-01-01 10:00:02,k,2\n"
        assert read(stamped)["k"].head_runs == 1

    def test_commits_are_not_repeats(self):
        error("kernel,commit,ns\nk,aaa,1\nk,bbb,9\n", "several commits")

    def test_nested_objects_and_data_frames_have_parameters_too(self):
        records = [{"kernel": "k", "params": {"M": m}, "ns": m} for m in (1, 2)]
        frame = pd.DataFrame({"kernel": "k", "M": [1.0, 2.0], "ns": [1, 4]})
        assert regressed(compare(write("base", records), frame)) == ["k M=2"]

    def test_further_fields_of_perfxpert_rows(self):
        entries = [{"kernel": "k", "M": m, "baseline_ns": 5, "correct": m < 2} for m in (1, 2)]
        found = read({"suite": "s", "results": entries})
        assert [row.verdict for row in found.values()] == [None, "failed"]


class TestFailures:
    @pytest.mark.parametrize(
        ("title", "fine", "wrong"),
        [
            ("error", "", "wrong output"),
            ("Error Message", "None", "boom"),
            ("correct", "TRUE", "FALSE"),
            ("ok", "1", "0"),
            ("passed", "", "no"),
            ("status", "ok", "diverged"),
            ("result", "PASS", "FAIL"),
            ("exit_code", "0", "-11"),
            ("crashed", "false", "true"),
            ("numerics gate", "PASS", "FAIL"),
        ],
    )
    def test_a_failure_counts_whatever_the_time(self, title, fine, wrong):
        found = read(f"kernel,ns,{title}\na,5,{fine}\nb,5,{fine}\nb,1,{wrong}\n")
        assert (found["a"].verdict, found["b"].verdict) == (None, "failed")
        assert wrong in found["b"].reason

    def test_an_error_may_be_an_object(self):
        assert "boom" in read([{"kernel": "a", "ms": 1, "error": {"message": "boom"}}])["a"].reason

    def test_an_error_bar_is_no_failure_and_an_unknown_status_is_asked_about(self):
        assert read("kernel,ms,error\na,5,0.02\n")["a"].head == 5e6
        error("kernel,ms,status\na,5,warm\n", "line 2: status is 'warm'")

    def test_an_empty_optimized_column_is_a_crash_unless_nothing_was_recommended(self):
        assert read("kernel,baseline_ns,optimized_ns\na,5,\n")["a"].verdict == "failed"
        flagged = "kernel,baseline_ns,optimized_ns,perfxpert_recommended\na,5,,False\n"
        assert read(flagged)["a"].head == 5


class TestSeveralMeasurements:
    TABLE = "kernel,mean_ms,Median (ms),std_ms,gb_per_s,cycles\nk,3,2,9,100,7\n"

    def test_the_median_is_the_default_and_other_times_are_mentioned_at_the_top(self):
        result = compare(write("file", self.TABLE))
        note = notes(result)["left_out"]
        assert result.kernels[0].head == 2e6 and note.prominent
        assert "mean_ms" in note.message and "std_ms" not in note.message

    def test_metric_chooses_by_title_or_statistic(self):
        chosen = {m: read(self.TABLE, metric=m)["k"] for m in ("mean", "gb_per_s", "cycles")}
        assert [(row.head, row.unit) for row in chosen.values()] == [
            (3e6, "ns"),
            (100, "gb/s"),
            (7, "cycles"),
        ]
        error(self.TABLE, "choose from mean_ms, mean", metric="max")
        with pytest.raises(BenchcompareError, match="cannot be compared"):
            pair("kernel,mean_ms\nk,1\n", "kernel,median_ms\nk,1\n")

    def test_times_of_different_things_are_all_compared(self):
        table = "kernel,fwd_ms,bwd_ms\nk,1,{}\n"
        assert regressed(pair(table.format(2), table.format(20))) == ["k column=bwd"]

    def test_a_baseline_beside_the_time_is_not_the_time(self):
        table = "kernel,baseline_us,time_ms\nk,2000,1\n"
        assert (read(table)["k"].head, read(table)["k"].speedup) == (1e6, None)
        assert read(table, baseline="baseline_us")["k"].speedup == 2

    @pytest.mark.parametrize(
        ("table", "options"),
        [
            ("kernel,time,unit\nk,2,us\n", {}),
            ("kernel,time\nk,2\n", {"unit": "us"}),
            ("kernel,time\n,[us]\nk,2\n", {}),
            ("KERNEL,S\nk,2e-6\n", {}),
            ("kernel,wall_time_s\nk,2e-6\n", {}),
        ],
    )
    def test_where_the_unit_may_be_stated(self, table, options):
        assert read(table, **options)["k"].head == pytest.approx(2000)

    def test_units_that_disagree_are_refused(self):
        error("kernel,ms\n,us\nk,2\n", "line 2: ms is in ms, not in us")
        error("kernel,ms\nk,2\n", "not in us", unit="us")


class TestTotals:
    @pytest.mark.parametrize(
        "ending", ["Total,96,30", "TOTAL:,,30", "Sum,,30", "Total,,30\nAverage,,15"]
    )
    def test_a_row_that_sums_up_is_left_out_with_a_note(self, ending):
        result = compare(write("file", f"kernel,M,ns\na,32,10\nb,64,20\n{ending}\n"))
        assert list(rows(result)) == ["a", "b"] and "total_row" in notes(result)

    def test_a_kernel_of_such_a_name_stays(self):
        assert len(read("kernel,ns\na,10\nb,20\nsum,25\ntotal,90\n")) == 4


def test_data_above_the_header_is_mentioned_at_the_top():
    assert notes(compare(write("sorted", "gemm,5\nkernel,ns\nrelu,7\n")))["left_out"].prominent


def test_thousands_points_in_a_size_where_commas_are_decimal():
    assert list(read("kernel;M;ms\nk;1.024;1,5\nk;512;0,5\n")) == ["k M=1024", "k M=512"]


class TestNamedColumns:
    REPORT = "N,Triton,Torch\n256.000000,150.000000,100.000000\n"
    OPTIONS = (("key", "N"), ("value", "Triton,Torch"), ("unit", "GB/s"))

    def test_perf_report_needs_its_columns_named(self):
        error(self.REPORT, "--key N --value Triton,Torch")
        options = dict(self.OPTIONS)
        row = read(self.REPORT, baseline="torch", **options)["Triton N=256"]
        assert (row.unit, row.speedup, row.payoff) == ("GB/s", 1.5, "paid_off")
        assert (row.attributes["backend"], row.attributes["input"]) == ("Triton", "N=256")
        alone = options | {"value": "Triton", "baseline": "Torch"}
        assert read(self.REPORT, **alone)["N=256"].speedup == 1.5
        error(self.REPORT, "column Size", **options | {"key": "Size"})
        error(self.REPORT, "--better", **options | {"unit": "points"})

    def test_newer_triton_states_its_unit(self):
        table = "M,N,a (ms),b (ms),a-min (ms)\n1.000000,2.000000,3.000000,6.000000,1.0\n"
        found = read(table, baseline="b")
        assert {name: row.speedup for name, row in found.items()} == {
            "a M=1 N=2": 2,
            "b M=1 N=2": None,
        }

    @pytest.mark.parametrize(
        "size", ["4096", "4096.000000", '"4,096"', "4\u00a0096", "4.096E+03", '"4,096.000000"']
    )
    def test_a_size_names_the_same_kernel_however_it_is_spelled(self, size):
        assert list(read(f"N,t\n{size},1\n", key="N", value="t", unit="ms")) == ["N=4096"]

    def test_columns_that_were_not_named_still_count(self):
        table = "op,M,gpu,t,ok\na,1,X,1,true\na,2,X,1,false\na,1,Y,1,true\n"
        result = compare(write("file", table), key="op", value="t", unit="ms")
        assert [(row.machine, row.kernel, row.verdict) for row in result.kernels] == [
            ("X", "a M=1", None),
            ("X", "a M=2", "failed"),
            ("Y", "a", None),
        ]

    def test_liger_has_times_and_memory_on_several_machines(self):
        table = (
            "kernel_name,kernel_provider,kernel_operation_mode,metric_name,metric_unit,x_name,x_value,y_value_50,extra_benchmark_config_str,gpu_name\n"
            'rope,liger,full,speed,ms,T,1024,0.5,"{""B"": 8}",A100\n'
            'rope,torch,full,speed,ms,T,1024,1.5,"{""B"": 8}",A100\n'
            'rope,liger,full,speed,ms,T,1024,nan,"{""B"": 8}",H100\n'
            "rope,liger,full,memory,MB,T,1024,64,{},A100\n"
        )
        found = compare(write("file", table), baseline="torch").kernels
        assert [(row.machine, row.head, row.unit, row.speedup) for row in found] == [
            ("A100", 64, "MB", None),
            ("A100", 5e5, "ns", 3),
            ("A100", 1.5e6, "ns", None),
            ("H100", None, "ns", None),
        ]
        assert (found[1].attributes["B"], found[1].attributes["T"]) == ("8", "1024")


class TestOptions:
    def test_a_backend_column_can_be_the_baseline(self):
        table = "kernel,M,provider,us\nk,1,torch,4\nk,1,triton,2\nk,2,torch,6\nk,2,triton,12\nk,3,triton,1\n"
        result = compare(write("file", table), baseline="torch")
        assert [row.speedup for row in result.kernels] == [None, 2, None, 0.5, None]
        assert notes(result)["no_baseline"].prominent
        error(table, "the backends are torch, triton", baseline="aten")

    @pytest.mark.parametrize("option", ["--baseline", "--level", "--unit", "--metric"])
    def test_an_option_that_does_not_apply_is_refused(self, option):
        path = write("f.json", json.dumps({"results": [{"kernel": "k", "baseline_ns": 1}]}))
        refused(run(path, option, "1"), "f.json", option)

    @pytest.mark.parametrize(
        ("unit", "verdict"),
        [
            ("ops/ms", "improved"),
            ("items/min", "improved"),
            ("ms/token", "regressed"),
            ("B/op", "regressed"),
        ],
    )
    @pytest.mark.parametrize("better", ["higher", "lower"])
    def test_better_does_not_turn_a_unit_that_has_a_direction(self, unit, verdict, better):
        options = {"key": "n", "value": "v", "unit": unit, "better": better}
        assert pair("n,v\nk,10\n", "n,v\nk,20\n", **options).kernels[0].verdict == verdict
