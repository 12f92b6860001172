"""How much each signal counts. `benchmarks/search_weights.py` fits them; one set serves every collection.

A chunk's score is the sum of its signals times these weights, read as a log-odds. No channel's scores are rescaled to
a common range, so a channel that singles one chunk out outweighs one that cannot tell its best few apart.
"""

START = {
    "vector": 3.98,
    "vector_diluted": -3.85,
    "bm25": 2.51,
    "bm25_share": 1.44,
    "coverage": 1.73,
    "identifier": 6.0,
    "complete": 2.67,
    "complete_long": 3.23,
    "length": -0.63,
    "about": 1.82,
    "about_long": 0.65,
    "about_spread": -0.78,
    "named": 2.05,
}
"""For the chunks at which the walk starts. `seeds.py` defines the signals."""

STEP = {
    "vector": 1.14,
    "vector_diluted": -0.65,
    "bm25_share": -2.25,
    "coverage": 2.71,
    "length": -0.49,
    "about": 0.44,
    "about_long": 2.68,
    "about_spread": -0.62,
    "leads_to_near": 1.66,
    "new": 2.16,
    "leads_to": -1.58,
    "leads_to_rare": 1.97,
    "leads_to_object": 1.54,
    "shared": 3.99,
    "shared_class": 1.5,
    "topic": 0.86,
    "topic_rare": 2.38,
    "same_topic": 1.73,
}
"""For a step from one chunk to the next. `ties.py` and `walk.py` define the signals that START does not have."""

STOP = {
    "always": 10.39,
    "second": 1.63,
    "about": 0.57,
    "words": -2.33,
    "uncovered": -0.45,
}
"""For ending the walk instead."""
