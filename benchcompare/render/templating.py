"""The Jinja environment for `templates/`."""

from __future__ import annotations

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from benchcompare import __version__
from benchcompare.core import phrases
from benchcompare.render import escaping


def fill(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def asset(name: str) -> str:
    environment = _environment()
    assert environment.loader
    return environment.loader.get_source(environment, name)[0]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("benchcompare.templates", ""),
        autoescape=select_autoescape(["html.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        block=escaping.block,
        cell=escaping.cell,
        gist=escaping.gist,
        summary=escaping.summary,
        code=escaping.code,
        prose=escaping.prose,
        printable=escaping.printable,
        change=phrases.change,
        clipped=phrases.clipped,
        counted=phrases.counted,
        percent=phrases.percent,
    )
    environment.globals["version"] = __version__
    return environment
