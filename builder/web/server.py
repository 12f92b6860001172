"""Runs the application, the upkeep of search indexes and, when there are no workers, the sweep."""

import ipaddress
import logging
import socket
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

import uvicorn

from builder import Builder
from builder.api.tokens import Tokens
from builder.errors import InputError
from builder.pipeline.work import SWEEP_SECONDS
from builder.web.app import create_app

log = logging.getLogger(__name__)


class Server:
    """Listens from the moment it is made, so that `url` can be announced before `run`."""

    def __init__(self, builder: Builder, host: str, port: int, allowed_hosts: Collection[str] = ()) -> None:
        self._builder, self._socket = builder, _listen(host, port)
        bound, port = self._socket.getsockname()[:2]
        address = ipaddress.ip_address(bound)  # what was bound decides, whatever the name looked like
        app = create_app(builder, loopback=bound if address.is_loopback else None, allowed_hosts=allowed_hosts)
        self.lacks_tokens = not app.state.private and not Tokens(builder).any_issued()
        shown = "localhost" if address.is_unspecified else f"[{bound}]" if address.version == 6 else bound
        self.url = f"http://{shown}:{port}"
        config = uvicorn.Config(app, log_level="warning", server_header=False, ws="none", timeout_graceful_shutdown=10)
        self._uvicorn = uvicorn.Server(config)
        app.state.closing = lambda: self._uvicorn.should_exit

    def run(self) -> None:
        """Serves until interrupted or stopped."""
        stopped = threading.Event()
        sweeper = threading.Thread(target=self._sweep, args=(stopped,))
        sweeper.start()
        # It can wait minutes for an index, which must hold up neither the sweep nor the server's end.
        threading.Thread(target=self._refresh_indexes, args=(stopped,), daemon=True).start()
        try:
            with suppress(KeyboardInterrupt):
                self._uvicorn.run([self._socket])
        finally:
            stopped.set()
            sweeper.join()

    def stop(self) -> None:
        self._uvicorn.should_exit = True

    def _sweep(self, stopped: threading.Event) -> None:
        while not self._builder.settings.broker_url and not stopped.is_set():
            with _logged("the sweep"):
                self._builder.sweep(wait=False)
            stopped.wait(SWEEP_SECONDS)

    def _refresh_indexes(self, stopped: threading.Event) -> None:
        """Of the collections that have been searched here, so that no search pays for a large build."""
        while not stopped.wait(SWEEP_SECONDS):
            with _logged("listing the collections"):
                for collection in self._builder.collections():
                    with _logged(f"refreshing the search index of {collection.name}"):
                        collection.refresh_search()


@contextmanager
def _logged(work: str) -> Iterator[None]:
    try:
        yield
    except Exception:
        log.exception("%s failed, and will be tried again", work)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port}: {error.strerror}; choose another --host or --port"
        ) from error
    # asyncio sets this only on sockets that it made. Without it every response waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
