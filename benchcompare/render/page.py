"""What the HTML reports share: one file, with nothing to fetch."""

from __future__ import annotations

import base64
import hashlib
from typing import Any

from markupsafe import Markup

from benchcompare.render.templating import asset, fill


def page(template: str, script: str = "", **values: Any) -> str:
    """`script` names the page's one script, which is all that its policy lets run."""
    source = asset(script) if script else ""
    digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
    style = Markup(asset("page.css"))
    return fill(template, style=style, script=Markup(source), script_digest=digest, **values)
