"""Time benchcompare and its peers as whole processes, and print Markdown tables.

    python tests/perf/bench.py [peers] [readers] [reports] [commands] [history]

Peers are timed where they are on PATH: pytest-benchmark, pyperf and otava. Linux only.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import inputs

WORK = Path(tempfile.mkdtemp(prefix="benchcompare-perf-"))
US = str(Path(sys.executable).with_name("benchcompare"))
PATIENCE_SECONDS = 3
# A child inherits its parent's peak memory, so a small process starts and measures it.
LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))
"""


def timed(*command, before=None):
    """The least wall time of a few tries, in seconds, and the peak memory in MiB."""
    if not shutil.which(command[0]):
        return None
    tries, start = [], time.monotonic()
    while len(tries) < 15 and time.monotonic() - start < PATIENCE_SECONDS:
        if before:
            before()
        launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
        done = subprocess.run(launch, cwd=WORK, capture_output=True, text=True, check=True)
        seconds, memory, status = map(float, done.stdout.split())
        if status not in (0, 1) or "Traceback" in done.stderr:
            sys.exit(f"{command} failed:\n{done.stderr}")
        tries.append((seconds, memory))
    return min(tries)


def row(*cells):
    def text(cell):
        return f"{cell[0]:#.3g} s, {cell[1]:.0f} MiB" if isinstance(cell, tuple) else cell or "-"

    print("|", " | ".join(map(text, cells)), "|", flush=True)


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def scaling(title, run, size):
    small, large = run(size // 10), run(size)
    row(title, small, large, f"{large[0] / small[0]:.1f}x, {large[1] / small[1]:.1f}x")


@cache
def sides(kernels, runs):
    folders = [WORK / f"{side}-{kernels}-{runs}" for side in ("base", "head")]
    for folder, first_seed in zip(folders, (1, 100), strict=True):
        for run in range(runs):
            inputs.write(folder / f"{run}.json", inputs.perfxpert(kernels, first_seed + run))
    return folders


def pair(build, size):
    return [inputs.write(WORK / f"{seed:04}_side.json", build(size, seed)) for seed in (1, 100)]


def peers():
    header("kernels x runs", "benchcompare", "pytest-benchmark", "pyperf")
    for kernels in (250, 10_000, 100_000):
        files = pair(inputs.pytest_benchmark, kernels)
        by_pytest = timed("pytest-benchmark", "compare", *files, "--between", "median")
        small = kernels <= 10_000  # pyperf's time grows with the square
        by_pyperf = timed("pyperf", "compare_to", *pair(inputs.pyperf, kernels)) if small else None
        row(f"{kernels:,} x 10", timed(US, *sides(kernels, 10)), by_pytest, by_pyperf)
    header("start-up", "time")
    row('python -c "import numpy, click"', timed(sys.executable, "-c", "import numpy, click"))
    row("5 kernels, one run a side", timed(US, *sides(5, 1)))
    row("--help", timed(US, "--help"))


def readers():
    header("reader, two files", "10,000 kernels", "100,000 kernels", "growth")
    for name, build in inputs.FORMATS.items():
        scaling(name, lambda size, build=build: timed(US, *pair(build, size)), 100_000)
    header("reader, two files", "200,000 dispatches", "2,000,000 dispatches", "growth")
    for name, build in inputs.DISPATCH_FORMATS.items():
        scaling(name, lambda size, build=build: timed(US, *pair(build, size)), 2_000_000)


def reports():
    header("report, 10 runs a side", "10,000 kernels", "100,000 kernels", "growth")
    for name in ("text", "markdown", "html", "json", "csv", "junit"):
        scaling(
            name, lambda size, name=name: timed(US, *sides(size, 10), "--format", name), 100_000
        )


def commands():
    def measure(size):
        # Each command copies its side's next run, so all the time is measure's own.
        script = 'n=$(ls .benchcompare/{0} 2>/dev/null | wc -l); cp {1}/$n.json "$BENCHCOMPARE_OUT"'
        base, head = map(script.format, ("base", "head"), sides(size, 10))
        return timed(US, "measure", "--base", base, "--head", head, "--max-rounds", 4)

    def record(size):
        def empty():
            shutil.rmtree(WORK / "store", ignore_errors=True)

        return timed(US, "record", sides(size, 10)[0], "--to", "store", before=empty)

    def comment(size):
        subprocess.run([US, *sides(size, 10), "-o", WORK / "result.json"], capture_output=True)
        return timed(US, "comment", "result.json", "--dry-run")

    def python(method):
        code = f"import benchcompare, sys; benchcompare.compare(*sys.argv[1:]).{method}()"
        return lambda size: timed(sys.executable, "-c", code, *sides(size, 10))

    def with_history(size):
        base, head = sides(size, 10)
        return timed(US, base / "0.json", head / "0.json", "--history", base)

    header("command", "10,000 kernels", "100,000 kernels", "growth")
    scaling("measure, 4 whole rounds", measure, 100_000)
    scaling("calibrate, 10 runs", lambda size: timed(US, "calibrate", sides(size, 10)[0]), 100_000)
    scaling("record, 10 runs", record, 100_000)
    scaling("--history of 10 runs", with_history, 100_000)
    scaling("comment --dry-run", comment, 100_000)
    scaling("compare().to_dict()", python("to_dict"), 100_000)
    scaling("compare().to_frame()", python("to_frame"), 100_000)


def history_table(kernels, runs):
    names, values = inputs.names(kernels), inputs.history(kernels, runs)
    cells = (
        f"{r},{n},{t:.0f}\n" for r, ts in enumerate(values) for n, t in zip(names, ts, strict=True)
    )
    return inputs.write(WORK / f"history-{kernels}-{runs}.csv", "run,kernel,ns\n" + "".join(cells))


def otava(kernels, runs):
    names, values = inputs.names(kernels), inputs.history(kernels, runs)
    days = (time.strftime("%Y-%m-%d", time.gmtime(1.6e9 + 86400 * run)) for run in range(runs))
    body = (",".join([day, *map(str, ts)]) for day, ts in zip(days, values, strict=True))
    inputs.write(WORK / "wide.csv", "\n".join([",".join(["time", *names]), *body]))
    test = {"type": "csv", "file": "wide.csv", "time_column": "time", "metrics": names}
    inputs.write(WORK / "otava.yaml", {"tests": {"suite": test}})
    return timed("otava", "analyze", "suite", "--config-file", "otava.yaml", "--magnitude", "0.05")


def history():
    def stored(runs):
        store = WORK / f"store-{runs}"
        subprocess.run(
            [US, "record", history_table(2000, runs), "--to", store], capture_output=True
        )
        return timed(US, "trends", store)

    header("trends", "benchcompare", "Otava")
    row("200 series x 300 runs", timed(US, "trends", history_table(200, 300)), otava(200, 300))
    header("trends, 2,000 kernels", "100 runs", "1,000 runs", "growth")
    scaling("from a store", stored, 1000)
    scaling("from a table", lambda runs: timed(US, "trends", history_table(2000, runs)), 1000)
    scaling("HTML", lambda runs: timed(US, "trends", f"store-{runs}", "--format", "html"), 1000)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peers, readers, reports, commands, history)}
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores")
    try:
        for name in sys.argv[1:] or parts:
            parts[name]()
    finally:
        shutil.rmtree(WORK)
