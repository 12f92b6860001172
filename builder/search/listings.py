"""Answers "how many", "list all", "over 500" and "the largest" from the graph, and says what it did not apply."""

import re
from collections.abc import Collection, Sequence

from builder.language import Span, parse_question
from builder.language.evidence import Value
from builder.search.conditions import FILLER, Bound, Order, Request, blanked, read_request
from builder.search.facts import shown, written
from builder.search.grams import grams
from builder.search.index.entries import Label
from builder.search.linking import Link, outermost
from builder.search.members import Members
from builder.search.quantities import DATES, NUMBERS, common_unit, converted, is_unit, magnitude, satisfies
from builder.search.results import MAX_MEMBERS, Listing, Member
from builder.search.scope import Scope
from builder.store.plans import is_row
from builder.store.search import unnamed_heads

_MOST_OTHER_WORDS = 6
"""A question that says more than this beside its names and conditions is not asking for a list."""
_MOST_SCANNED = 20_000
"""Up to this many members, every text property is searched for a word of the question. Beyond, only a named one."""
_BEST_FEW = 10
_AND = re.compile(r",? (?:and|or) |, |[와과랑] | 및 ")
_VERB_ENDING = re.compile(r"인가(?:요)?\??$")
_IDENTIFIER = re.compile(r"(?:\b[Ii]|I)[Dd]$|[Cc]ode$|번호$|코드$")
_YEAR = re.compile(r"year|[연년]도", re.IGNORECASE)


def listings(scope: Scope, question: str, spans: list[Span], links: list[Link]) -> list[Listing]:
    # A title such as "How Many More Times" asks for nothing, but "over" and "the largest" may be titles too.
    titles = [it for it in outermost(links) if it.key and it.entities and _is_capitalised(question, it)]
    request = read_request(_without(question, [(it.start, it.end) for it in titles]))
    taken = request.places
    links = [*links, *_heads(scope, question, spans)] if request.enumerates else links
    free = outermost([it for it in links if not any(start < it.end and it.start < end for start, end in taken)])
    classes = [it for it in free if any(label.kind == "class" for label in it.labels) and it.key]
    classes = [it for it in classes if question.isascii() or not _VERB_ENDING.match(question, it.start)]
    if not classes or not (taken or classes[0].end - classes[0].start >= len(question.rstrip("?. "))):
        return []
    rest = _without(question, taken)
    if len(_telling_words(question, _without(rest, [(it.start, it.end) for it in titles]))) > _MOST_OTHER_WORDS:
        return []
    # The noun that is asked about comes first in English, and last in Korean.
    classes.sort(key=lambda it: it.start if question.isascii() else -it.start)
    for link in classes[:3]:
        joined = [
            link,
            *(it for it in classes if _AND.fullmatch(question[min(it.end, link.end) : max(it.start, link.start)])),
        ]
        others = [it for it in free if it.entities and it not in joined]
        left = _without(rest, [(it.start, it.end) for it in joined])
        if found := [it for one in joined if (it := _Enquiry(scope, one, question, left).answer(request, others))]:
            return found
    return []


class _Enquiry:
    """Narrows one class's members by each part of the question that it can use."""

    def __init__(self, scope: Scope, link: Link, question: str, rest: str) -> None:
        self._scope, self._question, self._rest = scope, question, rest
        self._class = next(label for label in link.labels if label.kind == "class")
        self._members = Members(scope, self._class)
        self._kept: set[str] | None = None
        self._shown: dict[str, Value] = {}
        self._conditions: list[str] = []
        self._ignored: list[str] = []
        self._measures = 0

    def answer(self, request: Request, entities: list[Link]) -> Listing | None:
        members = self._members
        by_value = members.may_have_value_in(self._rest.casefold())
        # `_is_meant` would refuse it in the end. A word in lower case may yet turn out to name a property.
        titles = [it for it in entities if it.key and _is_capitalised(self._question, it)]
        if not by_value and not all(members.linked_to(it.entities) for it in titles):
            return None
        for bound in request.bounds:
            self._bound(bound)
        if by_value:
            self._equal()
        for link in entities:
            self._linked(link)
        ordered = self._order(request.order) if request.order else None
        self._ignored += _telling_words(self._question, self._rest)
        if not self._is_meant(request, entities):
            return None
        if not (members.rows or members.names or (members.classes[1:] and request.enumerates)):
            return None
        return self._listing(ordered, request.order.take or _BEST_FEW if ordered and request.order else MAX_MEMBERS)

    def _is_meant(self, request: Request, entities: list[Link]) -> bool:
        """Whether the listing is close enough to the question to be worth showing.

        Names found in text are never complete, so they must fit better than rows: "how many islands has Japan"
        is not answered by the islands that the documents happen to name.
        """
        if request.places and not request.enumerates and not self._measures:
            return False
        if self._members.rows:
            return len(self._ignored) <= 2
        unused = [it for it in entities if it.key and "\0" not in self._rest[it.start : it.end]]
        return len(self._ignored) <= 1 and not unused and (self._kept != set() or not self._ignored)

    def _bound(self, bound: Bound) -> None:
        if not (found := self._measured(bound, bound.value.unit)):
            return
        verb, values = found
        unit, asked = values[0][1].unit, bound.value.unit
        if limit := converted(bound.value, unit or verb.text):
            if asked and self._rest.startswith(asked, bound.end + 1):
                self._rest = blanked(self._rest, bound.end, bound.end + 1 + len(asked))
        elif unit and is_unit(asked):
            # Another currency or measure: comparing the bare numbers would be wrong.
            self._ignored.append(self._question[bound.start : bound.end])
            return
        limit = Value(bound.value.datatype, (limit or bound.value).lexical, unit)
        kept = {member: value for member, value in values if satisfies(value, bound.operator, limit)}
        self._narrow(kept, f"{verb.text} {bound.operator} {written(limit)}")
        self._shown |= kept
        self._measures += 1

    def _order(self, order: Order) -> list[str] | None:
        if not (found := self._measured(order, "")):
            return None
        verb, values = found
        ranked = [pair for pair in values if self._kept is None or pair[0] in self._kept]
        ranked.sort(key=lambda pair: pair[0])
        ranked.sort(key=lambda pair: magnitude(pair[1]), reverse=order.highest)
        self._shown = dict(reversed(ranked))
        self._measures += 1
        ends = ("latest", "earliest") if order.temporal else ("highest", "lowest")
        self._narrow(self._shown, f"{ends[not order.highest]} {verb.text} first")
        return list(dict.fromkeys(member for member, _ in ranked))

    def _equal(self) -> None:
        """Words of the question that are some members' value: customers in Brazil."""
        if not _telling_words(self._question, self._rest):
            return
        verbs = self._verbs({"string"})
        named = {verb for verb in verbs if self._naming(verb)}
        wide = len(self._members.names) + self._members.rows > _MOST_SCANNED
        question = self._rest.casefold()
        found: dict[tuple[Label, str], dict[str, str]] = {}
        for verb in sorted(named if wide else verbs, key=lambda it: it.node):
            for member, value in self._members.values(verb.node, {"string"}):
                if len(text := value.lexical) > 1 and text.casefold() in question:
                    found.setdefault((verb, text.casefold()), {})[member] = text
        for verb, text in sorted(found, key=lambda it: (-len(it[1]), it[0] not in named, -len(found[it]))):
            place = re.search(rf"(?<![\w\0]){re.escape(text)}(?![a-z0-9])", self._rest, re.IGNORECASE)
            if place and _telling_words(place[0], place[0]):
                self._rest = _without(self._rest, [place.span(), *self._naming(verb)])
                self._narrow(found[verb, text], f"{verb.text} = {min(found[verb, text].values())}")

    def _linked(self, link: Link) -> None:
        if "\0" not in self._rest[link.start : link.end] and (near := self._members.linked_to(link.entities)):
            self._rest = blanked(self._rest, link.start, link.end)
            self._narrow(near, f"linked to {link.entities[0].text}")

    def _narrow(self, members: Collection[str], condition: str) -> None:
        self._kept = set(members) if self._kept is None else self._kept.intersection(members)
        self._conditions.append(condition)

    def _measured(self, part: Bound | Order, unit: str) -> tuple[Label, list[tuple[str, Value]]] | None:
        """The property that a bound or an order is about, and its values in one unit."""
        datatypes = DATES if part.temporal else NUMBERS
        verbs = self._verbs(datatypes)
        if part.temporal and not (isinstance(part, Bound) and part.value.datatype != "gYear"):
            verbs += [verb for verb in self._verbs(NUMBERS) if _YEAR.search(verb.text)]
        if verb := self._meant(verbs, part):
            values = self._members.values(verb.node, datatypes) or self._members.values(verb.node, NUMBERS)
            unit = common_unit(values, unit)
            if values := [pair for pair in values if pair[1].unit == unit and pair[1].lexical != "NaN"]:
                self._rest = _without(self._rest, self._naming(verb))
                return verb, values
        self._ignored.append(self._question[part.start : part.end].strip())
        return None

    def _meant(self, verbs: list[Label], part: Bound | Order) -> Label | None:
        """The nearest one that the question names; or the only one; or the only one that suits the wording."""
        if named := {verb: places for verb in verbs if (places := self._naming(verb, self._question))}:
            near = {
                verb: min(min(abs(part.start - b), abs(a - part.end)) for a, b in its) for verb, its in named.items()
            }
            return min(named, key=lambda verb: (near[verb] - 10 * len(named[verb]), len(verb.text), verb.node))
        verbs = [verb for verb in verbs if not _IDENTIFIER.search(verb.text)]
        for suited in (verbs, *([verb for verb in verbs if hint in verb.text.lower()] for hint in part.hints)):
            if len(suited) == 1:
                return suited[0]
        return None

    def _verbs(self, datatypes: Collection[str]) -> list[Label]:
        wanted = [verb for verb, its in self._members.properties.items() if not its.isdisjoint(datatypes)]
        return list(self._scope.described(wanted).values())

    def _naming(self, verb: Label, text: str = "") -> list[tuple[int, int]]:
        """Where the question has words of a property's label. Those of the class do not count: Invoice Date."""
        own = {piece[:4] for piece in grams(self._class.text)}
        stems = {piece[:4] for piece in grams(verb.text) if len(piece.encode()) > 2} - own
        words = re.finditer(r"[^\W\d]+", text or self._rest)
        return [word.span() for word in words if stems.intersection(piece[:4] for piece in grams(word[0]))]

    def _listing(self, ordered: list[str] | None, limit: int) -> Listing:
        scope, members, kept = self._scope, self._members, self._kept
        names = members.names if kept is None else {it for it in kept if not is_row(it)}
        rows = members.rows if kept is None else len(kept) - len(names)
        if ordered is None:
            first = members.first_rows(limit) if kept is None else sorted(kept - names, key=lambda it: (len(it), it))
            ordered = [*first[:limit], *scope.by_mentions(names)]
        labels = scope.described(ordered := ordered[: min(limit, MAX_MEMBERS)])
        kinds = (
            scope.by_mentions(scope.mentioned(scope.described(members.classes[1:]).values())) if kept is None else []
        )
        kind_labels = scope.described(kinds[:MAX_MEMBERS])
        return Listing(
            of=shown(self._class),
            conditions=self._conditions,
            ignored=self._ignored,
            total=rows + len(names),
            rows=rows,
            names=len(names),
            members=[
                Member(shown(labels[it]), written(self._shown[it]) if it in self._shown else "") for it in ordered
            ],
            cut=len(ordered) < rows + len(names),
            subclass_total=len(kinds),
            subclasses=[shown(kind_labels[it]) for it in kinds[:MAX_MEMBERS]],
        )


def _heads(scope: Scope, question: str, spans: list[Span]) -> list[Link]:
    """Nouns that are no class, since no text uses them alone, yet end other names: 은행 of 한빛은행."""
    heads = unnamed_heads(scope.view, {span.key for span in spans})
    return [
        Link(it.start, it.end, it.key, [Label(it.key, "class", question[it.start : it.end], ())])
        for it in spans
        if it.key in heads
    ]


def _is_capitalised(question: str, link: Link) -> bool:
    return any(map(str.isupper, question[link.start + (link.start == 0) : link.end]))


def _without(text: str, places: Sequence[tuple[int, int]]) -> str:
    for start, end in places:
        text = blanked(text, start, end)
    return text


def _telling_words(question: str, rest: str) -> list[str]:
    """The words that nothing has used, even in part, and that say something."""
    words = [question[it.start() : it.end()] for it in re.finditer(r"\S+", rest) if "\0" not in it[0]]
    return [word.strip("?.,!") for word in words if not FILLER.match(word) and parse_question(word).terms]
