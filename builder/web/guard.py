"""Keeps other sites' pages from using a visitor's browser against this server."""

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from builder.web.messages import MAX_BODY_BYTES, MAX_UPLOAD_BYTES, Problem, json_response

_TOO_LARGE = (
    f"too large: the limit is {MAX_UPLOAD_BYTES >> 20} MB an upload and {MAX_BODY_BYTES >> 20} MB any other body"
)

_HEADERS = {
    # Trusted Types makes the browser refuse innerHTML and its kin: a label can only ever be text.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def host_name(address: str) -> str:
    """The lower-case name in `name:port` or a URL; empty if it is malformed."""
    try:
        return urlsplit(address if "://" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""


class Guard:
    """`hosts` are the names that the server answers to, or None for any. `public` are those of its proxies."""

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None, public: Collection[str]) -> None:
        self._app, self._hosts, self._public = app, hosts, public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        too_large = False

        async def send_explained(message: Message) -> None:
            nonlocal too_large
            if message.get("status") == 413:  # Starlette's own reply is plain text, and names no limit
                too_large = True
                await json_response(Problem(_TOO_LARGE), 413)(scope, receive, send_with_headers)
            elif not too_large:
                await send_with_headers(message)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                # The console's files are revalidated, so that an upgrade shows at once. Data is never kept.
                headers["Cache-Control"] = "no-cache" if "etag" in headers else "no-store"
            await send(message)

        refusal = self._refusal(Headers(scope=scope), scope["path"])
        await (json_response(Problem(refusal), 403) if refusal else self._app)(scope, receive, send_explained)

    def _refusal(self, headers: Headers, path: str) -> str:
        host, origin = headers.get("host", ""), headers.get("origin")
        if self._hosts is not None and host_name(host) not in self._hosts:
            return f"this server does not answer to the host {host!r}; start it with --allow-host if it should"
        foreign = origin is not None and origin.partition("://")[2] != host and host_name(origin) not in self._public
        # A browser sends no Origin with an image or a link, but it does say where they were.
        embedded = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and path != "/"
        return "requests from other sites' pages are refused" if foreign or embedded else ""
