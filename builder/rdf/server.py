"""A SPARQL server, through the standard query, update and Graph Store protocols."""

from typing import Any

import httpx2
from pyoxigraph import NamedNode

from builder.errors import InputError, UnavailableError
from builder.settings import Settings
from builder.store.mirror import address

ANSWER_SECONDS = 2.0
"""For a query that reads one triple. A server that is slower than this is taken to be down."""
WORK_SECONDS = 60.0

_STORE_PATHS = ("data", "store")  # Fuseki's name for the Graph Store, and Oxigraph's


class MirrorError(UnavailableError):
    def __init__(self, message: str, *, silent: bool = False) -> None:
        super().__init__(message)
        self.silent = silent


class Server:
    def __init__(self, settings: Settings) -> None:
        try:
            url = httpx2.URL(settings.mirror_url)
        except httpx2.InvalidURL:
            url = httpx2.URL()
        if url.scheme not in ("http", "https") or not url.host or "@" in url.path + url.query.decode() + url.fragment:
            raise InputError("ONTOBUILD_MIRROR_URL is not a URL such as http://user:password@host:3030/dataset")
        scheme = httpx2.DigestAuth if settings.mirror_auth == "digest" else httpx2.BasicAuth
        self._url = address(settings)
        # Loading the certificates takes longer than a small delta does.
        self._client = httpx2.Client(
            auth=scheme(url.username, url.password) if url.username else None, verify=url.scheme == "https"
        )
        self._stores = list(_STORE_PATHS)

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def select(self, query: str, *, quick: bool = False) -> list[dict[str, str]]:
        headers = {"Accept": "application/sparql-results+json"}
        reply = self._send(
            "POST", "query", ANSWER_SECONDS if quick else WORK_SECONDS, data={"query": query}, headers=headers
        )
        try:
            rows = self._accepted(reply).json()["results"]["bindings"]
            return [{name: cell["value"] for name, cell in row.items()} for row in rows]
        except (ValueError, KeyError, TypeError):
            raise MirrorError(f"{self._url}/query did not answer with SPARQL results") from None

    def update(self, operations: list[str]) -> None:
        """One request, so one transaction."""
        headers = {"Content-Type": "application/sparql-update"}
        self._accepted(self._send("POST", "update", WORK_SECONDS, content=" ;\n".join(operations), headers=headers))

    def store(self, graph: NamedNode, ntriples: bytes, *, replacing: bool) -> None:
        """The graph is always named: without it, a PUT would clear Fuseki's whole dataset."""
        request = {"params": {"graph": graph.value}, "headers": {"Content-Type": "application/n-triples"}}
        while True:
            reply = self._send(
                "PUT" if replacing else "POST", self._stores[0], WORK_SECONDS, content=ntriples, **request
            )
            if reply.status_code != httpx2.codes.NOT_FOUND or len(self._stores) == 1:
                self._accepted(reply)
                return
            del self._stores[0]

    def _send(self, method: str, path: str, seconds: float, **request: Any) -> httpx2.Response:
        timeout = httpx2.Timeout(seconds, connect=ANSWER_SECONDS)
        try:
            return self._client.request(method, f"{self._url}/{path}", timeout=timeout, **request)
        except httpx2.TimeoutException:
            raise MirrorError(f"{self._url} does not answer", silent=True) from None
        except httpx2.HTTPError as error:
            raise MirrorError(f"{self._url} cannot be reached: {error}") from None

    def _accepted(self, reply: httpx2.Response) -> httpx2.Response:
        if reply.status_code in (200, 201, 204):
            return reply
        detail = " ".join(reply.text[:200].split())
        if reply.status_code in (401, 403):
            wanted = reply.headers.get("WWW-Authenticate", "").partition(" ")[0].lower()
            detail = "check the user and password in ONTOBUILD_MIRROR_URL"
            detail += f", and that ONTOBUILD_MIRROR_AUTH is {wanted}" if wanted in ("basic", "digest") else ""
        raise MirrorError(f"{reply.request.url.copy_with(query=None)} answered {reply.status_code}: {detail}")
