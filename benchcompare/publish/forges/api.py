"""Requests to one forge's REST API. The token goes to that host and nowhere else."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from typing import TypeVar
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

import msgspec
import urllib3

from benchcompare import __version__
from benchcompare.core import progress
from benchcompare.core.errors import ForgeError, LostResponseError, SettingsError
from benchcompare.core.phrases import clipped

T = TypeVar("T")

_TIMEOUT = urllib3.Timeout(connect=10, read=30)
_RATE_LIMITED_ATTEMPTS = 4
_LONGEST_WAIT_SECONDS = 300
_MAX_PAGES = 200
# A POST is left out: only its caller can tell whether repeating it makes a duplicate.
_RETRY = urllib3.Retry(
    total=3,
    redirect=False,
    backoff_factor=0.5,
    allowed_methods=("GET", "PATCH", "PUT", "DELETE"),
    status_forcelist=(500, 502, 503, 504),
    respect_retry_after_header=False,
    raise_on_status=False,
)


class Api:
    def __init__(
        self, root: str, token: str, permission: str, header: str = "Authorization"
    ) -> None:
        """`permission` says what the token needs, for when it is refused."""
        if not re.fullmatch(r"https?://[^/@?#\s]+(/[^?#\s]*)?", root):
            raise SettingsError("--api-url: give an http or https address, without credentials")
        if not re.fullmatch(r"[!-~]+", token):
            raise SettingsError("the token holds a space or a character that is not ASCII")
        self._root, self._token, self._permission = root.rstrip("/"), token, permission
        self._headers = {
            header: f"Bearer {token}" if header == "Authorization" else token,
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": f"benchcompare/{__version__}",
        }
        scheme, host = urlsplit(root)[:2]
        # Through a proxy, plain http would show it the token; https is tunnelled.
        proxy = scheme == "https" and not proxy_bypass(host) and getproxies().get("https")
        self._pool = _through(proxy) if proxy else urllib3.PoolManager()

    def call(self, method: str, path: str, shape: type[T], body: object = None) -> T:
        response = self._request(method, self._root + path, body)
        return self._decoded(response, shape, lost=method == "POST")

    def pages(self, path: str, shape: type[T]) -> Iterator[T]:
        """Only a `Link` header leads on: Gitea answers every page number with everything."""
        url, seen = self._root + path, set[str]()
        while url not in seen:
            if len(seen) == _MAX_PAGES:
                raise ForgeError(f"the list at {path} has more than {_MAX_PAGES} pages")
            seen.add(url)
            response = self._request("GET", url, None)
            yield from self._decoded(response, list[shape], lost=False)  # type: ignore[valid-type]
            if link := re.search(r'<([^>]+)>;\s*rel="?next', response.headers.get("Link", "")):
                url = self._on_this_host(urljoin(url, link[1]))
            elif (page := response.headers.get("X-Next-Page", "")).isdecimal():
                url = f"{self._root}{path}&page={page}"

    def _request(self, method: str, url: str, body: object) -> urllib3.BaseHTTPResponse:
        data = None if body is None else msgspec.json.encode(body)
        where = f"{method} {urlsplit(url)._replace(query='').geturl()}"
        for attempt in range(_RATE_LIMITED_ATTEMPTS):
            try:
                response = self._pool.request(
                    method,
                    url,
                    data,
                    headers=self._headers,
                    timeout=_TIMEOUT,
                    retries=_RETRY,
                    redirect=False,
                )
            except urllib3.exceptions.HTTPError as error:
                cause = getattr(error, "reason", None) or error
                raise LostResponseError(
                    self._without_token(f"{where}: no answer ({cause})")
                ) from None
            location = response.get_redirect_location()
            if location and (method == "GET" or response.status in (307, 308)):
                url = self._on_this_host(urljoin(url, location))  # a renamed repository
            elif (wait := _rate_limit_wait(response, attempt)) is None:
                break
            elif wait > _LONGEST_WAIT_SECONDS or attempt == _RATE_LIMITED_ATTEMPTS - 1:
                raise ForgeError(f"{where}: rate limited; try again in {wait:.0f} s")
            else:
                progress.report(f"rate limited; waiting {wait:.0f} s", lasting=True)
                time.sleep(wait)
        if response.status >= 300:
            raise self._refusal(where, response)
        return response

    def _refusal(self, where: str, response: urllib3.BaseHTTPResponse) -> ForgeError:
        status = response.status
        said = clipped(
            self._without_token(" ".join(response.data.decode(errors="replace").split())), 300
        )
        advice = {
            401: "The token is wrong or has expired.",
            403: f"The token needs {self._permission}.",
            404: f"Check the repository and the number; the token needs {self._permission}.",
        }.get(status, "")
        kind = LostResponseError if status >= 500 else ForgeError
        return kind(self._without_token(f"{where}: HTTP {status} {said}. {advice}".strip()), status)

    def _decoded(self, response: urllib3.BaseHTTPResponse, shape: type[T], lost: bool) -> T:
        try:
            return msgspec.json.decode(response.data or b"null", type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            message = (
                f"{self._root} gave an unexpected answer ({error}); check --api-url and --forge"
            )
            raise (LostResponseError if lost else ForgeError)(
                self._without_token(message)
            ) from None

    def _on_this_host(self, url: str) -> str:
        if urlsplit(url.lower())[:2] != urlsplit(self._root.lower())[:2]:
            host = self._without_token(urlsplit(url).netloc)
            raise ForgeError(
                f"the server points to {host}, where the token is not sent; check --api-url"
            )
        return url

    def _without_token(self, text: str) -> str:
        return text.replace(self._token, "***")


def _through(proxy: str) -> urllib3.ProxyManager:
    """As curl reads `https_proxy`: the scheme is optional, and it may hold a name and password."""
    try:
        url = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        headers = urllib3.make_headers(proxy_basic_auth=url.auth and unquote(url.auth))
        return urllib3.ProxyManager(url._replace(auth=None).url, proxy_headers=headers)
    except (urllib3.exceptions.HTTPError, ValueError):
        # The message would repeat the password.
        raise SettingsError("https_proxy: give an address such as http://HOST:PORT") from None


def _rate_limit_wait(response: urllib3.BaseHTTPResponse, attempt: int) -> float | None:
    """Seconds, or None if this is no rate limit. GitHub uses 403 for these and for refusals."""
    if response.status not in (403, 429):
        return None
    headers = response.headers
    if after := headers.get("Retry-After"):
        try:
            return _RETRY.parse_retry_after(after)
        except urllib3.exceptions.InvalidHeader:
            pass
    for prefix in ("X-RateLimit", "RateLimit"):
        reset = headers.get(f"{prefix}-Reset", "")
        if headers.get(f"{prefix}-Remaining") == "0" and reset.isdecimal():
            return max(float(reset) - time.time(), 0) + 1
    if response.status == 429 or b"rate limit" in response.data.lower():
        return 60.0 * 2.0**attempt
    return None
