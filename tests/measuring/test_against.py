"""`measure --against`: each side runs its own code, and the user's repository is left alone."""

import shutil
import signal
import subprocess
import venv
from pathlib import Path

import pytest
from repositories import (
    BENCH,
    PYTHON,
    TIMES,
    calls,
    commit,
    everything_in,
    git,
    report_of,
    verdicts,
)
from support import program, refused, run, write

from benchcompare.measuring import cache

pytestmark = pytest.mark.usefixtures("repository")
COMMAND = ["--", PYTHON, "bench.py"]
SLOW = TIMES | {"gemm": 1300}
REGRESSED = {"gemm": "regressed"}


def start(**files):
    commit("Start", {"bench.py": BENCH, "times.json": TIMES} | files)
    git("switch", "--quiet", "-c", "topic")


def against(*arguments, ref="main", **options):
    return report_of("measure", "--against", ref, *arguments, **options)


def test_uncommitted_work_against_the_merge_base_and_nothing_is_changed(repository):
    start()
    base = git("rev-parse", "--short=7", "HEAD")
    git("switch", "--quiet", "main")
    commit("Speed up relu", {"times.json": TIMES | {"relu": 500}})
    git("switch", "--quiet", "topic")
    write("times.json", SLOW)
    write("staged.txt", "")
    git("add", "staged.txt")
    before = everything_in(repository)
    report = against("--build", "echo built > product; git add -A; git tag mine", *COMMAND)
    assert verdicts(report) == REGRESSED and everything_in(repository) == before
    assert report["base"]["title"] == f"merge base with main at {base} (Start)"
    assert report["head"]["title"] == f"working tree at {base}, with uncommitted changes"
    assert calls()[2:] == [["gemm"]] * (len(calls()) - 2)


def test_a_killed_job_changes_nothing_and_resumes_only_with_the_same_code(repository):
    start()
    write("times.json", SLOW)
    before, kill = everything_in(repository), {"STOP_WITH": str(signal.SIGKILL.value)}
    done = run("measure", "--against", "main", *COMMAND, env=kill | {"STOP_AT": "3"})
    assert done.returncode == -signal.SIGKILL and everything_in(repository) == before
    run("measure", "--against", "main", *COMMAND, env=kill | {"STOP_AT": "5"})
    assert calls().count(list(TIMES)) == 2
    write("times.json", SLOW | {"fft": 9000})
    assert verdicts(against(*COMMAND)) == REGRESSED | {"fft": "regressed"}


def test_a_checkout_is_built_once_and_again_when_its_inputs_change():
    start()
    commit("Change nothing")
    builds = Path("../builds").resolve()
    build = ["--build", f"echo >> {builds}"]
    counts = []
    for env in ({}, {}, {"CXXFLAGS": "-O0"}):
        against(*build, "-o", "report.md", *COMMAND, ref="HEAD^1", env=env)
        counts.append(len(builds.read_text()))
    assert counts == [2, 2, 4]
    assert "Removed 4 checkouts" in run("measure", "--clear-checkouts").stdout


def test_only_the_latest_checkouts_are_kept_and_never_one_in_use():
    slots = [cache.slot_for(number) for number in range(cache.MOST_CHECKOUTS + 3)]
    with cache.holding(slots[0]):
        for slot in slots[1:]:
            with cache.holding(slot):
                write(slot / "tree/file", "")
        assert sum(map(Path.exists, slots)) <= cache.MOST_CHECKOUTS + 1
        assert slots[0].exists() and slots[-1].exists()


def test_submodules_and_the_current_folder(repository, monkeypatch):
    monkeypatch.chdir(repository.parent)
    git("init", "--quiet", "library")
    monkeypatch.chdir("library")
    commit("Start", {"times.json": TIMES})
    monkeypatch.chdir(repository)
    git("submodule", "add", str(repository.parent / "library"), "perf/lib")
    commit("Start", {"perf/bench.py": BENCH.replace('"times.json', '"lib/times.json')})
    monkeypatch.chdir("perf/lib")
    commit("Slow", {"times.json": SLOW})
    monkeypatch.chdir("..")
    before = everything_in(repository)
    assert verdicts(against(*COMMAND)) == REGRESSED and everything_in(repository) == before

    git("rm", "--quiet", "--force", "lib")
    write("lib/times.json", SLOW)
    assert verdicts(against(*COMMAND)) == REGRESSED


IMPORTING = BENCH.replace('times = json.load(open("times.json"))', "from kernels import times")
FINDER = """
import sys, importlib.util
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "kernels":
            return importlib.util.spec_from_file_location(name, "SOURCE/kernels/__init__.py")
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("install", ["path", "finder", "copy", "variable"])
def test_base_imports_its_own_code_however_head_is_installed(repository, install):
    start(
        **{
            "bench.py": IMPORTING,
            "src/kernels/__init__.py": f"times = {TIMES}",
            ".gitignore": ".venv",
        }
    )
    write("src/kernels/__init__.py", f"times = {SLOW}")
    venv.create(".venv")
    site, source = next(Path(".venv/lib").glob("*/site-packages")), str(repository / "src")
    if install == "path":
        write(site / "kernels.pth", source)
    elif install == "finder":
        write(site / "finder.py", FINDER.replace("SOURCE", source))
        write(site / "kernels.pth", "import finder")
    elif install == "copy":
        shutil.copytree("src/kernels", site / "kernels")
    env = {"PYTHONPATH": source} if install == "variable" else {}
    assert verdicts(against("--", ".venv/bin/python", "bench.py", env=env)) == REGRESSED


def test_an_installed_extension_of_the_project_is_not_shared(repository):
    start(
        **{
            "bench.py": "try: import kernels.fast\nexcept ImportError as error: exit(error)",
            "kernels/__init__.py": "",
        }
    )
    venv.create(".venv")
    site = next(Path(".venv/lib").glob("*/site-packages")).absolute()
    write(site / "built/fast.py", "")
    finder = FINDER.replace('"kernels"', '"kernels.fast"')
    write(site / "finder.py", finder.replace("SOURCE/kernels/__init__", f"{site}/built/fast"))
    write(site / "kernels.pth", "import finder")
    done = run("measure", "--against", "main", "--", ".venv/bin/python", "bench.py")
    refused(done, "'kernels.fast' in this checkout")


def test_an_absolute_path_into_the_working_tree_is_moved_or_refused(repository):
    start(**{"run.sh": f"cd {repository} && {PYTHON} bench.py"})
    write("times.json", SLOW)
    assert verdicts(against("--", f"cd {repository} && {PYTHON} bench.py")) == REGRESSED
    refused(run("measure", "--against", "main", "--", "sh", "run.sh"), "run.sh names", "relative")


def test_a_shared_build_folder_is_refused(repository):
    start()
    shared = repository.parent / "shared.py"
    done = run(
        "measure", "--against", "main", "--build", f"cp bench.py {shared}", "--", PYTHON, shared
    )
    refused(done, "every checkout shares")


def test_a_new_benchmark_runs_on_base_and_ignored_files_are_carried_on_request():
    commit("Start", {"times.json": TIMES, ".gitignore": "data/"})
    write(
        "bench.py", f"import os\nos.path.exists('data/weights') or exit('no data/weights')\n{BENCH}"
    )
    write("data/weights", "")
    write("times.json", SLOW)
    refused(run("measure", "--against", "main", *COMMAND), "data/weights", "--carry")
    report = against("--carry", "data", *COMMAND)
    assert verdicts(report) == REGRESSED and "borrowed" in {
        note["code"] for note in report["notes"]
    }


def test_carrying_never_writes_through_a_link(repository):
    weights = write(repository.parent / "data/set/weights", "precious")
    Path("data").symlink_to(repository.parent / "data")
    start()
    refused(run("measure", "--against", "main", "--carry", "data/set", *COMMAND), "a link")
    assert weights.read_text() == "precious"


def test_a_build_folder_beside_the_repository_is_each_checkouts_own():
    start(**{"bench.py": BENCH.replace('"times', '"../times')})
    write("times.json", SLOW)
    build = ["--build", "cp bench.py times.json .."]
    assert verdicts(against(*build, "--", PYTHON, "../bench.py")) == REGRESSED


def test_heads_compiled_program_is_never_lent_to_base():
    start()
    shutil.copy(program("true"), "bench")
    refused(run("measure", "--against", "main", "--", "./bench"), "cannot run ./bench", "--build")


def test_any_other_command_is_timed():
    start(**{"work.sh": "exit 0"})
    write("work.sh", "sleep 0.3")
    report = against("--max-rounds", "1", "--", "sh", "work.sh")
    (row,) = report["kernels"]
    assert row["kernel"] == "sh work.sh" and row["head"] >= 0.3e9


def test_a_hidden_harness_is_not_timed():
    start(**{"work.sh": "echo 'BenchmarkAdd-8  100  2.1 ns/op'"})
    refused(run("measure", "--against", "main", "--", "sh", "work.sh"), "--harness go")


def test_a_fixed_result_path_and_the_same_code_on_both_sides():
    start(**{"bench.py": BENCH.replace('os.environ["BENCHCOMPARE_OUT"]', '"out.json"')})
    report = against("--results", "out.json", *COMMAND)
    assert report["notes"][0]["code"] == "same_code" and not Path("out.json").exists()


def test_errors_give_their_remedies(repository, monkeypatch):
    start()
    commit("More")
    refused(run("measure", "--against", "mian", *COMMAND), "no commit or branch mian")
    failed = run("measure", "--against", "main", "--build", "echo no compiler; false", *COMMAND)
    refused(failed, "building", "no compiler", "--build must make")
    git("clone", "-q", "--depth=1", "--no-single-branch", repository.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    refused(run("measure", "--against", "main", *COMMAND), "origin/main?")
    for ref in ("origin/main", "HEAD^1"):
        refused(run("measure", "--against", ref, *COMMAND), "--unshallow", "fetch-depth: 0")
    monkeypatch.chdir("..")
    refused(run("measure", "--against", "main", *COMMAND), "git working tree")


def test_a_linked_worktree_from_inside_a_git_hook(repository, monkeypatch):
    start()
    git("worktree", "add", "--quiet", "../linked")
    monkeypatch.chdir("../linked")
    write("times.json", SLOW)
    before = everything_in(repository)
    hook = {"GIT_DIR": git("rev-parse", "--absolute-git-dir")}
    hook["GIT_INDEX_FILE"] = f"{hook['GIT_DIR']}/index"
    assert verdicts(against("--build", "git add -A", *COMMAND, env=hook)) == REGRESSED
    assert everything_in(repository) == before


CMAKE = """
cmake_minimum_required(VERSION 3.15)
project(bench NONE)
configure_file(${TIMES} ${CMAKE_BINARY_DIR}/times.json COPYONLY)
"""


def test_a_checkout_is_configured_like_the_users_cmake_folder():
    program("make")
    start(**{"CMakeLists.txt": CMAKE, "bench.py": BENCH.replace('"times', '"build/times')})
    write("times.json", SLOW)
    subprocess.run([program("cmake"), "-B", "build", "-DTIMES=times.json"], check=True)
    assert verdicts(against("--build", "cmake --build build", *COMMAND)) == REGRESSED
