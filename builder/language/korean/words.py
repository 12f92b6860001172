"""The word lists of words.toml."""

from builder.language.wordlists import word_lists

_LISTS = word_lists("korean/words.toml")

EMPTY = _LISTS["empty"]
POINTING = _LISTS["pointing"]
SHORT = _LISTS["short"]
THINGS = _LISTS["things"]
DEVICES = _LISTS["devices"]
GENRES = _LISTS["genres"]
MUTUAL = _LISTS["mutual"]
TRANSITIVE = _LISTS["transitive"]
FIRMS = _LISTS["firms"]
AGREEMENTS = _LISTS["agreements"]
DENYING = _LISTS["denying"]
TITLES = _LISTS["titles"]
HONORIFICS = _LISTS["honorifics"]
TITLE_LINKS = _LISTS["title_links"]
COMMON_SURNAMES = _LISTS["common_surnames"]
MODIFYING = _LISTS["modifying"]
OF_A_PLACE = _LISTS["of_a_place"]
SURNAMES = _LISTS["surnames"]
COUNTRIES = _LISTS["countries"]
REGIONS = _LISTS["regions"]
ORGANIZATIONS = _LISTS["organizations"]
BODIES = _LISTS["bodies"]
SOLE_BODIES = _LISTS["sole_bodies"]
SINO_KOREAN = frozenset("".join(_LISTS["sino_korean"]))
TRADES = _LISTS["trades"]
COMPLETING = _LISTS["completing"]
ATTRIBUTES = _LISTS["attributes"]
REPORTING = _LISTS["reporting"]
COMPANIES = _LISTS["companies"]
LINES_OF_BUSINESS = _LISTS["lines_of_business"]
GIVING = _LISTS["giving"]
GENERAL = _LISTS["general"]
NATIONWIDE = tuple(sorted(_LISTS["nationwide"]))
PLACES = _LISTS["places"]
PLACE_ENDINGS = _LISTS["place_endings"]
ORGANIZATION_ENDINGS = _LISTS["organization_endings"]
LAW_ENDINGS = tuple(sorted(_LISTS["law_endings"]))
METHODS = _LISTS["methods"]
STATE_BODIES = _LISTS["state_bodies"]
FORMULAIC = _LISTS["formulaic"]
RELATIONAL = _LISTS["relational"]
LIGHT = _LISTS["light"]
DATED = _LISTS["dated"]
LOOSE_SUFFIXES = _LISTS["loose_suffixes"]
DENIALS = _LISTS["denials"]
REAL_ENDINGS = _LISTS["real_endings"]
UNREAL_ENDINGS = _LISTS["unreal_endings"]
ASKING = tuple(sorted(_LISTS["asking"]))
COMPANY_FORMS = _LISTS["company_forms"]
SORTS = _LISTS["sorts"]
COMPONENTS = tuple(sorted(_LISTS["components"]))
TAKING = _LISTS["taking"]
HOLDING = _LISTS["holding"]
APPOINTING = _LISTS["appointing"]
BELONGING = _LISTS["belonging"]
KIN = _LISTS["kin"]
OFFICES = _LISTS["offices"]
JOINING_ENDINGS = _LISTS["joining_endings"]
AFTERWARDS = _LISTS["afterwards"]
PARTNERS = {name.removeprefix("partner "): verbs for name, verbs in _LISTS.items() if name.startswith("partner ")}


def is_sino_korean(word: str) -> bool:
    return SINO_KOREAN.issuperset(word)


def ending(word: str, endings: frozenset[str]) -> str:
    """The longest of the endings, of two letters or more, that the word has; else ""."""
    for start in range(max(0, len(word) - 7), len(word) - 1):
        if word[start:] in endings:
            return word[start:]
    return ""
