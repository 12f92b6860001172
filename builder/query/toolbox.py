"""One collection's tools, as `ask` and `eval` use them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from builder.query.replica import OpenView
from builder.query.sparql.guard import Sparql
from builder.settings import Settings

if TYPE_CHECKING:
    from builder.query.ontology.tools import Ontology
    from builder.registry.metrics import Answer


@dataclass(frozen=True)
class Toolbox:
    name: str
    settings: Settings
    open_view: OpenView
    cache: Path
    metric: Callable[[str, Mapping[str, str]], "Answer"]
    documents: Callable[[str, int], list[str]]
    """The document of each of a search's first passages."""

    @cached_property
    def sparql(self) -> Sparql:
        return Sparql(self.open_view, self.cache / "sparql")

    @cached_property
    def ontology(self) -> "Ontology":
        from builder.query.ontology.tools import Ontology  # It needs NumPy, which a query does not.

        return Ontology(self.open_view, self.cache / "terms")
