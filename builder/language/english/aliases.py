"""Where a text introduces a word of its own: other names, abbreviations and defined terms."""

import re

from builder.language.analysis import TOPIC
from builder.language.english.classes import EMPTY, class_at, common
from builder.language.english.names import anaphor
from builder.language.english.sentence import PHRASE, Sentence
from builder.language.english.tokens import CODES
from builder.language.evidence import Mention
from builder.language.keys import abbreviates
from builder.language.lexicon import singular_phrase, tags

_KNOWN_AS = re.compile(r'"?[,(]?r{0,2}(?P<verb>d)r?(?P<as>p)?t?"?(?P<name>E)=*+"?[,()]')  # , also known as Acme,
_SHORT_FORM = re.compile(r'\("?(?P<short>E)=*+"?[),;]')  # (WHO)
# , a Dutch firm (the "Supplier")
_DEFINED_TERM = re.compile(r'(?:,a[E=jn]{0,5}n)?\((?:[rdnp,]{0,4})t?"t?(?P<short>E)=*"\)')
# The term "Vessel" means
_DEFINITION = re.compile(r'(?:tn|[at])?(?:"(?P<quoted>[^"]{1,8})"|(?P<plain>E=*|[jn]{0,4}[ns]))(?=[bwsm])')
# Boiler: a vessel that
_ENTRY = re.compile(rf"(?P<term>E={{0,2}}|n{{0,2}}[ns])[:-][aF](?P<phrase>{PHRASE})(?=k|[dg][p4])")
_DEFINES = re.compile(r"(?:shall )?(?:means?|refers? to|(?:is|are) defined as) ")
_DEFINED_KIND = re.compile(rf"[wsmvbdp]{{1,3}}[aq](?P<phrase>{PHRASE})(?![ns',c|])")  # means any craft


def read_other_name(sentence: Sentence, name: Mention, position: int) -> None:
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


def read_abbreviations(sentence: Sentence) -> None:
    for match in _SHORT_FORM.finditer(sentence.line.shape, sentence.start + 1, sentence.end):
        _abbreviation(sentence, match)


def _abbreviation(sentence: Sentence, match: re.Match[str]) -> None:
    """ "World Health Organization (WHO)", the same the other way round, and "heat recovery ventilator (HRV)"."""
    line, bracket = sentence.line, match.start()
    short, full = line.names[match.start("short")], None
    if line.shape[bracket - 1] in "E=":
        full = line.names.get(line.shape.rfind("E", sentence.start, bracket))
        if full and len(full.spelling) < len(short.spelling):
            short, full = full, short
    letters = "".join(filter(str.isupper, short.spelling)).lower()
    if len(letters) < max(2, len(short.name) - 2):
        return
    if full is None:
        full = _spelled_out(line.words[max(sentence.start, bracket - len(letters)) : bracket], letters)
    if full is None or not _has_letters(full, letters):
        return
    line.passage.shorten(short.name, full)
    # Two letters, or an ordinary word, stand for too many things to be merged beyond this document.
    if len(letters) > 2 and tags().get(short.name, "")[:2] not in ("NN", "VB", "JJ") and short.name != full.name:
        sentence.state("alias", Mention(short.name, short.spelling, full.kind), None, full)


def _spelled_out(tokens: list[str], letters: str) -> Mention | None:
    """The class whose words, at the end of `tokens`, start with those letters."""
    for start in range(len(tokens)):
        phrase = " ".join(tokens[start:])
        if phrase.islower() and "".join(part[0] for part in phrase.replace("-", " ").split()) == letters:
            return common(singular_phrase(phrase))
    return None


def _has_letters(full: Mention, letters: str) -> bool:
    spelling = full.spelling.lower().removeprefix("the ")
    return spelling[0] == letters[0] and (letters == spelling or abbreviates(letters, spelling))


def _read_entry(sentence: Sentence, match: re.Match[str]) -> bool:
    """A glossary's "Boiler: a vessel that heats water"."""
    line, (start, end) = sentence.line, match.span("term")
    term, kind = common(singular_phrase(line.text(start, end).lower())), class_at(line, *match.span("phrase"))
    if not kind or not all(CODES[word.lower()] in "nsxzy" for word in line.words[start:end]) or term.name in EMPTY:
        return False
    line.names.pop(start, None)
    sentence.define(term)
    sentence.is_a(term, kind)
    return True


def read_definition(sentence: Sentence) -> bool:
    """'"Vessel" means a craft that', "Latency is defined as". Says whether the sentence is one of these."""
    line = sentence.line
    if not sentence.start and (entry := _ENTRY.match(line.shape, 0, sentence.end)) and _read_entry(sentence, entry):
        return True
    match = _DEFINITION.match(line.shape, sentence.start, sentence.end)
    if not match or not _DEFINES.match(line.passage.text, line.bounds[2 * match.end()]):
        return False
    start, end = match.span("quoted" if match["quoted"] else "plain")
    spelling = line.text(start, end)
    term = common(singular_phrase(spelling.lower() if spelling[1:2].islower() else spelling))
    if not term.name or not (match["quoted"] or (start not in line.names and class_at(line, start, end))):
        return False
    if start in line.names:
        # The document goes on to write the term with its capitals.
        line.passage.shorten(line.names[start].name, term)
        line.names[start] = term
    sentence.subject = term
    sentence.define(term)
    genus = _DEFINED_KIND.match(line.shape, match.end(), sentence.end)
    if genus and (kind := class_at(line, *genus.span("phrase"))):
        sentence.is_a(term, kind)
    return True
