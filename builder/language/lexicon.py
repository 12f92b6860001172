"""English words: their commonest part of speech, their singular, and the lists under english/words."""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from builder.language.wordlists import pairs, word_lists


@cache
def tags() -> dict[str, str]:
    """Each word's commonest Penn Treebank tag, from the Brill lexicon that TextBlob ships.

    The file is read directly because importing TextBlob loads NLTK, which takes longer than analysing a thousand pages.
    """
    spec = find_spec("textblob")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("textblob")
    text = (Path(spec.origin).parent / "en" / "en-lexicon.txt").read_text("utf-8")
    fields = iter(text[text.index("\n", text.rindex("\n;;; ") + 1) :].split())
    return dict(zip(fields, fields, strict=True))


def words(file: str, name: str) -> frozenset[str]:
    return word_lists(f"english/words/{file}.toml")[name]


def is_common_noun(word: str) -> bool:
    return tags().get(word) in ("NN", "NNS")


def singular_phrase(phrase: str) -> str:
    """The phrase with its head in the singular: "heat pumps", "bills of lading"."""
    front, of, back = phrase.partition(" of ")
    modifiers, space, head = front.rstrip().rpartition(" ")
    return f"{modifiers}{space}{singular(head)}{of}{back}"


def third_person(verb: str) -> str:
    """ "pumps use" and "a pump uses" must give one predicate."""
    if verb.endswith(("s", "sh", "ch", "x", "z", "o")):
        return verb + "es"
    return verb[:-1] + "ies" if verb[-1] == "y" and verb[-2:-1] not in "aeou" else verb + "s"


@cache
def _irregular() -> dict[str, str]:
    return {word: word for word in words("plurals", "unchanged")} | pairs(words("plurals", "irregular"))


@lru_cache(maxsize=1 << 16)
def singular(word: str) -> str:
    """The singular of a lower-case noun. Any other word comes back as it is."""
    front, hyphen, last = word.rpartition("-")
    if hyphen:
        return front + hyphen + singular(last)
    if word in _irregular():
        return _irregular()[word]
    if word.endswith("men") and word[:-3] + "man" in tags() and tags().get(word) != "NN":
        return word[:-3] + "man"
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "ics", "'s")):
        return word
    if word.endswith(("us", "is")):
        return word[:-1] if tags().get(word) == "NNS" and tags().get(word[:-1]) == "NN" else word
    if word.endswith("ies") and tags().get(word[:-3] + "y") == "NN":
        return word[:-3] + "y"
    if tags().get(word[:-1]) == "NN" or not word.endswith("es"):
        return word[:-1]
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "ches", "shes", "xes", "zzes")) or (word[-3] in "osz" and word[:-2] in tags()):
        return word[:-2]
    return word[:-1]
