"""Reads a subject's predicates one after another, for as long as every word is accounted for.

Stopping at the first word that no pattern explains is what keeps a relation from landing on the wrong subject.
"""

import re

from builder.language.english.classes import PERSON, broad_class
from builder.language.english.copulas import read_copula
from builder.language.english.objects import relate_classes, relate_names, relate_value
from builder.language.english.sentence import BRACKET, Sentence
from builder.language.evidence import Mention
from builder.language.lexicon import singular, third_person, words

_VERB = re.compile(
    r"(?P<link>,?c|,?k|,)?r{0,2}(?P<auxiliary>l?r?b|l|m)?r{0,2}(?P<verb>[dwgv])"  # and was also born
    r"(?:(?<=w),(?P<middle>[ws])(?=,?c[ws]),?)?"  # designs, builds and sells
    r"(?:[c,]r?(?P<second>d(?=p)|(?<=[ws,]c)w|(?<=[ws,]c)s(?=[Ejns])))?r?"  # and raised
)
_ADJECTIVE = re.compile(r"(?:,?c)?br?(?P<phrase>[jnx][p4])")  # is compatible with
_PLACED = re.compile(r"(?:,?c)?l[02]?j?(?P<noun>s)p(?=E)")  # has offices in Oslo
_SKIPPED = re.compile(rf"{BRACKET}|[p4o](?:[athq]?[jns012Y]{{0,3}}[nsY]|@=*)(?![ns'E\"])")
# has a flow rate of 120; has 450 employees; has a compressor
_HAVING = re.compile(
    r"(?P<link>,?c)?(?P<have>l)(?:a(?P<measure>[jn]{0,2}n)o(?=[0$])|(?P<count>0)s(?=[.,c])|(?=an{1,3}[.,c]))"
)
_OFFICE = re.compile(r"t?[j1]?no")  # the first mayor of
_EMPTY_VERBS = words("verbs", "empty")
_DESCRIBING = words("verbs", "describing")
_ADJECTIVES = words("verbs", "adjectives")
_PREMISES = words("nouns", "premises")
_WITH_A_CLASS = words("verbs", "with a class")


def read_predicates(sentence: Sentence, subject: Mention, position: int) -> None:
    shape, end = sentence.line.shape, sentence.end
    after = read_copula(sentence, subject, position)
    # Straight after "is a film", a bare "directed by" describes the subject. Later it could describe anything.
    adjacent = not after or shape[after - 1] in "ns"
    position = after or position
    while position < end:
        if shape[position] == "c" and (after := read_copula(sentence, subject, position + 1)):
            position, adjacent = after, shape[after - 1] in "ns"
        elif shape[position] in "bl,c" and (after := _read_state(sentence, subject, position, adjacent)):
            position, adjacent = after, False
        elif (having := _HAVING.match(shape, position, end)) and (adjacent or having["link"]):
            position, adjacent = _read_having(sentence, subject, having), False
            if not position:
                return
        elif (verb := _VERB.match(shape, position, end)) and (adjacent or _continues(sentence, verb)):
            position, adjacent = _read_verb(sentence, subject, verb), False
            if not position:
                return
        elif skipped := _SKIPPED.match(shape, position, end):
            position, adjacent = skipped.end(), adjacent and shape[position] == "("
        else:
            return


def _read_state(sentence: Sentence, subject: Mention, position: int, adjacent: bool) -> int:
    """ "is compatible with Alexa", "has offices in Oslo"."""
    line = sentence.line
    if not adjacent and "c" not in line.shape[position : position + 2]:
        return 0
    if match := _ADJECTIVE.match(line.shape, position, sentence.end):
        spelling = line.text(*match.span("phrase"))
        if spelling in _ADJECTIVES:
            after = relate_names(sentence, subject, spelling, match.end())
            return after or relate_classes(sentence, subject, spelling, match.end())
    elif (match := _PLACED.match(line.shape, position, sentence.end)) and line.words[match.end() - 1] == "in":
        noun = singular(line.words[match.start("noun")])
        if noun in _PREMISES:
            return relate_names(sentence, subject, f"has {noun} in", match.end())
    return 0


def _read_having(sentence: Sentence, subject: Mention, match: re.Match[str]) -> int:
    """ "has a flow rate of 120 L/min", "has 450 employees" and, of a class, "has a compressor"."""
    line = sentence.line
    if line.words[match.start("have")] == "had":
        return 0
    if match["count"]:
        return relate_value(sentence, subject, "has", match.start("count"))
    if not match["measure"]:
        return relate_classes(sentence, subject, "has", match.end()) if subject.kind == "class" else 0
    return relate_value(sentence, subject, line.text(*match.span("measure")).lower(), match.end())


def _continues(sentence: Sentence, verb: re.Match[str]) -> bool:
    """ "and died in", or a list of participles: "directed by A, written by B, starring C"."""
    line, link = sentence.line, verb["link"] or ""
    if link.endswith("c"):
        return True
    if verb["auxiliary"] or link.endswith("k"):
        return False
    agent = link and line.words[verb.end() : verb.end() + 1] == ["by"] and line.shape[verb.start() - 1] != '"'
    return bool(agent) or line.words[verb.start("verb")] == "starring"


def _read_verb(sentence: Sentence, subject: Mention, match: re.Match[str]) -> int:
    """A verb's object, or else its prepositional phrases. Returns the position after them, or 0."""
    tokens, shape, position = sentence.line.words, sentence.line.shape, match.end()
    verbs = [tokens[match.start(group)] for group in ("verb", "middle", "second") if match[group]]
    if verbs[-1] in _EMPTY_VERBS or position >= sentence.end:
        return 0
    present = match["verb"] in "wv"
    if match["auxiliary"] == "m":
        # A duty is a fact about its subject. What will or can happen is not.
        if tokens[match.start("auxiliary")] not in ("must", "shall"):
            return 0
        verbs = [f"must {verbs[0]}"]
    elif match["verb"] == "v":
        if match["auxiliary"]:
            return 0  # "had close ties"
        verbs = [third_person(verbs[0])]
    elif match["auxiliary"] and tokens[match.start("auxiliary")] in ("is", "are"):
        present = "E" not in shape[sentence.start : sentence.end] or subject.kind == "class" or verbs[-1] in _DESCRIBING
    if shape[position] in "po4":
        return _read_phrases(sentence, subject, verbs, position, present, "")
    if shape[position] == "@":
        after = relate_value(sentence, subject, f"{verbs[0]} on", position)
        return after and (_read_phrases(sentence, subject, verbs, after, present, "@") or after)
    if match["verb"] == "d" and "b" in (match["auxiliary"] or ""):
        return 0
    if present and shape[position] in "0$":
        return relate_value(sentence, subject, verbs[0], position)
    telling = [verb for verb in verbs if verb not in _EMPTY_VERBS]
    return max((_read_object(sentence, subject, verb, position, present) for verb in telling), default=0)


def _read_object(sentence: Sentence, subject: Mention, verb: str, position: int, present: bool) -> int:
    tokens, after = sentence.line.words, relate_names(sentence, subject, verb, position)
    if not after and (present or verb in _WITH_A_CLASS):
        after = relate_classes(sentence, subject, verb, position)
        # "supplies pumps to Acme"
        if after and after < sentence.end and tokens[after] in ("to", "from"):
            return relate_names(sentence, subject, f"{verb} {tokens[after]}", after + 1) or after
    return after


def _read_phrases(
    sentence: Sentence, subject: Mention, verbs: list[str], position: int, present: bool, last: str
) -> int:
    """ "on 3 May 1901 in Oslo". Only a date may stand between a verb and its phrase: `last` is the code read last."""
    tokens, shape, read = sentence.line.words, sentence.line.shape, 0
    while position + 1 < sentence.end:
        position += shape[position : position + 2] == ",p" and last == "@"
        link = tokens[position]
        if (
            shape[position] not in "po4"
            or (link, verbs[0]) == ("as", "known")
            or shape[position - 1 : position + 1] == "ro"
        ):
            break
        if last and (
            link not in ("in", "on", "at", "by") or not {last, shape[position + 1 : position + 2]} & {"@", "Y"}
        ):
            break
        if link == "as" and (office := _OFFICE.match(shape, position + 1, sentence.end)):
            noun = tokens[office.end() - 2].lower()
            return relate_names(sentence, subject, f"{noun} of", office.end()) if broad_class(noun) is PERSON else 0
        after = 0
        for verb in verbs:
            spelling = f"{verb} {link}"
            after = relate_value(sentence, subject, spelling, position + 1)
            after = after or relate_names(sentence, subject, spelling, position + 1)
            if not after and present:
                after = relate_classes(sentence, subject, spelling, position + 1)
        if not after:
            break
        last, position, read = shape[position + 1], after, after
    return read
