"""What lies behind nodes and edges: the chunks, sentences, rows and decisions."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from builder.language.evidence import FROM_LLM
from builder.store import tables
from builder.store.dialect import Bulk
from builder.store.elements import Description, Edge, Link, Node, Support
from builder.store.graph import CLAIM, HEAD, ROLES, EdgeKey
from builder.store.plans import is_row
from builder.store.view import HIERARCHY, GraphView, claimed_as

_ROLE_NAMES = {number: role for role, number in ROLES.items()}


class _Place(NamedTuple):
    """Where a claim is made, and by whom."""

    unit: int
    start: int
    stop: int
    rank: int


class Provenance:
    def __init__(self, view: GraphView) -> None:
        self._view, connection, graph = view, view.connection, view.collection.graph
        self._links = Bulk(connection, tables.links, graph=graph)
        self._claims = Bulk(connection, tables.claims, graph=graph)
        self._evidence = Bulk(connection, tables.evidence, graph=graph)
        self._units: dict[int, tuple[str, str]] = {}

    def links(self, node: Node, limit: int | None = None) -> list[Link]:
        """Where a node is named: first the chunks that are about it."""
        rows = sorted(self._links.fetch("role unit", "name", node.names, limit))[:limit]
        units = self._origins({unit for _, unit in rows})
        return [Link(unit, _ROLE_NAMES[role], *units[unit]) for role, unit in rows]

    def supports(self, edges: Collection[Edge], limit: int = 5) -> dict[Edge, list[Support]]:
        """Why each edge is there, in a fixed number of queries."""
        found = self._text_supports([edge for edge in edges if not is_row(edge.subject)], limit)
        of_rows = [edge for edge in edges if is_row(edge.subject)]
        joined = {Edge(*key): table.name for key, table in self._view.rows.joined({edge.subject for edge in of_rows})}
        return found | {edge: [Support("database", joined.get(edge, edge.subject))] for edge in of_rows}

    def _text_supports(self, edges: list[Edge], limit: int) -> dict[Edge, list[Support]]:
        claims = {
            edge: sorted(its, key=lambda it: (-it.rank, it.unit))[:limit]
            for edge, its in self._claims_for(edges).items()
        }
        cited = {claim.unit for its in claims.values() for claim in its}
        units, chunks = self._origins(cited), self._view.documents.chunks(cited)
        children = self._view.tables.names({edge.subject for edge in edges if edge.kind in HIERARCHY})
        found: dict[Edge, list[Support]] = {edge: [] for edge in edges}
        for edge, reasons in found.items():
            child = children.get(edge.subject) if edge.kind in HIERARCHY else None
            if child and (basis := dict(child.parents).get(edge.object, HEAD + 1)) <= HEAD:
                reasons.append(Support("rule" if basis == HEAD else "person"))
            for unit, start, stop, rank in claims[edge][: limit - len(reasons)]:
                origin, source = units[unit]
                if origin == "document":
                    sentence = chunks[unit].text[start:stop]
                    reasons.append(Support("llm" if rank == FROM_LLM else "rule", source, unit, sentence))
                else:
                    reasons.append(Support("person" if origin == "decision" else origin, source))
        return found

    def sources(self, described: list[Description]) -> dict[str | Edge, list[str]]:
        """For each node (by id) and edge, the documents or rows behind it, sorted."""
        found = self._text_sources([it for it in described if not it.node.table])
        for it in (rows := [it for it in described if it.node.table]):
            found[it.node.id] = [it.node.id]
            found.update((edge, [it.node.id]) for edge in it.edges)
        for key, table in self._view.rows.joined([it.node.id for it in rows]):
            found[Edge(*key)] = [table.name]
        return found

    def _text_sources(self, described: list[Description]) -> dict[str | Edge, list[str]]:
        node_of = {name: it.node.id for it in described for name in it.node.names}
        units: defaultdict[str | Edge, set[int]] = defaultdict(set)
        for name, unit in self._links.fetch("name unit", "name", node_of):
            units[node_of[name]].add(unit)
        edges = [edge for it in described for edge in it.edges]
        for edge, claims in self._claims_for(edges).items():
            units[edge] = {claim.unit for claim in claims}
        children = self._view.tables.names({edge.subject for edge in edges if edge.kind in HIERARCHY})
        for edge in edges:
            if edge.kind in HIERARCHY and (edge.object, HEAD) in children[edge.subject].parents:
                units[edge] |= units[edge.subject]  # the name itself is the evidence
        known = self._origins(set().union(*units.values()))
        found = {key: sorted({known[unit][1] for unit in its} - {""}) for key, its in units.items()}
        return defaultdict(list, found)

    def _claims_for(self, edges: list[Edge]) -> dict[Edge, list[_Place]]:
        subjects = self._view.nodes({edge.subject for edge in edges})
        wanted = {(name, claimed_as(edge.kind)) for edge in edges for name in subjects[edge.subject].names}
        claims = self._claims.fetch(CLAIM, "subject kind", wanted)
        node_of = self._view.lookup({part for claim in claims for part in (claim[0], *claim[2:4])})
        by_ends: defaultdict[EdgeKey, list[_Place]] = defaultdict(list)
        for subject, kind, predicate, target, *place in claims:
            claim = _Place(*place)
            by_ends[node_of[subject], kind, node_of.get(predicate, ""), node_of.get(target) or target].append(claim)
        return {edge: by_ends[edge.subject, claimed_as(edge.kind), edge.predicate, edge.object] for edge in edges}

    def _origins(self, units: set[int]) -> dict[int, tuple[str, str]]:
        rows = self._evidence.fetch("unit origin source", "unit", units.difference(self._units))
        self._units.update((unit, (origin, source)) for unit, origin, source in rows)
        return self._units
