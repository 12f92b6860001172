"""The garbage collector's setting. It stands alone so that `ontobuild --help` can import it at no cost."""

import gc


def collect_garbage_rarely() -> None:
    """For processes that are ours. A batch makes millions of acyclic objects, which the default would keep scanning."""
    gc.set_threshold(200_000, 20, 100)
