"""Read-only SPARQL over a local copy of the graph and the registry."""
