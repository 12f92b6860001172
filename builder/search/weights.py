"""How much each signal counts. `benchmarks/search_weights.py` fits them; one set serves every collection.

A chunk's score is the sum of its signals times these weights, read as a log-odds. No channel's scores are rescaled to
a common range, so a channel that singles one chunk out outweighs one that cannot tell its best few apart.
"""

START = {
    "vector": 1.0,
    "bm25": 0.56,
    "coverage": 1.9,
    "about": 1.0,
    "named": 0.9,
}
"""For the chunks at which the walk starts. `seeds.py` defines the signals."""

STEP = {
    "vector": 0.5,
    "gain": 1.5,
    "leads_to": 2.0,
    "shared": 3.0,
    "topic": 3.0,
    "about_both": 3.0,
}
"""For a step from one chunk to the next. `walk.py` defines the signals that are not those of START."""

STOP = {"always": 7.4, "uncovered": -2.1, "second": 1.7}
"""For ending the walk instead."""
