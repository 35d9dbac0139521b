"""Keeping other sites away from the API and the pictures."""

import re
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOST = re.compile(r"(?:\[([\da-f:.]+)\]|([^:\[\]]+))(?::\d*)?")
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_DOCS_POLICY = "default-src 'self' 'unsafe-inline' data:; frame-ancestors 'none'"
_HEADERS = {
    "Cache-Control": "private, no-cache",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Answers only to known host names, since another site can point its own name here.

    An IP address cannot be pointed elsewhere, so any will do.
    """

    def __init__(self, app: ASGIApp, hosts: Iterable[str]) -> None:
        self._app, self._hosts = app, {"localhost", *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = _DOCS_POLICY if scope["path"] == "/docs" else _POLICY
                MutableHeaders(scope=message).update(_HEADERS | {"Content-Security-Policy": policy})
            await send(message)

        app = self._app
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
            if not self._known(headers.get("host", "")):
                app = JSONResponse({"detail": "Unknown host name. See --allow-host."}, 400)
            elif foreign and scope["path"].startswith("/api/"):
                app = JSONResponse({"detail": "Other sites' pages may not use this API."}, 403)
        await app(scope, receive, guarded)

    def _known(self, header: str) -> bool:
        if not (found := _HOST.fullmatch(header.lower())):
            return False
        with suppress(ValueError):
            ip_address(found[1] or found[2])
            return True
        return found[2] in self._hosts
