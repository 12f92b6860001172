"""Tools for agents: slices of the ontology, guarded SPARQL, verified examples, `ask` and golden tests."""
