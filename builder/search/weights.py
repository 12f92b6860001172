"""How much each signal counts. `benchmarks/search_weights.py` fits them; one set serves every collection.

A chunk's score is the sum of its signals times these weights, read as a log-odds. No channel's scores are rescaled to
a common range, so a channel that singles one chunk out outweighs one that cannot tell its best few apart.
"""

START = {
    "vector": 3.97,
    "vector_diluted": -3.84,
    "bm25": 2.51,
    "bm25_share": 1.42,
    "coverage": 1.6,
    "identifier": 6.0,
    "complete": 2.72,
    "complete_long": 3.23,
    "length": -0.62,
    "about": 1.81,
    "about_long": 0.66,
    "about_spread": -0.78,
    "named": 2.04,
}
"""For the chunks at which the walk starts. `seeds.py` defines the signals."""

STEP = {
    "vector": 1.15,
    "vector_diluted": -0.67,
    "bm25_share": -2.28,
    "coverage": 2.76,
    "length": -0.49,
    "about": 0.42,
    "about_long": 2.69,
    "about_spread": -0.61,
    "leads_to_near": 1.67,
    "new": 2.15,
    "leads_to": -1.63,
    "leads_to_rare": 2.04,
    "leads_to_object": 1.55,
    "shared": 3.97,
    "shared_class": 1.5,
    "topic": 0.86,
    "topic_rare": 2.38,
    "same_topic": 1.72,
}
"""For a step from one chunk to the next. `ties.py` and `walk.py` define the signals that START does not have."""

STOP = {
    "always": 10.36,
    "second": 1.66,
    "about": 0.54,
    "words": -2.31,
    "uncovered": -0.43,
}
"""For ending the walk instead."""
