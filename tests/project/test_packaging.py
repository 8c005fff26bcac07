import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support import EXAMPLE, ROOT, run, source_copy

PIP = [sys.executable, "-m", "pip", "-q"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def wheel(source):
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", "dist", source], check=True)
    (built,) = Path("dist").glob("*.whl")
    shipped = {name for name in zipfile.ZipFile(built).namelist() if name.endswith(".py")}
    modules = {str(path.relative_to(ROOT)) for path in (ROOT / "benchcompare").rglob("*.py")}
    assert modules <= shipped
    return built


def git_url(source):
    commit = "git init -q && git add . && git -c user.name=t -c user.email=t@example.invalid commit -qm m"
    subprocess.run(commit, shell=True, cwd=source, check=True)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_writes_every_report(package, tmp_path):
    subprocess.run(
        [*PIP, "install", *OFFLINE, "--target", "site", package(source_copy(tmp_path / "source"))],
        check=True,
    )
    env = {"PYTHONPATH": str(tmp_path / "site")}
    where = "import benchcompare.templates as t; print(t.__file__)"
    assert subprocess.check_output([sys.executable, "-c", where], env=env, text=True).startswith(
        env["PYTHONPATH"]
    )
    reports = [f"report.{ending}" for ending in ("md", "html", "json", "csv", "xml")]
    assert (
        run(
            EXAMPLE / "base", EXAMPLE / "head", *(f"-o{name}" for name in reports), env=env
        ).returncode
        == 1
    )
    assert (
        run(
            "trends", ROOT / "fixtures" / "store-v1", "-otrends.html", "-otrends.md", env=env
        ).returncode
        == 0
    )
    assert all(
        "flash_attention_fwd" in Path(name).read_text()
        for name in [*reports, "trends.html", "trends.md"]
    )
