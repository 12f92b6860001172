"""Name keys: one string for all the ways in which a name is spelled."""

import re
import unicodedata
from functools import lru_cache
from hashlib import blake2b

from builder.language.evidence import MAX_NAME_LENGTH, PROPERTY_PREFIX, Mention
from builder.language.lexicon import is_common_noun, singular_phrase

MAX_KEY_LENGTH = MAX_NAME_LENGTH * 2 // 3
_MAX_QUALIFIER_LENGTH = MAX_NAME_LENGTH - MAX_KEY_LENGTH - 2
_LONGEST_ACCENTED_KEY = 6
"""An accent is often all that parts two short names (Mâcon, Macon; rosé, rose), and hardly ever two long ones."""

_KOREAN_FORM = r"\([주유사재]\)|주식 ?회사|유한 ?(?:책임 ?)?회사|[사재]단 ?법인"
_KOREAN_FORMS = re.compile(rf"^(?:{_KOREAN_FORM})|(?:{_KOREAN_FORM})$")
_LATIN_FORMS = frozenset(
    ["inc", "incorporated", "corp", "corporation", "co", "ltd", "limited", "llc", "llp", "plc", "gmbh", "pty"]
)
# Signs that tell names apart stay: C++, C#, B+, and the point in 1.5.
_PUNCTUATION = re.compile(r"(?!(?<=[\w+#])[+#]|(?<=\d)\.\d)[\W_]")
_SILENT = re.compile("[™ʻʼʹʾʿㆍ\u119e]")
_LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_VIETNAMESE = re.compile(r"[ơư\u1ea0-\u1ef9]")
_STROKED = str.maketrans("øłđðħı", "olddhi")


def name_key(spelling: str, proper: bool) -> str:
    """The key of a name, from its spelling alone; "" if it holds no letter or digit.

    Spacing, case, width, punctuation, a leading "the" and company forms do not count.
    Only a common noun loses its plural.
    """
    plain = spelling.isascii()
    text = spelling.lower() if plain else _fold(spelling)
    if not proper:
        text = singular_phrase(text)
    if text.isalnum():
        key = text
    else:
        key = "".join(_core_words(text.replace("&", " and ").split(), proper))
        if not key.isalnum():
            key = _PUNCTUATION.sub("" if plain else _keep_mark, key)
    if not plain and len(key) > _LONGEST_ACCENTED_KEY and not _VIETNAMESE.search(key):
        key = unaccented(key)
    return key if len(key) <= MAX_KEY_LENGTH else _capped(key, MAX_KEY_LENGTH)


def qualified(key: str, qualifier: str) -> str:
    """The identity of one of several namesakes: `mercury(planet)`."""
    mark = _capped(name_key(qualifier, True), _MAX_QUALIFIER_LENGTH)
    return f"{key}({mark})" if mark else key


def unqualified(name: str) -> str:
    """The key within an identity: the `mercury` of `mercury(planet)`."""
    return name.partition("(")[0]


def abbreviates(short: str, full: str) -> bool:
    """Whether the letters of `short` all stand in `full`, in order, with others between or around them."""
    rest = iter(full)
    return len(short) < len(full) and all(letter in rest for letter in short)


@lru_cache(maxsize=1 << 13)
def predicate(spelling: str) -> Mention:
    """The property of that spelling."""
    return Mention(PROPERTY_PREFIX + name_key(spelling, True), spelling[:MAX_NAME_LENGTH], "property")


def unaccented(text: str) -> str:
    """Lower-case text without the accents on its Latin letters."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", text))).translate(_STROKED)


def _fold(spelling: str) -> str:
    text = unicodedata.normalize("NFKC", _SILENT.sub("", spelling)).casefold().strip()
    return _KOREAN_FORMS.sub("", text).strip() or text


def _core_words(words: list[str], proper: bool) -> list[str]:
    while proper and len(words) > 1 and words[-1].strip(".,").rpartition(".,")[2] in _LATIN_FORMS:
        words.pop()
        if len(words) > 1 and words[-1] == "and":
            words.pop()
    # "The Actor" is a film, and must not become the class of actors.
    if len(words) > 1 and words[0] == "the" and not (proper and len(words) == 2 and is_common_noun(words[1])):
        return words[1:]
    return words


def _keep_mark(match: re.Match[str]) -> str:
    """The vowel signs of Thai and Indic scripts are letters to their readers, but not to `\\w`."""
    return match[0] if "\u0900" <= match[0] < "\u2000" and unicodedata.category(match[0])[0] == "M" else ""


def _capped(key: str, limit: int) -> str:
    if len(key) <= limit:
        return key
    return key[: limit - 16] + blake2b(key.encode(), digest_size=8).hexdigest()
