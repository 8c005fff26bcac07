"""The comments of one pull request, on GitHub, Gitea or GitLab."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import Struct, field

from benchcompare.core.errors import ForgeError
from benchcompare.publish.forges.api import Api


class _User(Struct):
    login: str = ""
    username: str = ""  # GitLab

    @property
    def name(self) -> str:
        return self.login or self.username


class Posted(Struct):
    id: int
    body: str = ""
    user: _User | None = None
    gitlab_user: _User | None = field(default=None, name="author")

    @property
    def author(self) -> str:
        return (self.user or self.gitlab_user or _User()).name


@dataclass(frozen=True)
class Thread:
    api: Api
    name: str  # for messages
    listing: str  # the path that lists and creates comments
    item: str  # the path above a comment's id
    edit_method: str
    ci_logins: tuple[str, ...]  # whom the forge's own CI token posts as

    def own_logins(self) -> list[str]:
        try:
            return [self.api.call("GET", "/user", _User).name]
        except ForgeError as error:
            if error.status not in (401, 403, 404):
                raise
            return list(self.ci_logins)

    def comments(self) -> Iterator[Posted]:
        return self.api.pages(f"{self.listing}?per_page=100", Posted)

    def create(self, body: str) -> Posted:
        return self.api.call("POST", self.listing, Posted, {"body": body})

    def update(self, comment: Posted, body: str) -> None:
        self.api.call(self.edit_method, f"{self.item}/{comment.id}", object, {"body": body})

    def delete(self, comment: Posted) -> None:
        self.api.call("DELETE", f"{self.item}/{comment.id}", object)
