"""Texts that are one name from end to end: titles, headings, cells and glossary terms."""

import re

from builder.language.analysis import Analysis, Passage
from builder.language.english.chains import CHAIN, NameKind, cut
from builder.language.english.classes import EMPTY, common
from builder.language.english.names import Named, entity
from builder.language.english.tokens import CODES, Line
from builder.language.evidence import MAX_NAME_LENGTH, Kind, Mention
from builder.language.lexicon import singular, singular_phrase, tags, words

_BOILERPLATE = words("names", "headings")
_NUMBERING = re.compile(
    r"(?:(?:Chapter|Section|Part|Article|Appendix|Step) \w{1,4}[.:]? (?:[-–] )?|\d\d?(?:\.\d\d?){1,4}\.? |\d\d?[.)] )"
)
_GENRE = re.compile(rf"(?i)(?<=\w)(?<!\ba)(?<!\bthe)(?: [-–]|:)? (?:{'|'.join(sorted(words('names', 'genres')))})$")
_LEAD_IN = re.compile(r"(?:Welcome [Tt]o|About|Introducing|Introduction [Tt]o) (?=[A-Z])")
_GENRE_ENDS = frozenset(genre.split()[-1].lower() for genre in words("names", "genres"))
_ORDERS = words("verbs", "orders")
_COMMON_PHRASE = re.compile(r"[jnxdgv]{0,4}[nsxzyg](?:o[jnx]{0,2}[nsxzy])?")
_PROPER_PHRASE = re.compile(r"[A-Z0-9](?:[A-Z0-9atopcf4&'/-]|,(?=[K1N]))*")
_DATED = re.compile(r" ?(?:\([^()]*\) )?(?:was|is an? (?:\d{4}|[A-Z]))")  # Comedy (1930) was; Comedy is a 1930
_LONGEST_TITLE = 24
_LONGEST_LABEL = 10
"""In tokens. A longer heading or cell is a sentence."""


def read_title(line: Line, body: str) -> Named | None:
    """What a title names. It is a kind of thing if `body` also writes it in lower case."""
    text = line.passage.text
    if len(line.words) > _LONGEST_TITLE or singular_phrase(text.lower()) in _BOILERPLATE:
        return None
    # An article about a work or a firm goes on to use its name. A heading in Title Case or CAPITALS need not.
    if len(line.words) > 1 and text not in body and body and not line.passage.qualifier and is_ordinary(line):
        is_plural = CODES[line.words[-1].lower()] in "sz" and " of " not in text
        if (is_plural or text.isupper()) and line.words[-1].title() not in body:
            lowered = _line(text.lower())
            if _is_common(lowered) and singular(lowered.words[-1]) not in EMPTY and "H" not in line.shape:
                return Named(common(singular_phrase(text.lower())))
    if _is_common(line) and not line.passage.qualifier:
        noun = singular_phrase(text.lower())
        # Sentence case shows it too: "Heat pumps".
        if line.shape[-1].islower() or (_is_lowered(noun, text, body) and not _is_named(text, body)):
            return Named(common(noun))
    return _proper(line)


def _is_lowered(noun: str, title: str, body: str) -> bool:
    return f" {noun}" in body or (" " in noun and noun.capitalize() in body) or body.startswith(f"{title} are ")


def _is_named(title: str, body: str) -> bool:
    """Whether the body treats the title as a proper name: capitalised inside a sentence, or as a work or a person."""
    return bool(_DATED.match(body.removeprefix(title))) or f" {title}" in body.replace(". ", ".").replace("A ", "")


def bare_title(line: Line, body: str) -> Line:
    """ "Aero X200 User Manual" is about the Aero X200, and "About Acme" about Acme, unless the text quotes it whole."""
    text = line.passage.text
    if (lead := _LEAD_IN.match(text)) and text[lead.end() :] in body and text.lower() not in body.lower():
        return _line(text[lead.end() :])
    genre = _GENRE.search(line.passage.text) if line.words[-1].lower() in _GENRE_ENDS else None
    return _line(line.passage.text[: genre.start()]) if genre else line


def read_heading(line: Line, body: str) -> Named | None:
    """Ordinary words in Title Case or CAPITALS are a proper name only if `body` also writes them so."""
    line = _unnumbered(line)
    text = line.passage.text
    if not is_ordinary(line):
        return read_label(line)
    if len(line.words) > 1 and _PROPER_PHRASE.fullmatch(line.shape) and text in body and not text.isupper():
        return _proper(line)
    named = read_label(_line(text.lower()) if text.isupper() else line)
    if named and named.name.kind == "class":
        last = singular(line.words[-1].lower())
        return None if last in EMPTY or last in _BOILERPLATE else named
    return named if named and (named.broad or named.name.heads) else None


def is_ordinary(line: Line) -> bool:
    """Whether every word is one that the language also writes in lower case."""
    return all(
        code in "QFHT"
        or not code.isupper()
        or (code == "P" and word.isupper() and len(word) > 3 and word.lower() in tags())
        for word, code in zip(line.words, line.shape, strict=True)
    )


def read_label(line: Line) -> Named | None:
    """What a heading or a cell names, if it is one name."""
    line = _unnumbered(line)
    noun = singular_phrase(line.passage.text.lower().rstrip(":"))
    if not line.words or len(line.words) > _LONGEST_LABEL or noun.rstrip(" 0123456789") in _BOILERPLATE:
        return None
    if (verb := line.words[0].lower()) in _ORDERS and CODES[verb] == "v":  # "Replace fuse"
        return None
    # Capitals prove nothing here, so ordinary words name a class, unless one of them makes a name: "State Bank".
    if _is_common(line) and not (len(line.shape) > 1 and line.shape[-1] in "HK") and "G" not in line.shape:
        if line.shape != "H" and (named := _proper(line)) and named.broad:
            return named
        return None if noun in EMPTY else Named(common(noun))
    if _PROPER_PHRASE.fullmatch(line.shape) and line.shape.strip("0Y1MWFRI-/") and line.shape != "Q":
        return _proper(line)
    return None


def _is_common(line: Line) -> bool:
    """Whether the words are all ordinary ones, and make a noun phrase."""
    if any(code in "PDJKRIM" for code in line.shape):
        return False
    return bool(_COMMON_PHRASE.fullmatch("".join(CODES[word.lower()] for word in line.words)))


def _proper(line: Line) -> Named | None:
    """The whole text as an entity, less an honorific that running text would also lose."""
    start, end = 0, len(line.words)
    kind: NameKind = "name" if line.shape != "Q" and _PROPER_PHRASE.fullmatch(line.shape) else "quoted"
    if line.shape[0] in "TNQ" and CHAIN.fullmatch(line.shape) and cut(line.shape)[0][1:] == (end, "person"):
        start, end, kind = cut(line.shape)[0]
    named = entity(line.text(start, end), line.shape[start:end], kind)
    return named if named.name.name else None


def _unnumbered(line: Line) -> Line:
    numbering = _NUMBERING.match(line.passage.text)
    return _line(line.passage.text[numbering.end() :]) if numbering else line


def _line(text: str) -> Line:
    return Line(Passage(text, 0, Analysis()))


def term(spelling: str, kind: Kind) -> Mention:
    """One class or entity, spelled as given."""
    if kind == "class":
        return common(spelling)
    return entity(spelling, _line(spelling[:MAX_NAME_LENGTH]).shape or "_", "term").name


def latin_name(spelling: str) -> Mention | None:
    """What a run of Latin words inside a Korean sentence names, if anything."""
    line = _line(spelling)
    # A form of "be" makes the words a sentence.
    if len(spelling) < 2 or not line.words or len(line.words) > _LONGEST_LABEL or "b" in line.shape:
        return None
    if not spelling.islower():
        named = _proper(line) if line.shape.strip("FRIW0Y") else None
        return named.name if named else None
    noun = singular_phrase(spelling)
    return common(noun) if len(noun) > 3 and noun not in EMPTY and _is_common(line) else None
