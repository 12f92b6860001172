"""Common noun phrases as classes, and the heads through which a class finds its parent."""

import re
from functools import lru_cache

from builder.language.broad import ENGLISH
from builder.language.english.tokens import CODES, Line
from builder.language.evidence import MAX_NAME_LENGTH, Mention
from builder.language.keys import name_key
from builder.language.lexicon import is_common_noun, singular, words

PERSON, ORGANIZATION, PLACE = ENGLISH.person, ENGLISH.organization, ENGLISH.place

EMPTY = words("nouns", "empty")
RELATIONAL = words("nouns", "relational")
AMBIGUOUS = words("nouns", "ambiguous")
_PASSING = words("nouns", "passing")
_CLASSIFYING = words("nouns", "classifying")
_NOT_HEADS = words("nouns", "not heads")
_FIXED = {tuple(phrase.split()) for phrase in words("nouns", "fixed")}
_AFTER_A_NAME = words("nouns", "after a name")
_PRIVATIVE = words("nouns", "privative")
_PREFIX = re.compile("|".join(sorted(words("nouns", "prefixes"))))
_BROAD = {noun: broad for broad in (PERSON, PLACE, ORGANIZATION) for noun in words("nouns", broad.name)}
_PERSON_ENDINGS = tuple(sorted(words("nouns", "person endings")))
_NOT_PEOPLE = words("nouns", "not people")
_RELATING_ENDINGS = tuple(sorted(words("nouns", "relating endings")))
_AFTER_HEAD = re.compile(r" (?:of|for|in|on|to|with|from|by|at|against|under|de|au|à|al|alla|con) | ?\(")
_LONGEST_COMPOUND = 3
_MOST_HEADS = 6


def class_at(line: Line, start: int, end: int) -> Mention | None:
    """The class that a run of modifiers and nouns names, if it is worth a node."""
    start = max(start, end - _LONGEST_COMPOUND - 1)
    return _phrase_class(tuple(line.words[start:end]), line.shape[max(start - 1, 0) : end])


def exact_class_at(line: Line, start: int, end: int) -> Mention | None:
    """The same with every modifier kept, for a class that something is said of: not all wine is what red wine is."""
    start += line.shape[start] == "a"
    kind = class_at(line, start, end)
    if not kind or kind.spelling.count(" ") == end - start - 1:
        return kind
    if end - start > _LONGEST_COMPOUND + 1 or not _PASSING.isdisjoint(line.words[start:end]):
        return None
    return common(" ".join([*line.words[start : end - 1], singular(line.words[end - 1])]))


@lru_cache(maxsize=1 << 16)
def _phrase_class(phrase: tuple[str, ...], shape: str) -> Mention | None:
    """`shape` ends with the phrase's codes, and starts one earlier."""
    head = singular(phrase[-1])
    if head in EMPTY or head in RELATIONAL or len(head) < 2 or not head[-1].isalpha():
        fixed = (*phrase[-2:-1], head)
        return common(" ".join(fixed)) if fixed in _FIXED else None
    kept = [head]
    for word, code, before in zip(phrase[-2::-1], shape[-2::-1], shape[-3::-1] + ".", strict=False):
        if word in _PASSING or word in RELATIONAL or (word in _AFTER_A_NAME and before in "E="):
            break
        if code == "n" and before in "02":
            break  # a five year lease
        if len(kept) == _LONGEST_COMPOUND:
            # The cut may part a compound: "science fiction action film" is no "fiction action film".
            if code == "n":
                kept.pop()
            break
        if code == "n" or is_classifying(word, code):
            kept.append(word)
        if code != "n":
            break
    return common(" ".join(reversed(kept)))


@lru_cache(maxsize=1 << 16)
def common(spelling: str) -> Mention:
    """A class spelled just so."""
    return Mention(name_key(spelling, False), spelling[:MAX_NAME_LENGTH], "class", _heads(spelling.lower()))


def is_classifying(word: str, code: str) -> bool:
    """Whether a modifier that is no noun makes a subclass: "electric" does, "little" does not."""
    return word in _CLASSIFYING or (code == "j" and word.endswith(_RELATING_ENDINGS))


def broad_class(noun: str) -> Mention | None:
    """Person, organization or place, if every such thing is one."""
    if noun in _BROAD:
        return _BROAD[noun]
    return PERSON if len(noun) > 5 and noun.endswith(_PERSON_ENDINGS) and noun not in _NOT_PEOPLE else None


def _heads(phrase: str) -> tuple[str, ...]:
    """Keys of the phrase with ever fewer modifiers: "air source heat pump", "source heat pump", "heat pump", "pump"."""
    if len(phrase) > MAX_NAME_LENGTH:
        return ()
    core = _AFTER_HEAD.split(phrase, 1)[0]
    parts = core.split()
    if not parts or parts[0] in _PRIVATIVE:
        return ()
    parts[-1] = singular(parts[-1])
    found = []
    for start in range(len(parts)):
        rest = " ".join(parts[start:])
        if start or core != phrase:
            found.append(rest)
        if rest in _NOT_HEADS:
            break
    else:
        found += _inner_head(parts[-1])
        if (broad := broad_class(parts[-1])) and parts[-1] not in AMBIGUOUS and broad.name != parts[-1]:
            found.append(broad.name)
    return tuple(filter(None, (name_key(head, False) for head in found[-_MOST_HEADS:])))


def _inner_head(word: str) -> list[str]:
    """The head of a compound written as one word: biochemistry, singer-songwriter."""
    front, hyphen, back = word.rpartition("-")
    if hyphen:
        return (
            [back]
            if back and front not in _PRIVATIVE and front and CODES[front] in "nx" and is_common_noun(back)
            else []
        )
    prefix = _PREFIX.match(word)
    return [word[prefix.end() :]] if prefix and len(word) - prefix.end() > 5 else []
