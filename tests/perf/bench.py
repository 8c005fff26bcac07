"""Time benchcompare and its peers as whole processes, and print Markdown tables.

    cd tests && python -m perf.bench [peers] [readers] [traces] [reports] [commands] [history]

Peers are timed where they are on PATH: pytest-benchmark, benchstat, pyperf and otava. Linux only.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
from perf import inputs, producer_inputs

WORK = Path(tempfile.mkdtemp(prefix="benchcompare-perf-"))
US = str(Path(sys.executable).with_name("benchcompare"))
PATIENCE_SECONDS = 3
TEN_IN_A_FILE = ("pytest-benchmark", "pyperf", "Go")
# A child inherits its parent's peak memory, so a small process starts and measures it.
LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))
"""
# Five kernels get 20% slower at one commit.
BISECT = """
import sys, numpy as np, pandas as pd, benchcompare
random, names = np.random.default_rng(0), [f"k{n}" for n in range(int(sys.argv[1]))]
def run(commit, kernels):
    table = pd.DataFrame({"kernel": kernels or names})
    slow = table.kernel.isin(names[:5]) & (int(commit) >= 40)
    return table.assign(ns=random.lognormal(10, 0.003, len(table)) * np.where(slow, 1.2, 1))
assert benchcompare.bisect(run, [str(n) for n in range(65)]).culprits[0].commit == "40"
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
    row(title, small, large, growth(small, large))


def growth(small, large):
    return f"{large[0] / small[0]:.1f}x, {large[1] / small[1]:.1f}x"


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
    header("kernels x runs", "perfxpert", "Go text", "benchstat", "pytest-benchmark", "pyperf")
    for kernels in (100, 10_000, 100_000):
        files = pair(inputs.go, kernels)
        ours = timed(US, *sides(kernels, 10)), timed(US, *files)
        by_benchstat = timed("benchstat", *files)
        files = pair(inputs.pytest_benchmark, kernels)
        by_pytest = timed("pytest-benchmark", "compare", *files, "--between", "median")
        small = kernels <= 10_000  # pyperf's time grows with the square of the suite.
        by_pyperf = timed("pyperf", "compare_to", *pair(inputs.pyperf, kernels)) if small else None
        row(f"{kernels:,} x 10", *ours, by_benchstat, by_pytest, by_pyperf)
    header("start-up", "time")
    row('python -c "import numpy, click"', timed(sys.executable, "-c", "import numpy, click"))
    row("5 kernels, one run a side", timed(US, *sides(5, 1)))
    row("5 kernels, three runs a side", timed(US, *sides(5, 3)))
    row("--help", timed(US, "--help"))


def runs_in(build, kernels, runs):
    """Two folders of runs, and their size in bytes."""
    shutil.rmtree(WORK / "runs", ignore_errors=True)
    files = [
        inputs.write(WORK / "runs" / side / f"{run}.json", build(kernels, first_seed + run))
        for side, first_seed in (("base", 1), ("head", 100))
        for run in range(runs)
    ]
    return [WORK / "runs" / "base", WORK / "runs" / "head"], sum(f.stat().st_size for f in files)


def readers():
    """Each against perfxpert, which is timed again beside it because machines drift."""
    header("reader", "10,000 x 10", "100,000 x 10", "growth", "a measurement", "a byte")
    reference = sides(100_000, 10)
    reference_bytes = sum(path.stat().st_size for side in reference for path in side.iterdir())
    formats = inputs.FORMATS | producer_inputs.FORMATS | {"Go": inputs.go}
    for name, build in formats.items():
        runs = 1 if name in TEN_IN_A_FILE else 10
        small = timed(US, *runs_in(build, 10_000, runs)[0])
        folders, size = runs_in(build, 100_000, runs)
        large = timed(US, *folders)
        slower = large[0] / timed(US, *reference)[0]
        per_byte = slower * reference_bytes / size
        row(name, small, large, growth(small, large), f"{slower:.1f}x", f"{per_byte:.1f}x")


def traces():
    header("trace, two files", "a tenth", "whole", "growth")
    for name, build in (inputs.DISPATCH_FORMATS | producer_inputs.DISPATCH_FORMATS).items():
        most = 400_000 if name == "PyTorch trace" else 2_000_000
        small = timed(US, *pair(build, most // 10))
        large = timed(US, *(files := pair(build, most)))
        title = f"{name}: {most:,} dispatches, {files[0].stat().st_size / 1e6:.0f} MB each"
        row(title, small, large, growth(small, large))


def sweep_table(count, seed):
    """With a seed of 100 or more, the f8 kernels of 4096 rows and up are 30% slower."""
    noise = np.random.default_rng(seed).lognormal(0, 0.01, count).tolist()
    lines = ["kernel,dtype,M,N,ns"]
    for index, factor in enumerate(noise):
        dtype, m, n = (
            ("f8", "f16", "bf16", "f32")[index % 4],
            32 << index // 4 % 10,
            1 + index // 40 % 25,
        )
        slower = 1.3 if seed >= 100 and dtype == "f8" and m >= 4096 else 1
        lines.append(f"op{index // 1000},{dtype},{m},{n},{(1000 + m * n) * factor * slower:.1f}")
    return "\n".join(lines)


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

    def saved(size, machine):
        name = f"{machine}-{size}.json"
        if not (WORK / name).exists():
            line = [US, *sides(size, 10), "--machine", machine, "-o", WORK / name]
            subprocess.run(line, capture_output=True)
        return name

    def accept(size):
        def empty():
            (WORK / "accepted.toml").unlink(missing_ok=True)

        arguments = [saved(size, "a"), inputs.names(1)[0], "--reason", "why"]
        return timed(US, "accept", *arguments, "--config", "accepted.toml", before=empty)

    def candidates(size):
        base, head = sides(size, 10)
        return [f"{base}/[0-2].json", *(f"{head}/[{n}-{n + 2}].json" for n in (0, 3, 6))]

    def bisect(size):
        return timed(sys.executable, "-c", BISECT, size)

    def python(call, arguments=lambda size: sides(size, 10)):
        code = f"import benchcompare, sys; given = sys.argv[1:]; benchcompare.{call}"
        return lambda size: timed(sys.executable, "-c", code, *arguments(size))

    def with_rules(size):
        rules = (
            f'[[kernels]]\nmatch = "{name}"\nthreshold = "7%"\n' for name in inputs.names(size)
        )
        inputs.write(WORK / "rules.toml", "".join(rules))
        return timed(US, *sides(size, 10), "--config", "rules.toml")

    def sweep(size):
        return timed(US, *runs_in(sweep_table, size, 3)[0])

    def with_history(size):
        base, head = sides(size, 10)
        return timed(US, base / "0.json", head / "0.json", "--history", base)

    header("command", "10,000 kernels", "100,000 kernels", "growth")
    scaling("measure, 4 whole rounds", measure, 100_000)
    scaling("calibrate, 10 runs", lambda size: timed(US, "calibrate", sides(size, 10)[0]), 100_000)
    scaling("record, 10 runs", record, 100_000)
    scaling("--history of 10 runs", with_history, 100_000)
    scaling("a rule for each kernel", with_rules, 100_000)
    scaling("a sweep with a pattern, 3 runs", sweep, 100_000)
    scaling(
        "comment --dry-run",
        lambda size: timed(US, "comment", saved(size, "a"), "--dry-run"),
        100_000,
    )
    scaling("accept", accept, 100_000)
    scaling(
        "combine, 2 machines",
        lambda size: timed(US, "combine", saved(size, "a"), saved(size, "b")),
        100_000,
    )
    scaling(
        "rank, 3 candidates of 3 runs", lambda size: timed(US, "rank", *candidates(size)), 100_000
    )
    scaling("bisect(), 64 commits", bisect, 100_000)
    scaling("compare().to_dict()", python("compare(*given).to_dict()"), 100_000)
    scaling("compare().to_frame()", python("compare(*given).to_frame()"), 100_000)
    scaling("rank().to_dict()", python("rank(*given).to_dict()", candidates), 100_000)
    scaling(
        "combine().to_dict()",
        python("combine(given).to_dict()", lambda size: [saved(size, m) for m in "ab"]),
        100_000,
    )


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
    parts = {part.__name__: part for part in (peers, readers, traces, reports, commands, history)}
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores")
    try:
        for name in sys.argv[1:] or parts:
            parts[name]()
    finally:
        shutil.rmtree(WORK)
