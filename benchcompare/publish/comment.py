"""The one comment that a job keeps on a pull request."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import quote

from benchcompare.core.errors import ForgeError, LostResponseError, SettingsError
from benchcompare.render import render
from benchcompare.reports.comparison import Result

if TYPE_CHECKING:
    from benchcompare.publish.forges.thread import Posted, Thread

_POST_ATTEMPTS = 3
_URL_LENGTH = 2000


def _is_notable(result: Result) -> bool:
    """Is there more to say than that everything was measured, and nothing changed?"""
    answers = {*result.summary.verdicts, *result.summary.payoffs}
    quiet = {"unchanged", "added", "paid_off", "not_recommended"}
    stale = any(note.code in ("identical_sides", "copied_values") for note in result.notes)
    return result.gate.status != "pass" or stale or not answers <= quiet


@dataclass(frozen=True)
class Comment:
    marker: str
    body: str
    notable: bool

    @classmethod
    def of(cls, result: Result, name: str, report_url: str | None) -> Comment:
        if not 0 < len(name) <= 100:
            raise SettingsError("--id: give 1 to 100 characters")
        encoded = quote(name, safe="", errors="replace").replace("--", "-%2D")
        marker, link = f"<!-- benchcompare:{encoded} -->", ""
        if report_url:
            url = quote(report_url, safe=":/?#@!$&*+,;=%~", errors="replace")
            if not re.match("https?://.", url) or len(url) > _URL_LENGTH:
                raise SettingsError("--report-url: give an http or https address")
            link = f"\n[Full report]({url})\n"
        return cls(marker, f"{marker}\n{render(result, 'markdown')}{link}", _is_notable(result))

    def post(self, thread: Thread, author: str | None, only_if_notable: bool) -> str:
        """Says what was done. A comment that exists is always updated, or it would go stale."""
        authors = [author] if author else thread.own_logins()
        for attempt in range(1, _POST_ATTEMPTS + 1):
            if own := self._find(thread, authors):
                if own.body.strip() != self.body.strip():
                    thread.update(own, self.body)
                return f"The comment on {thread.name} is up to date."
            if only_if_notable and not self.notable:
                return "There is nothing to say, so nothing was posted."
            try:
                posted = thread.create(self.body)
            except LostResponseError:
                if attempt == _POST_ATTEMPTS:
                    raise
                time.sleep(attempt)  # it may have arrived, so look again before repeating it
                continue
            if posted.author.lower() not in map(str.lower, authors):
                return self._settle_authorship(thread, posted)
            break
        return f"Posted the comment on {thread.name}."

    def _find(self, thread: Thread, authors: list[str]) -> Posted | None:
        """Anyone can paste the marker, so the author must match too."""
        logins = {login.lower() for login in authors}
        ours = (c for c in thread.comments() if c.author.lower() in logins)
        return next((comment for comment in ours if comment.body.startswith(self.marker)), None)

    def _settle_authorship(self, thread: Thread, posted: Posted) -> str:
        """The token could not say who it is, but the new comment does. Keep only one."""
        earlier = self._find(thread, [posted.author])
        if not earlier or earlier.id == posted.id:
            return f"Posted the comment on {thread.name}."
        thread.update(earlier, self.body)
        try:
            thread.delete(posted)
        except ForgeError as error:
            raise ForgeError(
                f"{error} Pass --author {posted.author} to avoid duplicates."
            ) from None
        return f"Updated the comment on {thread.name}. --author {posted.author} saves a step."
