"""Who may use the server: checks of Host, Origin and the token, and headers that bind a browser."""

import secrets
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; media-src 'self' blob:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # Another library, or a newer Tunekin, may be served at this address tomorrow.
    "Cache-Control": "private, no-cache",
}
_COOKIE_SECONDS = 30 * 86400


@dataclass(frozen=True)
class Access:
    hosts: frozenset[str] = _LOOPBACK
    """The names that a request may call the server by, beside the address that it arrives at."""
    token: str | None = None

    @classmethod
    def at(cls, address: str, names: Iterable[str] = ()) -> "Access":
        """For a server on this IP address. Whatever reaches past this machine needs a token."""
        hosts = {name.lower() for name in names} - _LOOPBACK
        if ip_address(address).is_loopback and not hosts:
            return cls()
        machine = socket.gethostname().lower()
        hosts |= {machine, f"{machine.partition('.')[0]}.local"}
        return cls(_LOOPBACK | hosts, secrets.token_urlsafe(24))


class Guard:
    """Middleware. Nothing behind it sees a request that it refuses."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope)
        answer = self._foreign(request) or self._without_token(request) or self.app
        return await answer(scope, receive, send_with_headers)

    def _foreign(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        # A site that points its own name at this machine passes every other check.
        if _name(host) not in self.access.hosts | {(request.scope["server"] or ("localhost",))[0]}:
            return _refusal(403, "Tunekin does not go by that name; see `--allow-host`.")
        origin = request.headers.get("origin")
        other_origin = origin is not None and origin not in (f"http://{host}", f"https://{host}")
        # Audio and image tags send no Origin. A link from elsewhere may still open the page.
        other_site = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if other_origin or (other_site and request.scope["path"] != "/"):
            return _refusal(403, "Other sites may not use Tunekin; open its own page.")
        return None

    def _without_token(self, request: Request) -> Response | None:
        token = self.access.token
        if token is None:
            return None

        def right(offered: str) -> bool:
            return secrets.compare_digest(offered.encode(errors="replace"), token.encode())

        # Cookies ignore ports, and two servers on one machine must not overwrite each other's.
        cookie = f"tunekin-{(request.scope['server'] or ('', 0))[1]}"
        if right(request.query_params.get("token", "")):
            welcome = RedirectResponse("/", 303)
            welcome.set_cookie(cookie, token, _COOKIE_SECONDS, httponly=True, samesite="lax")
            return welcome
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if right(bearer) or right(request.cookies.get(cookie, "")):
            return None
        refusal = _refusal(401, "A token is needed; open the link that `tunekin serve` printed.")
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal


def _name(host: str) -> str | None:
    """A Host header without its port."""
    try:
        parts = urlsplit(f"//{host}")
    except ValueError:
        return None
    return parts.hostname if parts.netloc == host and "@" not in host else None


def _refusal(status: int, sentence: str) -> Response:
    return JSONResponse({"detail": sentence}, status)
