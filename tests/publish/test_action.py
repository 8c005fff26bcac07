"""Runs the composite action's own shell steps, as a runner would, and lints the recipes."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from fake_forge import TOKEN, Forge
from support import EXAMPLE, ROOT, program, source_copy, suite, write

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WORKFLOWS = [
    path for path in sorted((ROOT / "docs" / "recipes").iterdir()) if "gitlab" not in path.name
]
# Install the project alone, and borrow its dependencies, so that no package index is needed.
OFFLINE = {
    "PIP_NO_INDEX": "1",
    "PIP_NO_DEPS": "1",
    "PIP_NO_BUILD_ISOLATION": "0",
    "PIP_IGNORE_INSTALLED": "1",
    "PYTHONPATH": str(Path(yaml.__file__).parents[1]),
}


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    source = source_copy(tmp_path_factory.mktemp("action"))
    return OFFLINE | {
        "RUNNER_TEMP": str(tmp_path_factory.mktemp("runner")),
        "GITHUB_ACTION_PATH": str(source),
    }


@pytest.fixture
def act(runner):
    """Returns the step that failed, if any, the action's outputs and the forge."""

    def act(**given):
        inputs = {name: spec["default"] for name, spec in ACTION["inputs"].items()}
        inputs |= {"token": TOKEN, "against": "main", "python": sys.executable} | {
            k.replace("_", "-"): str(v) for k, v in given.items()
        }
        values = {f"inputs.{name}": value for name, value in inputs.items()}
        variables = {
            "ACTIONS": "true",
            "API_URL": forge.url,
            "SERVER_URL": forge.url,
            "REPOSITORY": "o/r",
            "RUN_ID": "1",
            "EVENT_PATH": write("event.json", {"number": 7}),
            "OUTPUT": write("outputs", ""),
        }
        env = (
            os.environ
            | runner
            | {f"GITHUB_{name}": str(value) for name, value in variables.items()}
        )
        for step in ACTION["runs"]["steps"]:
            assert "${{" not in step["run"]
            own = {name: values[text.strip("${} ")] for name, text in step["env"].items()}
            status = subprocess.run(
                ["bash", "-eo", "pipefail", "-c", step["run"]], env=env | own
            ).returncode
            outputs = dict(line.split("=", 1) for line in Path("outputs").read_text().splitlines())
            values |= {f"steps.compare.outputs.{name}": value for name, value in outputs.items()}
            if status:
                return step["name"], outputs, forge
        return None, outputs, forge

    with Forge() as forge:
        yield act
        forge.shutdown()


def test_it_comments_before_it_fails(act):
    failed, outputs, forge = act(base=EXAMPLE / "base", head=f"{EXAMPLE}/head/*.json")
    assert failed == "Gate" and ACTION["outputs"].keys() <= outputs.keys()
    assert "flash_attention_fwd" in forge.comments[0]["body"]
    assert Path("benchcompare-report/report.html").exists()


def test_arguments_are_split_but_never_run(act):
    args = "--allow regressed --allow-missing '$(touch pwned) *'"
    assert act(base=EXAMPLE / "base", head=EXAMPLE / "head", args=args)[0] is None
    assert not Path("pwned").exists()


def test_it_measures_when_given_commands(act):
    suite("a b.json", {"k": 1}), suite("b.json", {"k": 2})
    failed, outputs, _ = act(
        base_command='cp "a b.json" "$BENCHCOMPARE_OUT"',
        head_command='cp b.json "$BENCHCOMPARE_OUT"',
    )
    assert (failed, outputs["regressed"]) == ("Gate", "1")


def test_it_measures_one_command_against_the_target_branch(act):
    write("bench.sh", 'printf "kernel,ns\\nk,%s\\n" "$(cat time).$$" > "$BENCHCOMPARE_OUT"')
    write("time", "100")
    git = "git -c user.name=t -c user.email=t@example.invalid"
    subprocess.run(f"git init -qb main && git add . && {git} commit -qm m", shell=True, check=True)
    write("time", "200")
    failed, outputs, _ = act(command="sh bench.sh")
    assert (failed, outputs["status"], outputs["regressed"]) == ("Gate", "fail", "1")


def test_a_side_may_be_a_file_for_each_suite(act):
    suite("base/a.json", {"a": 1}, "one"), suite("base/b.json", {"b": 1}, "two")
    suite("a b.json", {"a": 1.01}, "one"), write("b.csv", "kernel,ns\nb,1.01\n")
    assert act(base="base", head="a b.json\nb.csv\n")[0] is None
    assert act(head="b.csv", command="true")[0] == "Compare"


def test_a_matrix_with_no_results_fails_the_gate_by_name(act):
    failed, _, forge = act(combine="legs", args="--expect mi250")
    assert failed == "Gate" and "no result from mi250" in forge.comments[0]["body"]


def test_a_comment_that_cannot_be_posted_does_not_fail_a_passing_gate(act, capfd):
    assert act(head=EXAMPLE / "head", token="wrong")[0] is None
    assert "::warning" in capfd.readouterr().out


def test_bad_input_is_an_error_and_no_comment(act):
    failed, _, forge = act(base="absent.json", head=EXAMPLE / "head")
    assert (failed, forge.comments) == ("Compare", [])


def test_the_recipes_pass_actionlint_and_use_the_actions_inputs():
    # As a local action, its inputs are checked too.
    subprocess.run(["git", "init", "-q"], check=True)
    shutil.copy(ROOT / "action.yml", "action.yml")
    for path in WORKFLOWS:
        write(
            f".github/workflows/{path.name}",
            re.sub(r"OWNER/benchcompare@\w+", "./", path.read_text()),
        )
    write(".github/actionlint.yaml", "self-hosted-runner: { labels: [mi300x, mi250, h100] }")
    done = subprocess.run([program("actionlint")], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
