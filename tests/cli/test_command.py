import json
import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest
from support import COMMAND, EXAMPLE, refused, run, suite, write

from benchcompare import __version__
from benchcompare.cli import SUBCOMMANDS

SIDES = (EXAMPLE / "base", EXAMPLE / "head")
REPORTS = [f"report.{ending}" for ending in ("txt", "md", "html", "json", "csv", "xml")]


def test_version_and_help():
    assert run("--version").stdout == f"benchcompare {__version__}\n"
    for words in ([], *([name] for name in SUBCOMMANDS)):
        done = run(*words, "--help")
        assert done.returncode == 0 and "Examples:" in done.stdout


def test_a_small_comparison_imports_no_heavy_library():
    sides = [
        suite(f"{side}.json", dict.fromkeys("abcde", time)) for side, time in (("a", 1), ("b", 2))
    ]
    log = run(*sides, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    heavy = {"pandas", "scipy", "matplotlib", "jinja2", "pyarrow", "urllib3", "tomlkit"}
    assert "numpy" in imported and not imported & heavy


def test_exit_status():
    base = suite("base.json", {f"k{index}": 100 for index in range(256)})
    assert run(base, suite("slow.json", {f"k{index}": 200 for index in range(256)})).returncode == 1
    assert run(base, suite("fast.json", {f"k{index}": 10 for index in range(256)})).returncode == 0
    refused(run(base, "absent.json"), "absent.json")
    refused(run(base, suite("other.json", {"z": 1})), "no kernel in common")
    refused(run(base, "--threshold", "0.05"), "ambiguous")
    refused(run(base, "--nonsense"), "--nonsense")
    refused(run(base, base, base), "--base", "quoted")
    refused(run(), "nothing to compare")


def test_sides_as_globs_options_and_standard_input():
    def runs(*arguments, **options):
        report = json.loads(run(*arguments, "--format", "json", **options).stdout)
        return report["base"]["runs"], report["head"]["runs"]

    one, two = (EXAMPLE / "base" / f"run{number}.json" for number in (1, 2))
    assert runs(f"{EXAMPLE}/base/*.json", "-", input=one.read_text()) == (4, 1)
    assert runs("--base", one, "--base", two, "--head", SIDES[1]) == (2, 4)


def test_reports_are_written_before_exit_1_and_are_the_same_every_time():
    def contents(seed):
        done = run(*SIDES, *(f"-o{name}" for name in REPORTS), env={"PYTHONHASHSEED": seed})
        assert done.returncode == 1 and done.stderr == ""
        return [Path(name).read_bytes() for name in REPORTS]

    assert contents("1") == contents("2")
    assert sorted(path.name for path in Path().iterdir()) == sorted(REPORTS)


def test_an_input_is_never_overwritten():
    before = suite("runs/a.json", {"k": 1}).read_bytes()
    refused(run("runs", "-o", "runs/../runs/a.json"), "also an input")
    assert Path("runs/a.json").read_bytes() == before


def test_reports_left_in_an_input_folder_are_passed_over():
    suite("runs/a.json", {"k": (2, 1)})
    for _ in range(2):
        done = run("runs", "--format", "json", *(f"-oruns/{name}" for name in REPORTS))
        assert json.loads(done.stdout)["head"]["files"] == ["runs/a.json"]


def test_a_failed_write_keeps_the_old_report():
    def tiny_disk():
        import resource

        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    write("out/report.json", "old")
    no_cache = {"PYTHONDONTWRITEBYTECODE": "1"}
    refused(
        run(*SIDES, "-o", "out/report.json", preexec_fn=tiny_disk, env=no_cache), "out/report.json"
    )
    assert [path.read_text() for path in Path("out").iterdir()] == ["old"]
    refused(run(*SIDES, "-o", "out/report.json/under_a_file.md"), "cannot write")
    refused(run(*SIDES, "-o", "report.pdf"), "extension")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_on_standard_output():
    with Path("/dev/full").open("w") as full:
        refused(run(*SIDES, capture_output=False, stdout=full, stderr=subprocess.PIPE), "No space")


@pytest.mark.parametrize(("head", "status"), [("head", 1), ("base", 0)])
def test_a_closed_pipe_keeps_the_gates_status(head, status):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(
        SIDES[0], EXAMPLE / head, capture_output=False, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, "")


def test_ctrl_c_exits_2():
    os.mkfifo("slow.json")
    process = subprocess.Popen([*COMMAND, "slow.json"], stderr=subprocess.PIPE, text=True)
    with Path("slow.json").open("w"):  # returns once the command is reading
        process.send_signal(signal.SIGINT)
    assert process.communicate()[1] == "benchcompare: error: interrupted\n"
    assert process.returncode == 2


def test_an_unexpected_exception_exits_2():
    write("broken/numpy.py", "raise RuntimeError('a broken install')")
    done = run(*SIDES, env={"PYTHONPATH": "broken"})
    assert (
        done.returncode == 2
        and "a broken install" in done.stderr
        and "Traceback" not in done.stderr
    )


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_colour_only_on_a_terminal(no_colour, coloured):
    screen, terminal = pty.openpty()
    env = {"NO_COLOR": no_colour, "TERM": "xterm"}
    run(EXAMPLE / "base" / "run1.json", capture_output=False, stdout=terminal, env=env)
    assert (b"\x1b[" in os.read(screen, 1000)) == coloured
    assert "\x1b" not in run(*SIDES).stdout
