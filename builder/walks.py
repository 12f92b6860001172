"""Walking a graph a level at a time, so that a level can be one query."""

from collections.abc import Callable, Iterable


def reached(start: Iterable[str], step: Callable[[set[str]], Iterable[str]]) -> set[str]:
    """`start`, and all that lies any number of steps from it. `step` gives the neighbours of a whole level."""
    found, level = set[str](), set(start)
    while level:
        found |= level
        level = set(step(level)) - found
    return found
