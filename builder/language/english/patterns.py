"""Statements that need no verb: lists of examples, appositions, brackets, addresses and defined terms."""

import re

from builder.language.analysis import TOPIC
from builder.language.english.classes import PERSON, PLACE, RELATIONAL, broad_class, class_at, common
from builder.language.english.names import COUNTRIES, STATES, anaphor
from builder.language.english.objects import relate_names
from builder.language.english.sentence import NAME, PHRASE, Sentence
from builder.language.english.tokens import CODES
from builder.language.evidence import Mention
from builder.language.lexicon import singular_phrase, tags

_ITEM = rf"(?:t?{NAME}(?:\([^()]{{1,8}}\))?(?![ns'])|a?{PHRASE}(?![nsoE'\"]))"
_ITEMS = re.compile(rf"(?P<item>{_ITEM})(?P<link>,?[c|]|,)?")
_EXAMPLES = re.compile(r"s,?(?P<cue>qp|p|r)(?=[atjns\"E])")
_OTHERS = re.compile(rf"(?P<items>(?:{_ITEM},){{0,6}}{_ITEM}),?[c|]q(?P<kind>[jn]{{0,3}}s)(?![ns])")
_KIND = re.compile(r"[jn]{0,3}s$")
_AFTER_NAME = re.compile(r"E=*+\"?(?=[(,])")
_DESCRIBED = re.compile(r"n\"?E")
_NOUNS_BEFORE = re.compile(r"[jn]{0,3}n$")
_LIFE = re.compile(r"(?<=[(;,d])(?P<born>@=*|Y)(?:[,p][E=,]{1,9})?(?:-(?P<died>@=*|Y)(?:[,p][E=,]{1,9})?\)|(?=[p);]))")
_APPOSITION = re.compile(r",(?P<article>[at])?(?P<phrase>(?:[j1]|E=*){0,3}n{1,3})(?P<next>[o,.])")
_ADDRESS = re.compile(r",(E)=*+(?![ns']|,?[c|]t?E)")
_KNOWN_AS = re.compile(r'"?[,(]?r{0,2}(?P<verb>d)r?(?P<as>p)?t?"?(?P<name>E)=*+"?[,)]')
_SHORT_FORM = re.compile(r'\("?(?P<short>E)"?[),;]')
_DEFINED_TERM = re.compile(r'\((?:[rdnp,]{0,4})t?"t?(?P<short>E)=*"\)')
_DEFINITION = re.compile(r'(?:tn|[at])?(?:"(?P<quoted>[^"]{1,8})"|(?P<plain>E=*|[jn]{0,4}[ns]))(?=[bwsm])')
_DEFINES = re.compile(r"(?:shall )?(?:means?|refers? to|(?:is|are) defined as) ")
_DEFINED_KIND = re.compile(rf"[wsmvbdp]{{1,3}}[aq](?P<phrase>{PHRASE})(?![ns',c|])")


def read_patterns(sentence: Sentence) -> None:
    line = sentence.line
    shape, start, end = line.shape, sentence.start, sentence.end
    denial = shape.find("!", start, end)
    end = end if denial < 0 else denial
    for match in _AFTER_NAME.finditer(shape, start, end):
        name = line.names[match.start()]
        if shape[match.end()] == "(":
            _life_dates(
                sentence,
                sentence.subject
                if sentence.subject and match.end() < sentence.verb and sentence.subject.name[0] != TOPIC
                else name,
                match.end(),
            )
        elif not _address(sentence, name, match.start(), match.end()):
            _apposition(sentence, name, match)
        _other_name(sentence, name, match.end())
    for match in _DESCRIBED.finditer(shape, start, end):
        _description(sentence, match)
    for match in _EXAMPLES.finditer(shape, start, end):
        _examples(sentence, match)
    if shape.find("cq", start, end) >= 0 or shape.find("|q", start, end) >= 0:
        _and_others(sentence, end)
    for match in _SHORT_FORM.finditer(shape, start + 1, sentence.end):
        _abbreviation(sentence, match)
    if denial < 0 and (match_ := _DEFINITION.match(shape, start, end)):
        _definition(sentence, match_)


def _examples(sentence: Sentence, match: re.Match[str]) -> None:
    """ "metals such as iron and tin", "cities, including Oslo"."""
    line = sentence.line
    cue = line.words[match.start("cue")]
    if cue not in ("such", "including", "especially", "notably"):
        return
    phrase = _KIND.search(line.shape, max(sentence.start, match.start() - 3), match.start() + 1)
    # In "parts of engines, including valves" the examples may belong to either noun.
    if not phrase or _SECOND_NOUN.search(line.shape, max(sentence.start, phrase.start() - 6), phrase.start()):
        return
    if kind := class_at(line, *phrase.span()):
        _members(sentence, kind, match.end(), sentence.end, names_only=cue != "such" and match[0][1] != ",")


_SECOND_NOUN = re.compile(r"s[po4c][atqjE=]*$")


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
        member = line.names[line.shape.index("E", start)] if is_name else class_at(line, start, stop)
        if member:
            sentence.is_a(member, kind)
        if last or not item["link"]:
            return
        position, last, named = item.end(), item["link"] != ",", is_name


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
        sentence.is_a(name, kind)
        if broad:
            line.passage.classify(name, broad)


_MODIFIES = re.compile(r"=*+[nsj']")


def _life_dates(sentence: Sentence, name: Mention, bracket: int) -> None:
    """ "(3 May 1901 – 1980)" and "(born 1950)"."""
    line = sentence.line
    close = line.shape.find(")", bracket, sentence.end)
    match = _LIFE.search(line.shape, bracket + 1, close + 1)
    if not match:
        return
    cue = line.words[match.start() - 1]
    if cue in ("born", "died"):
        sentence.measure(name, f"{cue} on", *match.span("born"))
    # Bare years may be a reign or a run on television, unless the sentence goes on to say who this was.
    elif match["died"] and line.shape[match.start() - 1] != "d" and _WAS.match(line.shape, close + 1):
        if "@" not in match[0] and sentence.types.get(name.name) is not PERSON:
            return
        if sentence.types.get(name.name, PERSON) is not PERSON:
            return
        sentence.measure(name, "born on", *match.span("born"))
        sentence.measure(name, "died on", *match.span("died"))
    else:
        return
    line.passage.classify(name, PERSON)


_WAS = re.compile(r"(?:,[^,]{0,12})?,?b")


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
    noun, known = line.words[match.end("phrase") - 1], sentence.types.get(name.name)
    before = line.shape[after.start() - 1] if after.start() > sentence.start else ""
    if match["next"] == "o":
        # After "son of A, brother of B", the brother is not A.
        if noun in RELATIONAL and before not in ("o", "p", ",") and known is not PLACE:
            relate_names(sentence, name, f"{noun} of", match.end())
    elif match["article"] == "a" and before != "," and known in (None, broad_class(noun)):
        kind = class_at(line, *match.span("phrase"))
        if kind and (broad_class(noun) or not before):
            sentence.is_a(name, kind)


def _other_name(sentence: Sentence, name: Mention, position: int) -> None:
    """'Acme Ltd (the "Supplier")', and "Acme Ltd, also known as Acme Pumps,"."""
    line = sentence.line
    if match := _DEFINED_TERM.match(line.shape, position, sentence.end):
        short = line.names[match.start("short")]
        line.passage.shorten(short.name, name)
        line.passage.shorten(anaphor(short.spelling.lower()).name, name)
    elif (match := _KNOWN_AS.match(line.shape, position, sentence.end)) and match["as"]:
        other = line.names[match.start("name")]
        if line.words[match.start("verb")] == "known" and line.words[match.start("as")] == "as" and other != name:
            line.passage.shorten(other.name, name)
            if " " in other.spelling and name.name[0] != TOPIC:
                sentence.state("alias", other, None, name)


def _abbreviation(sentence: Sentence, match: re.Match[str]) -> None:
    """ "World Health Organization (WHO)", "heat recovery ventilator (HRV)"."""
    line, bracket = sentence.line, match.start()
    short = line.names[match.start("short")]
    letters = [letter.lower() for letter in short.spelling if letter.isupper()]
    if len(letters) < 2 or len(letters) < len(short.name) - 2:
        return
    start = line.shape.rfind("E", sentence.start, bracket)
    if line.shape[bracket - 1] in "E=" and start >= 0 and "@" not in line.shape[start:bracket]:
        full = line.names[start]
        initials = iter(full.spelling.lower())
        if not all(letter in initials for letter in letters) or full.name.removeprefix("the")[0] != letters[0]:
            return
    else:
        phrase = " ".join(line.words[max(sentence.start, bracket - len(letters)) : bracket])
        pieces = phrase.replace("-", " ").split()[-len(letters) :]
        if [piece[0] for piece in pieces] != letters or not phrase.islower():
            return
        full = common(singular_phrase(phrase[phrase.find(pieces[0]) :]))
    line.passage.shorten(short.name, full)
    # Two letters, or an ordinary word, stand for too many things to be merged beyond this document.
    if (
        len(letters) > 2
        and CODES[short.name] not in "sxzyvj"
        and tags().get(short.name) != "NN"
        and short.name != full.name
    ):
        sentence.state("alias", Mention(short.name, short.spelling, full.kind), None, full)


def _definition(sentence: Sentence, match: re.Match[str]) -> None:
    """'"Vessel" means a craft that', "Latency is defined as"."""
    line = sentence.line
    if not _DEFINES.match(line.passage.text, line.bounds[2 * match.end()]) or line.words[-1] == ":":
        return
    start, end = match.span("quoted" if match["quoted"] else "plain")
    spelling = line.text(start, end)
    if start in line.names and not match["quoted"] and not spelling.istitle():
        return
    term = common(singular_phrase(spelling.lower() if spelling[1:2].islower() else spelling))
    if not term.name or (not match["quoted"] and not line.names.get(start) and not class_at(line, start, end)):
        return
    if start in line.names:
        line.names[start] = term
    sentence.define(term)
    genus = _DEFINED_KIND.match(line.shape, match.end(), sentence.end)
    if genus and (kind := class_at(line, *genus.span("phrase"))):
        sentence.is_a(term, kind)
