"""From a name to the entities that it could stand for."""

from collections.abc import Collection
from string import ascii_lowercase

from builder.language import Question, name_key
from builder.language.keys import unaccented
from builder.store.elements import Node
from builder.store.view import GraphView

CANDIDATES = 5
_NAMESAKES = 20
_SHORT = 6
_LATIN = [letter for letter in map(chr, range(0xE0, 0x180)) if letter.islower()]
_FORMS = {plain: [letter for letter in _LATIN if unaccented(letter) == plain] for plain in ascii_lowercase}
_QUOTES = "\"'“‘「『"


def candidates(view: GraphView, name: str) -> list[Node]:
    """Best first: the exact spelling, then another case or spacing, then without diacritics. Rows lead their rank."""
    name = " ".join(name.split())
    if not (key := name_key(name, True)):
        return []
    keys = {key, unaccented(key)}
    ids = {node for found in _bearers(view, keys).values() for node in found}
    ids.update(node for it in keys for node in view.starting_with(f"{it}(", _NAMESAKES))
    ids |= _accented(view, unaccented(key))
    nodes = [node for node in view.nodes(ids).values() if node.kind == "entity"]
    return sorted(nodes, key=lambda node: (distance(name, node), not node.table, -node.mentions, node.id))[:CANDIDATES]


def distance(name: str, node: Node) -> int:
    """0 for the same spelling, 1 if only case, spacing or punctuation differ, and 2 otherwise."""
    spellings = (node.label, *node.aliases)
    return 0 if name in spellings else 1 if _letters(name) in map(_letters, spellings) else 2


def named_in(view: GraphView, text: str, question: Question) -> dict[str, float]:
    """The entities that a text names, with how sure that is. A name inside a longer one does not count."""
    bearers = _bearers(view, {span.key for span in question.spans})
    nodes = view.nodes({node for found in bearers.values() for node in found})
    scores: dict[str, float] = {}
    taken: list[range] = []
    for span in sorted(question.spans, key=lambda span: span.start - span.end):
        entities = [node for node in bearers.get(span.key, ()) if node in nodes and nodes[node].kind == "entity"]
        if entities and not any(span.start in longer and span.end - 1 in longer for longer in taken):
            taken.append(range(span.start, span.end))
            sure = 0.85 if _marked(text, span.start, span.end) else 0.25
            for rank, node in enumerate(entities[:CANDIDATES]):
                scores[node] = max(sure * 0.95**rank, scores.get(node, 0))
    return scores


def _marked(text: str, start: int, end: int) -> bool:
    """Whether it is written as a name. Almost any common word is also some track's or product's title."""
    spelling = text[start:end]
    whole = spelling == text.strip() or (start > 0 and text[start - 1] in _QUOTES)
    return whole or not spelling.isascii() or not (spelling if start else spelling[1:]).islower()


def _bearers(view: GraphView, keys: Collection[str]) -> dict[str, list[str]]:
    found = {key: sorted(rows) for key, rows in view.rows_named(keys, _NAMESAKES).items()}
    for key, node in view.lookup(keys).items():
        found.setdefault(key, []).append(node)
    return found


def _accented(view: GraphView, plain: str) -> set[str]:
    """A short key keeps its accents, so `bjork` is also tried with one or two of them, as `björk` has."""
    if len(plain) > _SHORT or not plain.isascii():
        return set()
    keys = {plain}
    for _ in range(2):
        keys |= {
            key[:at] + it + key[at + 1 :] for key in keys for at, old in enumerate(key) for it in _FORMS.get(old, "")
        }
    return {node for found in _bearers(view, keys).values() for node in found}


def _letters(spelling: str) -> str:
    return "".join(filter(str.isalnum, spelling.casefold()))
