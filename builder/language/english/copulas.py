"""What a subject is: "is a Danish poet and painter", "was the son of", "is a town in"."""

import re

from builder.language.analysis import TOPIC
from builder.language.broad import OTHER
from builder.language.english.classes import AMBIGUOUS, EMPTY, PERSON, PLACE, RELATIONAL, broad_class, class_at
from builder.language.english.objects import CLASS_OBJECT, relate_classes, relate_names
from builder.language.english.sentence import Sentence
from builder.language.english.tokens import CODES
from builder.language.evidence import Mention
from builder.language.lexicon import singular, words

# A participle may come before the nouns but not after one, or "a film starring two actors" would be an actor.
_MODIFIERS = r'(?:[jrdgAY012QDNTH"/-]|E=*+|(?<=[j=E])[,c](?=[jE])|n(?=[nsjE/-])){0,10}'
# was also a Danish poet; is in
_COPULA = re.compile(rf"r?l?r?br{{0,2}}(?:(?P<article>[at]|2ot)?(?P<phrase>{_MODIFIERS}[ns])(?![ns'])|(?P<where>p))")
_NEXT_NOUN = re.compile(r"(?:,?c|,|/)[at]?(?P<phrase>(?:[jgn]|d(?<![,c]d)){0,4}[ns])(?![ns'Ebw])")  # and painter
_SHARES_HEAD = re.compile(r"(?:,n){0,3}(?:,?c|/)[jn]{1,2}n(?!n)")  # and pop band
_KINDS = words("nouns", "kinds")
_AGENT_ENDINGS = tuple(sorted(words("nouns", "agent endings")))


def read_copula(sentence: Sentence, subject: Mention, position: int) -> int:
    """Record each noun after the form of "be" at `position`. Returns the position after the last, or 0."""
    line, end = sentence.line, sentence.end
    match = _COPULA.match(line.shape, position, end)
    if match and match["where"]:
        is_where = line.words[match.start("where")] == "in" and sentence.types.get(subject.name) is PLACE
        return relate_names(sentence, subject, "located in", match.end()) if is_where else 0
    if not match or not (match["article"] or _needs_no_article(sentence, subject, match)):
        return 0
    while match:
        position = _read_noun(sentence, subject, *match.span("phrase"))
        match = _NEXT_NOUN.match(line.shape, position, end)
        # After "the son of Ann Lee", a noun describes Ann Lee unless "and" brings in another role.
        if match and line.shape[position - 1] not in "ns":
            match = match if "c" in match[0] and line.words[match.end() - 1] in RELATIONAL else None
    return position


def _needs_no_article(sentence: Sentence, subject: Mention, match: re.Match[str]) -> bool:
    phrase, noun = match["phrase"], sentence.line.words[match.end() - 1]
    if phrase[-1] == "s":
        return phrase[0] in "jnsE" and (subject.kind == "class" or sentence.subject is None)
    return len(phrase) == 1 and (noun in RELATIONAL or noun == "part" or broad_class(noun) is PERSON)


def _read_noun(sentence: Sentence, subject: Mention, start: int, end: int) -> int:
    line = sentence.line
    link = line.words[end] if end < sentence.end else ""
    if link == "of" and singular(line.words[end - 1]) in _KINDS:
        kind = CLASS_OBJECT.match(line.shape, end + 1, sentence.end)
        if not kind:
            return end
        (start, end), link = kind.span("phrase"), ""
    noun = singular(line.words[end - 1].lower())
    kind_ = class_at(line, start, end)
    # In "a rock and pop band", rock is no kind of its own.
    if kind_ and (broad_class(noun) or not _SHARES_HEAD.match(line.shape, end)):
        if subject.kind == "entity":
            sentence.is_a(subject, kind_)
            _note_type(sentence, subject, noun, start)
        elif line.words[start - 1] != "the":
            sentence.is_a(subject, kind_)
            sentence.define(subject)
        elif line.shape[end : end + 1] in ("k", "p", "o") and line.shape[start:end] == "n":
            # "is the process by which" defines. "is the best answer" does not.
            sentence.define(subject)
    spelling = _predicate(noun, link)
    after = spelling and relate_names(sentence, subject, spelling, end + 1)
    if not after and spelling == "part of" and "E" not in line.shape[sentence.start : sentence.end]:
        after = relate_classes(sentence, subject, spelling, end + 1)
    return after or end


def _note_type(sentence: Sentence, subject: Mention, noun: str, start: int) -> None:
    line, kinds, broad = sentence.line, sentence.discourse.kinds, broad_class(noun)
    national = line.shape[start] == "E" and CODES[line.words[start]] == "D"
    if noun in AMBIGUOUS and not national and sentence.types.get(subject.name) is not broad:
        broad = None
    if subject.name[0] != TOPIC and noun not in kinds:
        if broad or not (kinds or noun in AMBIGUOUS or noun.endswith(_AGENT_ENDINGS)):
            sentence.types[subject.name] = broad or OTHER
        kinds[noun] = subject
    if broad is PERSON and national and line.shape[start + 1] in "njd":
        sentence.relate(subject, "nationality", line.names[start])


def _predicate(noun: str, link: str) -> str:
    """What "a town in" or "the son of" says of the name that follows."""
    broad = broad_class(noun)
    if link == "at" and broad is PERSON:
        return f"{noun} at"
    if link not in ("of", "in", "near", "from", "by"):
        return ""
    if noun in RELATIONAL or noun == "part":
        return f"{noun} of" if link == "of" else ""
    if link == "of":
        return "located in" if broad is PLACE else f"{noun} of" if broad else ""
    if link == "by":
        return "" if broad or noun in EMPTY else "created by"
    if link == "from":
        return "comes from" if broad else ""
    return f"located {link}" if broad and broad is not PERSON else ""
