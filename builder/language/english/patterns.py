"""Statements that need no verb: lists of examples, appositions, dates of life and addresses."""

import re

from builder.language.analysis import TOPIC
from builder.language.english.aliases import read_abbreviations, read_other_name
from builder.language.english.classes import PERSON, PLACE, RELATIONAL, broad_class, class_at, common, exact_class_at
from builder.language.english.names import COUNTRIES, STATES
from builder.language.english.objects import relate_names
from builder.language.english.sentence import NAME, PHRASE, Sentence
from builder.language.english.tokens import CODES
from builder.language.evidence import Mention

_ITEM = rf"(?:t?{NAME}(?:\([^()]{{1,8}}\))?(?![ns'])|a?{PHRASE}(?![nsoE'\"]))"
_ITEMS = re.compile(rf"(?P<item>{_ITEM})(?P<link>,?[c|]|,)?")
_EXAMPLES = re.compile(r"s,?(?P<cue>qp|p|r)(?=[atjns\"E])")  # metals such as; cities, including
# iron, tin and other metals
_OTHERS = re.compile(rf"(?<![jdgnA])(?P<items>(?:{_ITEM},){{0,6}}{_ITEM}),?[c|]q(?P<kind>[jn]{{0,3}}s)(?![ns])")
# Our products include; two types of fuel:
_LISTING = re.compile(r"(?:u(?P<ours>[jn]{0,3}s)|(?:ub)?[tq2j]{0,3}(?P<types>s)o(?P<kind>[jn]{0,2}[ns]))[v:]")
_KIND = re.compile(r"[jn]{0,3}s$")
_AFTER_NAME = re.compile(r"E=*+\"?(?=[(,])")
_DESCRIBED = re.compile(r"n\"?E")  # poet Ann Lee
_NOUNS_BEFORE = re.compile(r"[jn]{0,3}n$")
# (3 May 1901, Oslo - 1980)
_LIFE = re.compile(r"(?<=[(;,d])(?P<born>@=*|Y)(?:[,p][E=,]{1,9})?(?:-(?P<died>@=*|Y)(?:[,p][E=,]{1,9})?\)|(?=[p);]))")
_APPOSITION = re.compile(r",(?P<article>[at])?(?P<phrase>(?:[j1]|E=*){0,3}n{1,4})(?P<next>[o,.])")  # , a Danish poet,
_OFFICE = re.compile(r"\(j{0,2}n(?=\))|,j{0,2}n(?=\.|,[^c|E])")
_SECOND_NOUN = re.compile(r"s[po4c][atqjE=]*$")  # parts of the
_MODIFIES = re.compile(r"=*+[nsj']")
_WAS = re.compile(r"(?:,[^,]{0,12})?,?b")
_LONGEST_BRACKET = 60
_CUES = frozenset(["such", "including", "especially", "notably"])
_STILL_TO_COME = re.compile(r"[jnsE=,]{1,12}(?:[c|][jnsE=]{1,4})?[bvl]")  # apples and pears are
_ADDRESS = re.compile(r",E=*+(?![ns']|,?[c|]t?E)")  # , Oregon


def read_patterns(sentence: Sentence) -> None:
    line = sentence.line
    shape, start, end = line.shape, sentence.start, sentence.end
    denial = shape.find("!", start, end)
    end = end if denial < 0 else denial
    for match in _AFTER_NAME.finditer(shape, start, end):
        name = line.names[match.start()]
        if shape[match.end()] == "(":
            _life_dates(sentence, name, match.end())
        elif not _address(sentence, name, match.start(), match.end()):
            _apposition(sentence, name, match)
        read_office(sentence, name, match.end())
        read_other_name(sentence, name, match.end())
    for match in _DESCRIBED.finditer(shape, start, end):
        _description(sentence, match)
    for match in _EXAMPLES.finditer(shape, start, end):
        _examples(sentence, match)
    if listing := _LISTING.match(shape, start, end):
        _listing(sentence, listing)
    if shape.find("cq", start, end) >= 0 or shape.find("|q", start, end) >= 0:
        _and_others(sentence, end)
    if shape.find("(", start, sentence.end) >= 0:
        read_abbreviations(sentence)


def _examples(sentence: Sentence, match: re.Match[str]) -> None:
    """ "metals such as iron and tin", "cities, including Oslo"."""
    line = sentence.line
    cue = line.words[match.start("cue")]
    # "like" is the verb in "dogs like bones", but not in "fruits like apples are sweet".
    if cue not in _CUES and not (cue == "like" and _STILL_TO_COME.match(line.shape, match.end(), sentence.end)):
        return
    phrase = _KIND.search(line.shape, max(sentence.start, match.start() - 3), match.start() + 1)
    # In "parts of engines, including valves" the examples may belong to either noun.
    if not phrase or _SECOND_NOUN.search(line.shape, max(sentence.start, phrase.start() - 6), phrase.start()):
        return
    if kind := class_at(line, *phrase.span()):
        _members(
            sentence, kind, match.end(), sentence.end, names_only=cue not in ("such", "like") and match[0][1] != ","
        )


def _listing(sentence: Sentence, match: re.Match[str]) -> None:
    """ "Our products include pumps and valves", "There are two types of pump: gear pumps and screw pumps"."""
    line = sentence.line
    if match["ours"]:
        phrase, is_cue = match.span("ours"), line.words[sentence.start] == "our"
    else:
        phrase, is_cue = match.span("kind"), line.words[match.start("types")] in ("types", "kinds")
    if is_cue and line.words[match.end() - 1] in ("include", ":") and (kind := class_at(line, *phrase)):
        _members(sentence, kind, match.end(), sentence.end, names_only=False)


def _and_others(sentence: Sentence, end: int) -> None:
    """ "iron, tin and other metals"."""
    line = sentence.line
    for match in _OTHERS.finditer(line.shape, sentence.start, end):
        if line.words[match.start("kind") - 1] == "other" and (kind := class_at(line, *match.span("kind"))):
            _members(sentence, kind, *match.span("items"), names_only=False)


def _members(sentence: Sentence, kind: Mention, position: int, end: int, names_only: bool) -> None:
    line, last, named = sentence.line, False, None
    while item := _ITEMS.match(line.shape, position, end):
        start, stop = item.span("item")
        is_name = "E" in item["item"]
        if named not in (None, is_name) or (names_only and not is_name):
            return
        member = line.names[line.shape.index("E", start)] if is_name else exact_class_at(line, start, stop)
        if member:
            sentence.is_a(member, kind)
        if last or not item["link"]:
            return
        position, last, named = item.end(), item["link"] != ",", is_name


def read_office(sentence: Sentence, name: Mention, position: int) -> None:
    """ "Ann Lee (Finance Director)" and "Ann Lee, Finance Director,"."""
    line = sentence.line
    match = _OFFICE.match(line.shape, position, sentence.end)
    if not match or name.kind != "entity" or sentence.types.get(name.name, PERSON) is not PERSON:
        return
    noun = line.text(match.end() - 1, match.end())
    is_office = noun == "Officer" or CODES[noun] == "T"
    if is_office and " " in name.spelling:
        sentence.is_a(name, common(" ".join(line.words[position + 1 : match.end()])))
        line.passage.classify(name, PERSON)


def _description(sentence: Sentence, match: re.Match[str]) -> None:
    """ "the poet Ann Lee", and 'the novel "Dune"'."""
    line, end = sentence.line, match.start() + 1
    name, noun = line.names[match.end() - 1], line.words[match.start()]
    broad = broad_class(noun)
    if not (broad or len(match[0]) == 3) or _MODIFIES.match(line.shape, match.end()) or name.kind != "entity":
        return
    known = sentence.types.get(name.name)
    phrase = _NOUNS_BEFORE.search(line.shape, max(sentence.start, end - 3), end)
    if phrase and (known is broad or known is None) and (kind := class_at(line, *phrase.span())):
        sentence.is_a(name, kind, quoted=len(match[0]) == 3)
        if broad:
            line.passage.classify(name, broad)


def _life_dates(sentence: Sentence, name: Mention, bracket: int) -> None:
    """ "(3 May 1901 – 1980)" and "(born 1950)"."""
    line = sentence.line
    close = line.shape.find(")", bracket, min(bracket + _LONGEST_BRACKET, sentence.end))
    match = _LIFE.search(line.shape, bracket + 1, close + 1)
    if not match:
        return
    # Titles and other names may stand between a subject and its dates.
    subject = sentence.subject
    person = subject if subject and bracket < sentence.verb and subject.name[0] != TOPIC else name
    cue, known = line.words[match.start() - 1], sentence.types.get(person.name)
    is_life = match["died"] and (known is PERSON or (known is None and "@" in match[0]))
    if cue in ("born", "died"):
        sentence.measure(person, f"{cue} on", *match.span("born"))
        line.passage.classify(person, PERSON)
    # Elsewhere, or of something else, two dates may bound a reign, a war or a run on television.
    elif is_life and line.shape[match.start() - 1] != "d" and _WAS.match(line.shape, close + 1):
        sentence.measure(person, "born on", *match.span("born"))
        sentence.measure(person, "died on", *match.span("died"))
        line.passage.classify(person, PERSON)


def _address(sentence: Sentence, name: Mention, start: int, comma: int) -> bool:
    """ "Salem, Oregon"."""
    line = sentence.line
    match = _ADDRESS.match(line.shape, comma, sentence.end)
    if not match or name.name in COUNTRIES or name.kind != "entity":
        return False
    region, types = line.names[comma + 1], sentence.types
    if not (region.name in COUNTRIES or (region.name in STATES and name.name not in STATES)):
        return False
    if types.get(name.name, PLACE) is PLACE and start > sentence.start and CODES[line.words[start]] != "D":
        sentence.relate(name, "located in", region)
        line.passage.classify(name, PLACE)
    return True


def _apposition(sentence: Sentence, name: Mention, after: re.Match[str]) -> None:
    """ "Ann Lee, a Danish poet," and "Ann Lee, daughter of Tom Reed"."""
    line = sentence.line
    match = _APPOSITION.match(line.shape, after.end(), sentence.end)
    if not match or name.kind != "entity":
        return
    noun, known = line.words[match.end("phrase") - 1].lower(), sentence.types.get(name.name)
    before = line.shape[after.start() - 1] if after.start() > sentence.start else ""
    if match["next"] == "o":
        # After "son of A, brother of B", the brother is not A.
        if (noun in RELATIONAL or broad_class(noun) is PERSON) and before not in ("o", "p", ",") and known is not PLACE:
            relate_names(sentence, name, f"{noun} of", match.end())
    elif match["article"] == "a" and before != "," and known in (None, broad_class(noun)):
        kind = class_at(line, *match.span("phrase"))
        if kind and (broad_class(noun) or not before or line.shape[sentence.start : after.start()] == "t"):
            sentence.is_a(name, kind)
