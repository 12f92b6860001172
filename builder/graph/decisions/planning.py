"""Checks an action against the graph as it stands, and works out its effect."""

from collections.abc import Sequence

from msgspec.structs import replace

from builder.documents.text import clean, one_line
from builder.errors import InputError, NotFoundError
from builder.graph.decisions import actions, cycles
from builder.graph.decisions.effects import DATATYPES, MAX_ENDS, Effect, Namesake, Saying, Term, constraints
from builder.graph.decisions.naming import Names, parted
from builder.language.evidence import DATATYPE_PREFIX, MAX_NAME_LENGTH
from builder.store import decisions
from builder.store.documents import unit_id
from builder.store.elements import Node
from builder.store.graph import Name
from builder.store.view import GraphView


def action_name(action: actions.Action) -> str:
    return str(action.__struct_config__.tag)


def topic_of(effect: Effect) -> int:
    """What a later decision would lift it by: the same glossary, node or relation. 0 if nothing lifts it."""
    if effect.file:
        return unit_id("glossary", effect.file)
    for it in effect.says[:1]:
        if it.verb in ("hide", "unrelate"):
            terms = (it.subject, it.predicate, it.object)
            return unit_id(it.verb, *(term.key() for term in terms if isinstance(term, Term)))
    return 0


class Planner:
    """Each public method plans the action of the same name."""

    def __init__(self, view: GraphView) -> None:
        self._view, self._names = view, Names(view)
        self._node, self._term = self._names.node, self._names.term

    def plan(self, action: actions.Action) -> Effect:
        effect: Effect = getattr(self, action_name(action))(action)
        return effect

    def rename(self, action: actions.Rename) -> Effect:
        node, label = self._node(action.node), one_line(action.label)
        term = self._term(node.id)
        says, new = [Saying("label", term, label)], Term(label, term.kind)
        # A namesake may go by the bare name, which still means the other.
        if new.key() not in (*node.names, parted(node.id)[0]):
            other = self._names.find(new.key(), node.kind == "property")
            if other and other.id != node.id:
                raise InputError(f"{other.label!r} is another node: merge the two, or choose another label")
            says.append(Saying("merge", new, term))
        return Effect(f"rename {node.label} to {label}", says)

    def merge(self, action: actions.Merge) -> Effect:
        node = self._node(action.node)
        into = self._node(action.into, node.kind == "property")
        if node.id == into.id:
            raise InputError(f"{action.node!r} and {action.into!r} are one node already")

        def above(key: str, name: Name) -> list[str]:
            parents = cycles.shown(name) + (cycles.shown(self._names.state(node.id)) if key == into.id else [])
            return [into.id if parent == node.id else parent for parent in parents]

        cycles.refuse_cycle(self._view.tables, [into.id], above)
        target = self._term(into.id)
        says = [Saying("merge", self._term(node.id), target)]
        # What was decided of the name that gives way must not outrank the one that stays.
        says += [Saying("label", target, into.label)] if self._names.ranks(node.id, "label") else []
        says += [Saying("kind", target, into.kind)] if self._names.ranks(node.id, "kind") else []
        return Effect(f"merge {node.label} into {into.label}", says)

    def separate(self, action: actions.Separate) -> Effect:
        node, key = self._node(action.name), self._names.key(action.name) or ""
        term, group = self._term(key), self._names.group(key)
        if len(group) == 1:
            raise InputError(f"no other name is merged with {node.label!r}; to part namesakes, split it by document")
        says = [Saying("apart", term, self._term(it)) for it in _joins(group[key]) if it in group]
        says += [
            Saying("apart", self._term(other), term)
            for other, name in group.items()
            if node.id in (key, other) and key in _joins(name)
        ]
        return Effect(f"separate {term.spelling} from {'its other names' if key == node.id else node.label}", says)

    def distinguish(self, action: actions.Distinguish) -> Effect:
        node = self._node(action.node)
        other = self._node(action.other, node.kind == "property")
        if node.id == other.id:
            raise InputError(f"{action.node!r} and {action.other!r} are one node: separate or split it")
        first, second = self._term(node.id), self._term(other.id)
        says = [Saying("apart", first, second), Saying("apart", second, first)]
        return Effect(f"{node.label} is not {other.label}", says)

    def split(self, action: actions.Split) -> Effect:
        node, qualifier = self._node(action.node, False), one_line(action.qualifier)
        meaning = replace(self._term(node.id), qualifier=qualifier, id="")
        if not parted(meaning.key())[1] or meaning.key() in node.names:
            raise InputError(f"give a qualifier that tells the namesake from {node.label!r}, such as 'planet'")
        if not (wanted := sorted(set(map(clean, action.documents)))):
            raise InputError("name the documents in which the name means the namesake")
        stored = self._view.documents.named(wanted)
        for document in wanted:
            if document not in stored:
                raise NotFoundError(f"no document {document!r}")
            units = self._view.tables.units([place.chunk for place in stored[document].layout])
            if not any(it.name in node.names for unit in units.values() for it in unit.evidence.mentions):
                raise InputError(f"{document!r} does not name {node.label!r}")
        label = f"{parted(node.label)[0]} ({qualifier})"[:MAX_NAME_LENGTH]
        return Effect(
            f"{node.label} is {label} in {_listed(wanted)}",
            [] if self._names.find(meaning.key()) else [Saying("label", meaning, label)],
            namesake=Namesake(wanted, [self._term(key) for key in node.names], meaning),
        )

    def hide(self, action: actions.Hide) -> Effect:
        node = self._node(action.node)
        # Its abbreviations too, or they would surface when the document that explains them goes.
        short = [key for key, name in self._names.group(node.id).items() if any(it[0] == "alias" for it in name.said)]
        says = [Saying("hide", self._term(key)) for key in dict.fromkeys([node.id, *short])]
        return Effect(f"hide {node.label}", says)

    def add(self, action: actions.AddNode) -> Effect:
        term = Term(one_line(action.name), action.kind)
        key = self._names.key(term.spelling, action.kind == "property") or term.key()
        if node := self._view.nodes([self._names.state(key).node]):
            raise InputError(f"{next(iter(node.values())).label!r} exists already")
        hidden = self._names.ranks(key, "hide")
        term = term if term.key() == key else self._term(key)
        says = [] if action.kind == "property" else [Saying("kind", term, action.kind)]
        lifts = self._lifting(hidden, Saying("hide", term))
        return Effect(f"add the {action.kind} {term.spelling}", says, [term], lifts=lifts)

    def kind(self, action: actions.SetKind) -> Effect:
        node = self._node(action.node, False)

        def above(key: str, name: Name) -> list[str]:
            waiting = any(wish in node.names and basis > 0 for wish, basis in name.wishes)
            return cycles.shown(name) + ([node.id] if waiting else [])

        if node.kind == "entity" and action.kind == "class":
            cycles.refuse_cycle(self._view.tables, [node.id], above)
        article = "a" if action.kind == "class" else "an"
        return Effect(f"make {node.label} {article} {action.kind}", [Saying("kind", self._term(node.id), action.kind)])

    def parent(self, action: actions.SetParents) -> Effect:
        node, parents = self._node(action.node, False), self._classes(action.parents)
        if not parents:
            raise InputError("name at least one parent")
        keys = [parent.key() for parent in parents]
        if node.id in keys:
            raise InputError(f"that would make a cycle, each a kind of the next: {node.label} → {node.label}")
        tables, known = self._view.tables, self._view.lookup(keys)
        added = {it.key(): cycles.as_added(tables, it) for it in parents if it.key() not in known}
        cycles.refuse_cycle(tables, [node.id], lambda key, it: keys if key == node.id else cycles.shown(it), added)
        term = self._term(node.id)
        says = [it for parent in parents for it in (Saying("parent", term, parent), Saying("kind", parent, "class"))]
        return Effect(f"put {node.label} under {_listed(parents)}", says, parents)

    def unparent(self, action: actions.RemoveParent) -> Effect:
        node, parent = self._node(action.node, False), self._node(action.parent, False)
        if parent.id not in cycles.shown(self._names.state(node.id)):
            raise InputError(f"{parent.label!r} is not a parent of {node.label!r}")
        says = [Saying("unparent", self._term(node.id), self._term(parent.id))]
        return Effect(f"take {node.label} from under {parent.label}", says)

    def relate(self, action: actions.Relate) -> Effect:
        start, end = self._node(action.subject, False), self._node(action.object, False)
        if start.id == end.id:
            raise InputError(f"a relation joins two nodes, and both ends are {start.label!r}")
        known = self._names.find(action.predicate, True)
        verb = self._term(known.id) if known else Term(one_line(action.predicate), "property")
        saying = Saying("relation", self._term(start.id), self._term(end.id), verb)
        removals = decisions.removals(self._view, start, known, end) if known else []
        return Effect(
            f"add {start.label} —{known.label if known else verb.spelling}→ {end.label}",
            [saying],
            [verb],
            lifts=self._lifting(removals, replace(saying, verb="unrelate")),
        )

    def unrelate(self, action: actions.Unrelate) -> Effect:
        start, end = self._node(action.subject, False), self._node(action.object, False)
        verb = self._node(action.predicate, True)
        edge, written = (start.id, "relation", verb.id, end.id), f"{start.label} —{verb.label}→ {end.label}"
        if self._view.tables.weights([edge]).get(edge, 0) <= 0:
            raise NotFoundError(f"there is no relation {written}")
        says = [Saying("unrelate", self._term(start.id), self._term(end.id), self._term(verb.id))]
        return Effect(f"remove {written}", says)

    def define(self, action: actions.Define) -> Effect:
        node, text = self._node(action.node), one_line(action.text)
        summary = f"define {node.label}: {text}" if text else f"remove the definition of {node.label}"
        return Effect(summary, [Saying("definition", self._term(node.id), text)])

    def constrain(self, action: actions.Constrain) -> Effect:
        node = self._node(action.property, True)
        datatypes = [it for it in action.range if it.startswith(DATATYPE_PREFIX)]
        if set(datatypes) - DATATYPES or 0 < len(datatypes) < len(action.range):
            raise InputError(f"a range holds either classes or datatypes: {', '.join(sorted(DATATYPES))}")
        domain, classes = self._classes(action.domain), [] if datatypes else self._classes(action.range)
        range: list[Term | str] = [*classes, *dict.fromkeys(datatypes)]
        given = [f"{part} {_listed(ends)}" for part, ends in (("domain", domain), ("range", range)) if ends]
        if not given:
            raise InputError("give a domain, a range or both")
        verb = self._term(node.id)
        says = [*constraints(verb, domain, range), *(Saying("kind", it, "class") for it in (*domain, *classes))]
        return Effect(f"give {node.label} the {' and the '.join(given)}", says, [verb, *domain, *classes])

    def _classes(self, typed: Sequence[str]) -> list[Term]:
        if len(typed) > MAX_ENDS:
            raise InputError(f"name at most {MAX_ENDS} classes")
        return list(dict.fromkeys(self._class(name, self._names.find(name, False)) for name in typed))

    def _class(self, typed: str, node: Node | None) -> Term:
        if node and node.kind != "class":
            raise InputError(f"{node.label!r} is an entity: make it a class first")
        return self._term(node.id) if node else Term(one_line(typed), "class")

    def _lifting(self, in_force: list[int], removal: Saying) -> list[int]:
        """Removals that another decision lifts already are lifted again, in case that one is undone."""
        earlier = decisions.on_topic(self._view.connection, self._view.collection.id, topic_of(Effect("", [removal])))
        return sorted({*in_force, *earlier})


def _joins(name: Name) -> list[str]:
    return sorted({target for verb, target, _ in name.said if verb in ("merge", "alias")})


def _listed(names: Sequence[Term | str]) -> str:
    shown = ", ".join(it if isinstance(it, str) else it.spelling for it in names[:3])
    return shown if len(names) <= 3 else f"{shown} and {len(names) - 3:,} more"
