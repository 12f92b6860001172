"""The word lists of words.toml."""

import tomllib
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))


def _words(name: str) -> frozenset[str]:
    return frozenset(_LISTS[name].split())


EMPTY = _words("empty")
POINTING = _words("pointing")
SHORT = _words("short")
THINGS = _words("things")
DEVICES = _words("devices")
GENRES = _words("genres")
MUTUAL = _words("mutual")
TRANSITIVE = _words("transitive")
FIRMS = _words("firms")
AGREEMENTS = _words("agreements")
DENYING = _words("denying")
TITLES = _words("titles")
HONORIFICS = _words("honorifics")
TITLE_LINKS = _words("title_links")
COMMON_SURNAMES = _words("common_surnames")
MODIFYING = _words("modifying")
OF_A_PLACE = _words("of_a_place")
SURNAMES = _words("surnames")
COUNTRIES = _words("countries")
REGIONS = _words("regions")
ORGANISATIONS = _words("organisations")
BODIES = _words("bodies")
SOLE_BODIES = _words("sole_bodies")
SINO_KOREAN = frozenset(_LISTS["sino_korean"]) - {"\n"}
TRADES = _words("trades")
COMPLETING = _words("completing")
ATTRIBUTES = _words("attributes")
REPORTING = _words("reporting")
COMPANIES = _words("companies")
LINES_OF_BUSINESS = _words("lines_of_business")
GIVING = _words("giving")
GENERAL = _words("general")
NATIONWIDE = tuple(sorted(_words("nationwide")))
PLACES = _words("places")
PLACE_ENDINGS = _words("place_endings")
ORGANISATION_ENDINGS = _words("organisation_endings")
LAW_ENDINGS = tuple(sorted(_words("law_endings")))
METHODS = _words("methods")
STATE_BODIES = _words("state_bodies")
FORMULAIC = _words("formulaic")
RELATIONAL = _words("relational")
LIGHT = _words("light")
DATED = _words("dated")
PARTNERS = {particle: frozenset(verbs.split()) for particle, verbs in _LISTS["partners"].items()}


def is_sino_korean(word: str) -> bool:
    return SINO_KOREAN.issuperset(word)


def ending(word: str, endings: frozenset[str]) -> str:
    """The longest of the endings, of two letters or more, that the word has; else ""."""
    for start in range(max(0, len(word) - 7), len(word) - 1):
        if word[start:] in endings:
            return word[start:]
    return ""
