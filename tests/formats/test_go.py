"""The text of `go test -bench`. The synthetic lines follow what Go 1.26 prints."""

import json
import os
import subprocess

import pytest
from producer_files import pair, read
from support import notes, program, rows, write

from benchcompare import BenchcompareError, compare

HEADER = "goos: linux\ngoarch: amd64\npkg: x\ncpu: Model A\n"
FINE = "BenchmarkFine-8   \t 100\t 10 ns/op\t 5 MB/s\t 64 B/op\t 0 allocs/op\n"
SOURCE = """package k
import ("fmt"; "testing")
func BenchmarkFirst(b *testing.B) { b.Fatal("no device") }
func BenchmarkNoisy(b *testing.B) { fmt.Print("opened\\nno newline"); b.Log("5 ns/op") }
func BenchmarkSub(b *testing.B) {
    b.Run("size-64", func(b *testing.B) {})
    b.Run("size-128", func(b *testing.B) { if b.N > 1 { b.Error("late") } })
}
func BenchmarkSkipped(b *testing.B) { b.Skip("no GPU") }
func BenchmarkPanic(b *testing.B) { panic("boom") }
"""


@pytest.mark.parametrize("flags", [[], ["-v"], ["-json"]])
def test_real_output(flags):
    write("go.mod", "module example.test/k\n"), write("k_test.go", SOURCE)
    done = subprocess.run(
        [program("go"), "test", "-vet=off", "-bench=.", "-benchtime=3x", "-count=2", *flags],
        env=os.environ | {"GOMAXPROCS": "2"},
        capture_output=True,
        check=False,
    )
    found = read(done.stdout)
    assert {name: row.verdict for name, row in found.items()} == {
        "First": "failed",
        "Noisy": None,
        "Sub/size-64": None,
        "Sub/size-128": "failed",
        "Panic": "failed",
    }
    assert {row.suite for row in found.values()} == {"example.test/k"}
    assert "boom" in found["Panic"].reason


def test_the_processor_count_is_ignored_and_packages_are_kept_apart():
    def text(procs, ns):
        return "".join(
            f"pkg: {p}\nBenchmarkSum/n=4-{procs} \t 100\t {ns} ns/op\nPASS\n" for p in "ab"
        )

    found = pair(text(8, 100), text(64, 150)).kernels
    assert [(row.suite, row.kernel, row.ratio) for row in found] == [
        ("a", "Sum/n=4", 1.5),
        ("b", "Sum/n=4", 1.5),
    ]


def test_a_number_that_ends_a_name_is_not_the_processor_count():
    small, large = (f"BenchmarkHash/size-{size} \t 100\t {size} ns/op\n" for size in (64, 128))
    result = pair(HEADER + small, HEADER + small + large)
    verdicts = {name: row.verdict for name, row in rows(result).items()}
    assert verdicts == {"Hash/size-64": "unchanged", "Hash/size-128": "added"}
    assert "environment_differs" not in notes(result)


@pytest.mark.parametrize(
    ("ending", "kernel", "reason"),
    [
        ("--- FAIL: BenchmarkB-8\n    b_test.go:6: bad\nFAIL\nFAIL\tx\t1.0s\n", "B", "bad"),
        ("BenchmarkB-8   \tpanic: boom\n\nexit status 2\nFAIL\tx\t1.0s\n", "B", "boom"),
        ("BenchmarkB-8   \tsignal: killed\nFAIL\tx\t1.0s\n", "B", "killed"),
        ("BenchmarkB-8   \t     100\t", "B", "no result"),
        ("PASS\nok  \tx\t1.0s\nFAIL\ty [build failed]\nFAIL\n", "(the package)", "build failed"),
    ],
)
def test_failures(ending, kernel, reason):
    found = read(HEADER + FINE + ending)
    assert found.keys() == {"Fine", kernel} and found["Fine"].head == 10
    assert found[kernel].verdict == "failed" and reason in found[kernel].reason


def test_metrics():
    worse = FINE.replace("5 MB", "2 MB").replace("64 B", "128 B").replace("0 allocs", "3 allocs")
    assert pair(FINE, worse).gate.passed
    for metric in ("B/op", "allocs/op", "mb/s"):
        assert pair(FINE, worse, metric=metric).kernels[0].verdict == "regressed"
    with pytest.raises(BenchcompareError, match="choose from ns/op, MB/s, B/op, allocs/op"):
        read(FINE, metric="median")
    result = compare(write("file", FINE + "BenchmarkLean-8 \t 1\t 2 ns/op\n"), metric="B/op")
    assert "Lean" in notes(result)["left_out"].message


def test_two_machines_in_one_file():
    def text(ns):
        return HEADER + FINE + HEADER.replace("A", "B") + FINE.replace(" 10 ns", f" {ns} ns")

    found = pair(text(10), text(20)).kernels
    assert {row.machine: row.ratio for row in found} == {"Model A": 1, "Model B": 2}


def test_a_value_that_is_no_number_names_its_line():
    with pytest.raises(BenchcompareError, match="line 6: '1,5' is not a number"):
        read(HEADER + FINE + FINE.replace(" 10 ns", " 1,5 ns"))


def test_events_of_packages_that_take_turns():
    outputs = [("a", "pkg: a\nBenchmarkA-8 \t"), ("b", "pkg: b\n" + FINE), ("a", " 1\t 7 ns/op\n")]
    events = (
        json.dumps({"Action": "output", "Package": package, "Output": text}, separators=",:")
        for package, text in outputs
    )
    assert {name: row.head for name, row in read("\n".join(events)).items()} == {"A": 7, "Fine": 10}
