"""How much each signal counts. `benchmarks/search_weights.py` fits them; one set serves every collection.

A chunk's score is the sum of its signals times these weights, read as a log-odds. No channel's scores are rescaled to
a common range, so a channel that singles one chunk out outweighs one that cannot tell its best few apart.
"""

START = {
    "vector": 1.49,
    "bm25": 1.35,
    "coverage": 2.37,
    "about": 0.96,
    "named": 1.97,
    "bm25_share": 1.08,
    "length": -0.5,
    "about_detailed": -0.0,
    "about_entity": 0.57,
    "about_long": 0.95,
    "about_spread": -0.67,
}
"""For the chunks at which the walk starts. `seeds.py` defines the signals."""

STEP = {
    "vector": 0.89,
    "gain": 1.31,
    "leads_to": -3.11,
    "shared": 4.78,
    "topic": 1.52,
    "about_both": 2.22,
    "bm25": -1.29,
    "coverage": 6.19,
    "about": -0.41,
    "named": 0.63,
    "bm25_share": -2.25,
    "length": -0.39,
    "about_detailed": -0.15,
    "about_entity": 0.27,
    "about_long": 3.64,
    "about_spread": -1.32,
    "new": 1.51,
    "leads_to_rare": 3.41,
    "leads_to_object": 1.26,
    "leads_back": 1.51,
    "leads_back_asked": -2.2,
    "shared_class": 0.1,
    "topic_rare": 3.54,
    "same_topic": 2.98,
}
"""For a step from one chunk to the next. `walk.py` defines the signals that are not those of START."""

STOP = {
    "always": 11.29,
    "uncovered": -1.37,
    "second": 1.53,
}
"""For ending the walk instead."""
