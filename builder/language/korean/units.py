"""Words, and the units that sentence patterns match.

Each unit has a one-letter code:

| Code | Unit |
|---|---|
| P, E, T, C, n | A person, another entity, a title, another class, a noun that names nothing |
| Q | A number with its unit, or a date |
| t, s, o, g | The particles 은/는, 이/가, 을/를, 의 |
| l, r, w, x | The particles 에 and 에서; 로 and 로서; 와/과; any other |
| &, e | A comma, a middle dot, 및 or 또는; 등 |
| y | The copula, before the unit of its ending |
| F, J, M, K | A verb that ends the sentence, joins a like clause (-고, -며), modifies a noun, or none of these |
| a, !, - | An adverb or determiner; a word of denial; any other sign |
"""

from typing import Literal, NamedTuple

from msgspec import Struct

from builder.language.evidence import Mention
from builder.language.keys import predicate

Mood = Literal["", "passive", "may", "unreal"]
"""Of a verb: "" if it states a fact or a duty."""


class Word(NamedTuple):
    """The nouns of one word, without its particles."""

    text: str
    parts: tuple[tuple[str, str], ...]
    """Each morpheme as written, with its tag."""


class Unit(Struct, frozen=True, gc=False):
    """A name, a particle or a verb with its auxiliaries."""

    code: str
    text: str
    """A noun as written; a verb's stem, without 하다 or 되다."""
    name: Mention | None = None
    broad: Mention | None = None
    mood: Mood = ""
    native: bool = False
    """The verb is not made from a noun."""
    duty: bool = False
    """The verb ends in -어야 하다."""
    faint: bool = False
    """A title that is also an action (감독, 대표) is mentioned only when a statement needs it."""


SIGN = Unit("-", "")


def verb_property(verb: Unit, permitted: bool = False) -> Mention:
    """설립, 만들다. A permission is not the deed, so 설치할 수 있다 gives 설치(가능)."""
    return predicate(verb.text + "다" * verb.native + "(가능)" * permitted)
