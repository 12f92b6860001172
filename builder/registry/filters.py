"""A metric's filters: `customer=Kim`, `state=CA`, `customer.state!=CA`, `invoice_date>=2024-01-01`."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from builder.documents.text import one_line
from builder.errors import InputError
from builder.language.keys import name_key
from builder.registry.comparing import COMPARISONS, UnansweredError, condition
from builder.registry.contract import Contract
from builder.store.cells import Cell
from builder.store.plans import ROW_PREFIX, Column, Plan
from builder.store.sources import SourceTable

MAX_HOPS = 3
SHOWN_NAMESAKES = 10


class Route(Struct, frozen=True):
    """From a metric's table, along links, to the table that a filter speaks of."""

    hops: tuple[tuple[SourceTable, int], ...]
    """Each a table, and the slot of its link."""
    concept: str
    end: SourceTable | None = None
    place: int | None = None
    """The column to compare. Without one, the filter names an entity of the class."""


def same_name(spelling: str) -> str:
    return name_key(spelling, True)


def find_column(plan: Plan, name: str) -> int | None:
    """By its property's name or, failing that, its own."""
    shown = [(place, it, it.property) for place, it in enumerate(plan.columns) if it.property]
    found = [place for place, _, verb in shown if same_name(verb.spelling) == same_name(name)]
    return next(iter(found + [place for place, it, _ in shown if same_name(it.name) == same_name(name)]), None)


class Filter:
    def __init__(self, contract: Contract, left: str, value: str) -> None:
        self._contract, self._value, left = contract, one_line(value), one_line(left)
        sign = next((it for it in COMPARISONS if left.endswith(it)), "")
        self._sign, self.name = sign or "=", left.removesuffix(sign).strip()
        *self._through, self._last = self.name.split(".")
        self._named: dict[str, str] = {}
        self.warnings: list[str] = []

    def __str__(self) -> str:
        matched = "".join(f" ({key.removeprefix(ROW_PREFIX)})" for key in self._named.values())
        return f"{self.name} {self._sign} {self._value}{matched}"

    def routes(self, table: SourceTable) -> list[Route]:
        """The shortest way to what the filter names: several only if several tables give that class."""
        level = [Route((), self._contract.node(table.plan.concept.name), table)]
        for _ in range(MAX_HOPS + 1):
            if found := [match for route in level for match in self._matches(route)]:
                if len(ways := sorted({self._spell(route) for route in found})) > 1:
                    raise InputError(f"the filter {self.name!r} could mean {' or '.join(ways)}: say which")
                return found
            level = [onward for route in level for onward in self._onward(route)]
        return []

    def ids(self, route: Route) -> set[str]:
        """The rows of the route's first table that pass."""
        rows = self._contract.rows
        if route.end is None or route.place is None:
            if route.concept not in self._named:
                self._named[route.concept] = self._entity(route.concept)
            found = {self._named[route.concept]}
        else:
            passes, place = self.test(route.end.plan.columns[route.place]), route.place
            found = {row.id for page in rows.scan(route.end) for row in page if passes(row.cells[place])}
            if not found:
                self.warnings.append(f"no row of {route.end.name} has {self}")
        for table, slot in reversed(route.hops):
            found = {link[3] for link in rows.links_at([(node, table.id, slot) for node in found])}
        return found

    def test(self, column: Column) -> Callable[[Cell], bool]:
        return condition(self.name, self._sign, self._value, column.datatype)

    def _matches(self, route: Route) -> Iterator[Route]:
        if (table := route.end) is None or not self._passes_through(route):
            return
        plan, wanted = table.plan, same_name(self._last)
        links = [slot for slot, it in enumerate(plan.links) if same_name(it.property.spelling) == wanted]
        if not links and (place := find_column(plan, self._last)) is not None:
            yield Route(route.hops, route.concept, table, place)
            return
        if not links and not route.hops and same_name(plan.concept.spelling) == wanted:
            yield Route((), route.concept)
            return
        for slot in links or [slot for slot, it in enumerate(plan.links) if same_name(it.target.spelling) == wanted]:
            yield Route((*route.hops, (table, slot)), self._contract.node(plan.links[slot].target.name))

    def _passes_through(self, route: Route) -> bool:
        """Whether the parts before the last dot name the route's last links, or their classes."""
        links = [table.plan.links[slot] for table, slot in route.hops]
        first = route.hops[0][0] if route.hops else route.end
        steps = [
            {first.plan.concept.spelling} if first else set(),
            *({it.property.spelling, it.target.spelling} for it in links),
        ]
        pairs = zip(reversed(self._through), reversed(steps), strict=False)
        return len(self._through) <= len(steps) and all(same_name(part) in map(same_name, its) for part, its in pairs)

    def _onward(self, route: Route) -> Iterator[Route]:
        if route.end is None:
            return
        for slot, link in enumerate(route.end.plan.links):
            concept = self._contract.node(link.target.name)
            tables = self._contract.authorities(concept)
            for end in [it for it in tables if link.template.covers(it.plan.key.prefix)] or tables:
                yield Route((*route.hops, (route.end, slot)), concept, end)

    def _spell(self, route: Route) -> str:
        parts = [table.plan.links[slot].property.spelling for table, slot in route.hops]
        return ".".join([*parts, *([self._last] if route.end else [])]).replace(" ", "_")

    def _entity(self, concept: str) -> str:
        """By id, by key or by name."""
        if self._sign != "=":
            raise InputError(f"the filter {self.name!r} names one entity, so it takes only =")
        rows, tables, value = self._contract.rows, self._contract.authorities(concept), self._value
        owners = {table.id for table in tables}
        found = [row for row in rows.fetch({value, ROW_PREFIX + value}) if row.table.id in owners]
        if not found:
            keyed = {it for table in tables for it in _ids_for(table.plan, value)}
            named = rows.named([same_name(value)], None).get(same_name(value), [])
            found = sorted(
                (row for row in rows.fetch(keyed.union(named)) if row.table.id in owners), key=lambda it: it.id
            )
        if len(found) == 1:
            return found[0].id
        if not found:
            raise UnansweredError(f"no {self.name} has the name or key {value!r}")
        shown = [
            f"{it.table.plan.label_of(it.cells)} ({it.id.removeprefix(ROW_PREFIX)})" for it in found[:SHOWN_NAMESAKES]
        ]
        raise UnansweredError(
            f"{value!r} matches {len(found):,} rows, so none was summed: {', '.join(shown)}. Give one's key"
        )


def _ids_for(plan: Plan, key: str) -> list[str]:
    parts = key.split(":") if len(plan.key.cells) > 1 else [key]
    if len(parts) != len(plan.key.cells):
        return []
    cells = dict(zip(plan.key.cells, parts, strict=True))
    return plan.key.ids([[cells.get(place) for place in range(len(plan.columns))]], plan.columns)
