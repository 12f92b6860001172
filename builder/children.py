"""Python processes of our own.

They are started afresh, never forked, so threads and Celery's daemonic workers may start them. `multiprocessing` would
import the user's main module again, and its pools cannot end one task and fail as a whole when a process dies.
"""

import atexit
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

Child = subprocess.Popen[bytes]


def start(*arguments: str, env: Mapping[str, str] | None = None, **options: Any) -> Child:
    """It imports what this process can. Send it secrets on its standard input, a pipe: anyone can read `arguments`."""
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path)), **(env or {})}
    return subprocess.Popen([sys.executable, "-P", *arguments], stdin=subprocess.PIPE, env=env, **options)


def end(child: Child) -> None:
    with suppress(BrokenPipeError), child:
        child.kill()


class Pool:
    """Children that answer requests one at a time, and are kept between them."""

    def __init__(self, start: Callable[[], Child]) -> None:
        self._start = start
        self.idle: list[Child] = []
        """Append a child to hand it back."""
        atexit.register(self.close)
        if sys.platform != "win32":
            # Two processes that shared a child would read each other's replies.
            os.register_at_fork(after_in_child=self.idle.clear)

    def take(self) -> Child:
        """One for the caller alone."""
        with suppress(IndexError):
            while (child := self.idle.pop()).poll() is not None:
                end(child)
            return child
        return self._start()

    def close(self) -> None:
        while self.idle:
            end(self.idle.pop())
