"""How much each signal counts. `benchmarks/search_weights.py` fits them; one set serves every collection.

A chunk's score is the sum of its signals times these weights, read as a log-odds. No channel's scores are rescaled to
a common range, so a channel that singles one chunk out outweighs one that cannot tell its best few apart.
"""

START = {
    "vector": 2.85,
    "vector_outvoted": 0.15,
    "vector_diluted": -2.39,
    "bm25": 2.22,
    "bm25_share": 2.67,
    "coverage": 1.09,
    "complete": 3.12,
    "complete_long": 3.8,
    "length": -1.1,
    "about": 1.67,
    "about_long": 1.18,
    "about_spread": -0.72,
    "named": 2.66,
}
"""For the chunks at which the walk starts. `seeds.py` defines the signals."""

STEP = {
    "vector": 1.04,
    "vector_diluted": -0.6,
    "bm25": -1.31,
    "bm25_share": -1.44,
    "coverage": 5.26,
    "length": -0.43,
    "about": 0.86,
    "about_long": 2.78,
    "about_spread": -1.49,
    "named": 0.51,
    "new": 1.86,
    "about_both": 0.72,
    "leads_to": -2.24,
    "leads_to_rare": 2.23,
    "leads_to_object": 1.74,
    "leads_back": 0.84,
    "leads_back_asked": -0.23,
    "shared": 4.53,
    "shared_class": 1.63,
    "topic": 0.64,
    "topic_rare": 4.01,
    "same_topic": 2.33,
}
"""For a step from one chunk to the next. `walk.py` defines the signals that are not those of START."""

STOP = {
    "always": 11.25,
    "second": 0.61,
    "about": 1.78,
    "words": -2.37,
    "detail": -0.43,
    "uncovered": -0.94,
}
"""For ending the walk instead."""
