"""`cmake --build DIR` needs a configured folder, which a new checkout does not have."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

_BUILD = re.compile(r"""\bcmake\s+--build\s+["']?([^\s"';&|]+)""")
_ENTRY = re.compile(r"^([\w.+-]+):([A-Z]+)=(.*)$", re.MULTILINE)


def configuration(build: str, moved: Callable[[str], str] = str) -> list[str]:
    """The command that configures a checkout as the user's own folder is, if `build` needs one.

    `moved` turns a path in the working tree into the checkout's.
    """
    folders = _BUILD.findall(build)
    if not folders or len(folders) < len(re.findall(r"\bcmake\s", build)):
        return []
    if not (cache := Path(folders[0], "CMakeCache.txt")).is_file():
        return []
    entries = _ENTRY.findall(cache.read_text(errors="surrogateescape"))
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
