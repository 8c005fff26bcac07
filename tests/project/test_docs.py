"""The manual's examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import EXAMPLE, ROOT, run, write

from benchcompare import compare

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page):
    Path("fixtures").symlink_to(ROOT / "fixtures")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for line in "".join(blocks(page, "sh")).splitlines():
        done = subprocess.run(line, shell=True, env=env, capture_output=True, text=True)
        assert done.returncode == line.endswith("# exit 1"), f"{line}\n{done.stdout}{done.stderr}"
    for code in blocks(page, "python"):
        exec(code, {})
    for text in blocks(page, "toml"):
        assert compare(EXAMPLE / "head", config=write("example.toml", text)).threshold != 0.05
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_the_readme_shows_real_output():
    (shown,) = (block for block in blocks(ROOT / "README.md", "text") if block.startswith("FAIL"))
    assert run(EXAMPLE / "base", EXAMPLE / "head").stdout.startswith(shown)
