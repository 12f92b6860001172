"""How this process uses the machine: its cores, and the garbage collector."""

import gc
import os


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_garbage_rarely() -> None:
    """For processes that are ours. A batch makes millions of acyclic objects, which the default would keep scanning."""
    gc.set_threshold(200_000, 20, 100)
