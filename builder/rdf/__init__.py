"""The graph as RDF, the export formats, and the mirror."""
