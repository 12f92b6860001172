"""What the build benchmarks share."""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

ONTOBUILD = Path(sys.executable).with_name("ontobuild")
Item = TypeVar("Item")


def environment(**settings: str) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ONTOBUILD_")}
    return inherited | {f"ONTOBUILD_{name.upper()}": value for name, value in settings.items()}


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_ms(action: Callable[[Item], object], items: Iterable[Item]) -> float:
    return 1000 * statistics.median(seconds(lambda item=item: action(item)) for item in items)
