"""The broad classes that a text implies without spelling them, as each language names them."""

from msgspec import Struct

from builder.language.evidence import Mention


class BroadClasses(Struct, frozen=True):
    person: Mention
    organization: Mention
    place: Mention


def _implied(word: str) -> Mention:
    return Mention(word, word, "class", (), "implied")


ENGLISH = BroadClasses(_implied("person"), _implied("organization"), _implied("place"))
KOREAN = BroadClasses(_implied("인물"), _implied("조직"), _implied("장소"))
LAW = _implied("법령")
OTHER = Mention("", "", "class")
"""Of a name that the text shows to be none of the above."""

PEOPLE = (ENGLISH.person, KOREAN.person)
ORGANIZATIONS = (ENGLISH.organization, KOREAN.organization)
