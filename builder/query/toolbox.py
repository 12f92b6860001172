"""One collection's tools, as `ask` and `eval` use them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from builder.query.ontology.tools import Ontology
from builder.query.replica import OpenView
from builder.query.sparql.guard import Sparql
from builder.registry.metrics import Answer
from builder.settings import Settings


@dataclass(frozen=True)
class Toolbox:
    name: str
    settings: Settings
    open_view: OpenView
    ontology: Ontology
    sparql: Sparql
    metric: Callable[[str, Mapping[str, str]], Answer]
    documents: Callable[[str, int], list[str]]
    """The document of each of a search's first passages."""
