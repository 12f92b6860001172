"""Finds a sentence's subject: a name, a kind of thing, or a word that points back at one."""

import re

from builder.language.analysis import TOPIC
from builder.language.english.capitals import note_verb
from builder.language.english.classes import ORGANIZATION, PERSON, RELATIONAL, class_at, exact_class_at
from builder.language.english.clauses import read_predicates
from builder.language.english.copulas import read_copula
from builder.language.english.names import anaphor
from builder.language.english.objects import relate_names, relate_value
from builder.language.english.patterns import read_office
from builder.language.english.sentence import BRACKET, PHRASE, Sentence
from builder.language.evidence import Mention
from builder.language.lexicon import singular, words

# Later,; In 1901; Born in Oslo,
_OPENER = r"(?:r,?|[p4][^,bdwlk]{1,10},|p[@Y]=*|(?P<fronted>d[p4][^bwlk]{1,16}?),(?=[eit]))?"
_DESCRIBED = r"t?(?:E=*+(?=[jn]{0,3}[nTN]E))?[njTNQ]{0,3}"  # the Danish poet
# A pronoun, a name, "her father" or a noun phrase; then any aside; then a verb.
_SUBJECT = re.compile(
    rf"{_OPENER}(?:(?P<pronoun>[eiu])|{_DESCRIBED}\"?(?P<name>E)=*+\"?"
    rf"|(?P<owner>h|E=*+')j?(?P<role>n),?(?:(?P<kin>E)=*+)?|(?P<article>[atq])?(?P<phrase>{PHRASE}))"
    rf"(?P<aside>{BRACKET}{{0,2}}(?:,(?:k[^,]{{1,24}}|[^,bwlk][^,bwl]{{0,23}}?{BRACKET}?),|,)?{BRACKET}?)(?=r{{0,2}}[bdwlvm])"
)
# A reference work piles up titles and other names before its first verb: "Ann Lee (born 1901), Lady of Kent, was".
_INTRODUCED = re.compile(
    rf'{_DESCRIBED}"?(?P<name>E)=*+"?(?=[(,"]|E|t?o?E)(?:{BRACKET}|[^bwlk(;eiuh]){{1,32}}?(?:,[ei])?(?=b[rat2])'
)
_SEVERAL = re.compile(r"(?:t?E=*+,){0,8}t?E=*+,?ct?E=*+(?=b)")  # Acme, Helix and Borealis are
_PLURAL = re.compile(r"[jn]{0,3}s")
# Pumps and valves are machines
_SEVERAL_KINDS = re.compile(r"(?:[jn]{0,3}s,){0,8}[jn]{0,3}s,?c[jn]{0,3}s(?=b[jn]{0,3}s[.kp4d])")
_ATTRIBUTES = words("nouns", "attributes")
_GENERIC_ARTICLES = ("", "a", "an", "every", "each", "all")


def read_subject(sentence: Sentence) -> None:
    """Set the sentence's subject, if it has one that can be named, and record what is said of it."""
    line, shape, start, end = sentence.line, sentence.line.shape, sentence.start, sentence.end
    match = _SUBJECT.match(shape, start, end)
    if not match or (match["name"] and shape[match.end()] != "b" and match["aside"]):
        introduced = _INTRODUCED.match(shape, start, end)
        if introduced and line.words[introduced.end()] in ("is", "was"):
            _read(sentence, line.names[introduced.start("name")], introduced.end(), named=True)
            return
    if not match:
        if several := _SEVERAL.match(shape, start, end):
            for position in range(start, several.end()):
                if shape[position] == "E":
                    read_copula(sentence, line.names[position], several.end())
        elif (several := _SEVERAL_KINDS.match(shape, start, end)) and line.words[several.end()] == "are":
            for phrase in _PLURAL.finditer(shape, start, several.end()):
                if kind := exact_class_at(line, *phrase.span()):
                    read_copula(sentence, kind, several.end())
    elif subject := _subject(sentence, match):
        if match["fronted"]:
            read_predicates(sentence, subject, match.start("fronted"))
        if match["aside"][:2] in (",d", ",r"):
            read_predicates(sentence, subject, match.start("aside"))
        elif match["aside"][:2] == ",k" and match["name"]:
            read_predicates(sentence, subject, match.start("aside") + 2)
        if match["name"] and match["aside"]:
            read_office(sentence, subject, match.start("aside"))
        _read(sentence, subject, match.end(), named=bool(match["name"]))


def _read(sentence: Sentence, subject: Mention, verb: int, named: bool) -> None:
    sentence.subject, sentence.verb = subject, verb
    note_verb(sentence.line.passage.analysis, subject, sentence.line.words[verb])
    read_predicates(sentence, subject, verb)
    discourse, broad = sentence.discourse, sentence.types.get(subject.name)
    if named and (
        broad is PERSON
        or (broad is None and not discourse.gender and '"' not in sentence.line.shape[sentence.start : verb])
    ):
        discourse.person = subject
    if subject.kind == "class" or (named and broad is not PERSON):
        discourse.thing = subject


def _subject(sentence: Sentence, match: re.Match[str]) -> Mention | None:
    line, discourse = sentence.line, sentence.discourse
    if match["name"]:
        return line.names[match.start("name")]
    if match["pronoun"] == "u":
        # "We make pumps", in a document about a company.
        return anaphor("company") if line.words[match.start("pronoun")] == "we" else None
    if match["pronoun"]:
        return discourse.thing if match["pronoun"] == "i" else discourse.he_or_she(line.words[match.start("pronoun")])
    if match["owner"]:
        return _owned(sentence, match)
    start, end = match.span("phrase")
    article, verb = line.words[start - 1] if match["article"] else "", line.words[match.end()]
    if article in ("the", "this"):
        kind = class_at(line, start, end)
        noun = singular(line.words[end - 1])
        if noun in _ATTRIBUTES and line.shape[match.end()] == "b" and end - start == 1:
            # Two bare words that nothing has typed may well be a person, and "the budget" is not theirs.
            if discourse.thing and not _may_be_person(sentence, discourse.thing):
                relate_value(sentence, discourse.thing, noun, match.end() + 1)
            return None
        key = kind.name if kind else noun
        discourse.thing = discourse.kinds.get(key) or _firm(sentence, key) or anaphor(key)
        return discourse.thing
    # "A storm hit Oslo" tells of one storm.
    timeless = line.shape[match.end()] != "d" and verb not in ("was", "were", "had")
    return exact_class_at(line, start, end) if timeless and article in _GENERIC_ARTICLES else None


def _may_be_person(sentence: Sentence, name: Mention) -> bool:
    parts = name.spelling.split()
    return name.kind == "entity" and name.name not in sentence.types and len(parts) == 2 and parts[1].isalpha()


def _firm(sentence: Sentence, noun: str) -> Mention | None:
    """ "The company" is the named subject of the sentence before, unless that is known to be something else."""
    thing = sentence.discourse.thing
    if noun not in ("company", "firm") or thing is None or thing.kind != "entity" or thing.name[0] == TOPIC:
        return None
    return thing if sentence.types.get(thing.name, ORGANIZATION) is ORGANIZATION else None


def _owned(sentence: Sentence, match: re.Match[str]) -> Mention | None:
    """ "Her father, Tom Reed, was" and "Acme's founder is Tom Reed"."""
    line, start, discourse = sentence.line, match.start("owner"), sentence.discourse
    role, word = line.words[match.start("role")], line.words[start]
    owner = line.names.get(start) or (discourse.thing if word == "its" else discourse.he_or_she(word))
    if owner and role in RELATIONAL and match["kin"]:
        sentence.relate(owner, f"has {role}", line.names[match.start("kin")])
        return line.names[match.start("kin")]
    if owner and line.shape[match.end()] == "b":
        if role in _ATTRIBUTES:
            relate_value(sentence, owner, role, match.end() + 1)
        elif role in RELATIONAL:
            relate_names(sentence, owner, f"has {role}", match.end() + 1)
    return None
