"""Makes a benchmark's Python import its own checkout, whatever an editable install says.

A copy of this file is that Python's `sitecustomize`, so it imports nothing of ours and keeps to
what old versions have.
"""

# Importing pathlib or typing would slow every start.
# ruff: noqa: PTH110, PTH118, PTH120
from __future__ import annotations

import os
import re
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SOURCE_FOLDERS = ("src", "python", "")
_PLUGIN = "benchcompare_plugin"  # It is beside the logs, which may be in the working tree.


class OwnCheckout:
    """An import finder that corrects the answers of the others."""

    def __init__(self, checkout: str, working_tree: str, cache: str) -> None:
        self._checkout = checkout
        self._elsewhere = re.compile(
            rf"({re.escape(cache)}/[0-9a-f]+/[^/]+|{re.escape(working_tree)})(?=/|$)"
        )

    def moved(self, path: str) -> str:
        """The checkout's own version of a path in the working tree or in another checkout."""
        real = os.path.realpath(path)
        match = self._elsewhere.match(real)
        is_tool = re.search(r"/(site-packages|lib/python\d[^/]*)(/|$)", real)
        if not match or match[0] == self._checkout or is_tool:
            return path
        return self._checkout + real[match.end() :]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        others = (one for one in later if hasattr(one, "find_spec"))
        spec = next(filter(None, (one.find_spec(name, path, target) for one in others)), None)
        if spec is None or not spec.origin or not spec.has_location or name == _PLUGIN:
            return spec
        own = self.moved(spec.origin)
        if own != spec.origin:
            return self._counterpart(name, own)
        if "-packages/" not in own or own.startswith(self._checkout):
            return spec
        # One installed copy of the project, or of its compiled part, would serve both sides.
        package: Any = sys.modules.get(name.partition(".")[0]) if path else None
        if str(getattr(package, "__file__", "")).startswith(self._checkout):
            folder = os.path.join(os.path.dirname(package.__file__), *name.split(".")[1:-1])
            return self._found_in(name, folder)
        folders = [os.path.join(self._checkout, folder) for folder in _SOURCE_FOLDERS]
        source = None if path else PathFinder.find_spec(name, folders)
        return source if source and source.origin else spec

    def _counterpart(self, name: str, path: str) -> ModuleSpec | None:
        if os.path.exists(path):
            return spec_from_file_location(name, path)
        # A package here may be a module there.
        return self._found_in(name, os.path.dirname(re.sub(r"/__init__\.[^/]+$", "", path)))

    def _found_in(self, name: str, folder: str) -> ModuleSpec:
        found = PathFinder.find_spec(name, [folder])
        if found is None:
            message = f"No module named {name!r} in this checkout; --build must make it there"
            raise ModuleNotFoundError(message, name=name)
        return found


def _install() -> None:
    here = os.path.dirname(__file__)
    finder = OwnCheckout(*os.environ["BENCHCOMPARE_FOLDERS"].split("\n"))
    # The first entries are PYTHONPATH's, which were moved already.
    given = os.environ["PYTHONPATH"].split(os.pathsep)
    sys.path[:] = [e if e in given else finder.moved(e) for e in sys.path if e != here]
    sys.meta_path.insert(0, finder)
    hidden = PathFinder.find_spec("sitecustomize")  # This file took the place of the system's.
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))


if __name__ == "sitecustomize":
    _install()
