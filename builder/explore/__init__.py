"""Browsing a graph: its class tree, one node's card, and the parts of it that fit on a screen."""
