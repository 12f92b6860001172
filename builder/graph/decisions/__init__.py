"""People's decisions. An action is checked against the graph and planned into an effect, which is what is stored.

An effect names things by spelling and becomes evidence like any other, so it outlives documents and rebuilds.
"""
