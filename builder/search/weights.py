"""How much each signal counts. `benchmarks/search_weights.py` fits them; one set serves every collection.

A chunk's score is the sum of its signals times these weights, read as a log-odds. No channel's scores are rescaled to
a common range, so a channel that singles one chunk out outweighs one that cannot tell its best few apart.
"""

START = {
    "vector": 2.4,
    "bm25": 1.9,
    "bm25_share": 1.7,
    "coverage": 1.6,
    "length": -0.8,
    "about": 1.5,
    "about_long": 0.6,
    "about_spread": -0.8,
    "named": 3.3,
}
"""For the chunks at which the walk starts. `seeds.py` defines the signals."""

STEP = {
    "vector": 1.0,
    "bm25": -1.1,
    "bm25_share": -1.8,
    "coverage": 5.8,
    "length": -0.3,
    "about": 0.6,
    "about_long": 3.5,
    "about_spread": -1.8,
    "named": 0.6,
    "new": 1.8,
    "about_both": 1.6,
    "leads_to": -2.1,
    "leads_to_rare": 2.1,
    "leads_to_object": 0.9,
    "leads_back": 1.8,
    "leads_back_asked": -0.4,
    "shared": 4.6,
    "shared_class": 1.9,
    "topic": 1.2,
    "topic_rare": 3.3,
    "same_topic": 1.5,
}
"""For a step from one chunk to the next. `walk.py` defines the signals that are not those of START."""

STOP = {
    "always": 10.0,
    "second": 1.9,
    "about": 2.3,
    "words": -2.4,
    "detail": -2.4,
    "uncovered": -0.3,
}
"""For ending the walk instead."""
