"""Run `--build` in a checkout, and say what besides the code decides its products."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchcompare.core import progress
from benchcompare.measuring.isolation import Isolation
from benchcompare.measuring.process import Runner, shell

_COMPILERS = ("cc", "c++", "clang++", "nvcc", "hipcc", "go", "rustc")
_TOOLCHAIN_VARIABLE = re.compile(
    r"CC|CXX|.*FLAGS|(C|PYTHON|.*(LIBRARY|INCLUDE|CONFIG)_)?PATH"
    r"|(CMAKE|CUDA|HIP|ROCM|TORCH)_(?!VISIBLE).*|GO(ARCH|AMD64|EXPERIMENT|TOOLCHAIN)"
)
_CMAKE_BUILD = re.compile(r"""\bcmake\s+--build\s+["']?([^\s"';&|]+)""")
_CMAKE_ENTRY = re.compile(r"^([\w.+-]+):([A-Z]+)=(.*)$", re.MULTILINE)


def build_inputs(line: str | None) -> object:
    """If this differs, an earlier build of the same code cannot be compared with a new one."""
    if not line:
        return None
    named = set(re.findall(r"\$\{?(\w+)", line))
    variables = {
        k: v for k, v in os.environ.items() if k in named or _TOOLCHAIN_VARIABLE.fullmatch(k)
    }
    compilers = [Path(path).stat().st_mtime_ns for path in map(shutil.which, _COMPILERS) if path]
    return line, sorted(variables.items()), compilers, _cmake_configuration(line, moved=str)


def build(line: str | None, isolation: Isolation, runner: Runner, title: str) -> tuple[int, int]:
    """Returns when it started and ended, in ns by the file system's clock."""
    if not line:
        return 0, 0
    title, log = f"{title}: building", isolation.checkout.parent / "build.log"
    progress.report(title, lasting=True)
    log.touch()
    start = log.stat().st_ctime_ns
    for step in (_cmake_configuration(line, isolation.text), shell(isolation.text(line))):
        if step and (finished := replace(runner, timeout=None).run(step, log, title)).status:
            raise finished.error()
    log.touch()
    return start, log.stat().st_ctime_ns


def _cmake_configuration(line: str, moved: Callable[[str], str]) -> list[str]:
    """A lone `cmake --build DIR` needs a command that configures DIR as the user's own is.

    `moved` turns a path in the working tree into the checkout's.
    """
    folders = _CMAKE_BUILD.findall(line)
    if not folders or len(folders) < len(re.findall(r"\bcmake\s", line)):
        return []
    if not (cache := Path(folders[0], "CMakeCache.txt")).is_file():
        return []
    entries = _CMAKE_ENTRY.findall(cache.read_text(errors="surrogateescape"))
    values = {name: value for name, _, value in entries}
    return [
        *("cmake", "-S", moved(values.get("CMAKE_HOME_DIRECTORY", "."))),
        *("-B", moved(folders[0]), "-G", values.get("CMAKE_GENERATOR", "")),
        *(
            f"-D{name}:{kind}={moved(value)}"
            for name, kind, value in entries
            if kind not in ("INTERNAL", "STATIC")
        ),
    ]
