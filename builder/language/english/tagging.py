"""Finds sentences and dates, and settles the codes that depend on a word's neighbours."""

import re
from bisect import bisect_left

from builder.language.english.tokens import CODES, Line
from builder.language.lexicon import tags, words

# None ends inside a short bracket. An abbreviation's stop ends one if a function word follows: "in the U.S. It was".
_END = re.compile(
    r"(?=[(.?IJK])(?:\([^()]{1,40}+(?<!\.)\)"
    r'|(?P<end>[.?](?<![.?].)[.?]*+(?:"(?=[A-Z"]))?+\)?+(?=[A-Z"(0-2_])|[IJ](?=F)|K(?=[FPQG])))'
)
_NUMBERING = re.compile(r"(?:\d\d?(?:\.\d\d?){1,4}|\((?:\d\d?|[a-z]|[ivx]{2,4})\)|(?:\d\d?|[a-z])\)) +(?=[A-Z\"“])")
"""A clause's number, which is a sentence of its own as "2." is."""
_DATE = re.compile(r"[01]o?M(?:,?Y|0(?![nsxz]))?|M[01](?:,?Y|,0(?![nsxz]))?|M,?Y")
_INNER_CAPITAL = re.compile(r'[PQHTN](?<=[^.?"].)')
_ORDER = re.compile(r"[jnxszy]{1,4}+(?![bwlmdvo])")
_NAME_GOES_ON = re.compile(r"[PQGHNTRIJKD]|[o&f]t?[PQGHD]|\([0-9YM@]")
_VERB_RULES = [
    (re.compile(pattern), code)
    for pattern, code in (
        # No verb follows an article, an adjective or "of": "the release", "of support".
        (r"v(?<=[athoj]v)", "n"),
        (r"[wy](?<=[atho].)", "s"),
        (r"g(?<=[at]g)(?=[,.cbw])", "n"),
        # "it features", "moves the water", "Acme supplies pumps", "a pump moves".
        (r"z(?:(?<=[eik]z)|(?<=[eik=E]rz)|(?=[athE2$])|(?<=[E=c]z)(?=[nsxzj0$])|(?<=a[nx]z)|(?<=a[nxj][nx]z))", "w"),
        (r"y(?:(?<=[^jp4q0]y)|(?=[ath]))", "w"),
        # "they use", "pumps use heat".
        (r"x(?:(?<=[mueik!]x)|(?<=[m!]rx)|(?=[ath])|(?<=[sz]x)(?=[nsxzjE]))", "v"),
        # "the pump moves water", "in 2021 and reports to", "Acme designs, builds and sells pumps".
        (r"z(?:(?<=[nx]z)(?=[nsxzj])|(?<=Ycz)(?=p)|(?<=[E=]z)(?=,[wzys],?c[wzys][Ejnsxz]))", "w"),
    )
]
# A sentence needs a verb, and "works" is the only candidate in "Ann Lee works at Acme".
_ONLY_VERB = re.compile(r"(?:^|(?<=\.))((?:t?E=*+|t[jnx]{1,3})r?)z(?=[p4r.])(?![^.,kc]{0,10}[bwl])")
_VERB_OR_PLURAL = re.compile(r"z[p4r.]")
_INFINITIVE = re.compile(r"x(?<=px)(?![s.,])")
_FINITE = re.compile("[bwlmd]")
_ORDERS = words("verbs", "orders")
_MASS_NOUNS = words("nouns", "mass")
_MASS_ENDINGS = tuple(sorted(words("nouns", "mass endings")))
_NOUNS = str.maketrans("xzy", "nss")


def split_sentences(line: Line) -> None:
    """Set the line's sentences. A first word that is capitalised only for being first is lowered."""
    shape = _DATE.sub(lambda date: "@".ljust(len(date[0]), "="), line.shape) if "M" in line.shape else line.shape
    ends = [
        match.end() - (match[0][-1] == '"' and _is_spaced(line, match.end() - 1))
        for match in _END.finditer(shape)
        if match["end"]
    ]
    if numbering := _NUMBERING.match(line.passage.text):
        ends.insert(0, bisect_left(line.bounds, numbering.end()) // 2)
    line.sentences = list(zip([0, *ends], [*ends, len(shape)], strict=True))
    line.shape = shape
    _lower_openers(line)


def _lower_openers(line: Line) -> None:
    shape, tokens = line.shape, line.words
    codes = list(shape)
    for start, end in line.sentences:
        if shape.count("F", start, end) > 2 and line.text(start, end).isupper():
            # A SENTENCE IN CAPITALS shows no names at all.
            for position in range(start, end):
                tokens[position] = tokens[position].lower()
                codes[position] = shape[position] if shape[position] in "@=" else CODES[tokens[position]]
            continue
        if shape[start : start + 2] == '"F' and shape[start + 2 : start + 3].islower():
            start += 1
        if code := _opener_code(line, start, end):
            tokens[start], codes[start] = tokens[start].lower(), code
    line.shape = "".join(codes)


def _opener_code(line: Line, start: int, end: int) -> str:
    """The code of a sentence's first word in lower case, or "" if it keeps its capital."""
    shape, word = line.shape, line.words[start]
    lower, after = word.lower(), shape[start + 1 : start + 2]
    # An order opens with a verb, whatever follows: "Select Settings", "Fix the pump".
    if shape[start] in "QP" and lower in _ORDERS and word.istitle() and _is_ordered(shape, start, end):
        return "v"
    if shape[start] in "QHTN" or (word[-1] == "s" and line.words[start + 1 : start + 2] == ["are"] and word.istitle()):
        # "Heat pumps save energy" opens with no name, even beside "the Heat Pump".
        modifies = after in ("n", "s", "x", "z") and lower in _MASS_NOUNS
        if _opens_name(word, shape, start) or (not modifies and _is_capitalised_inside(line, word)):
            return ""
    elif shape[start] != "F" and word != "I" and (word != "Do" or after != "!"):
        return ""
    # "Use sun cream" has no other verb.
    is_order = CODES[lower] == "x" and _ORDER.match(shape, start + 1) and tags().get(lower) in ("VB", "VBP")
    return "v" if is_order else CODES[lower]


def _is_capitalised_inside(line: Line, word: str) -> bool:
    if line.inner_capitals is None:
        line.inner_capitals = {line.words[capital.start()] for capital in _INNER_CAPITAL.finditer(line.shape)}
    return word in line.inner_capitals


def _is_ordered(shape: str, start: int, end: int) -> bool:
    return end - start > 1 and shape[start + 1] not in "o(,'HK" and not _FINITE.search(shape, start, end)


def _is_spaced(line: Line, position: int) -> bool:
    """A quotation mark that stands apart from the full stop opens the next sentence."""
    return line.bounds[2 * position] > line.bounds[2 * position - 1]


def _opens_name(word: str, shape: str, start: int) -> bool:
    code, proper, after = CODES[word.lower()], tags().get(word) in ("NNP", "NNPS"), shape[start + 1 : start + 2]
    if _NAME_GOES_ON.match(shape, start + 1):
        if after == "o":
            return shape[start] != "Q" or (proper and code != "s")
        return proper or (code in "nxj" and after in "QHKR(")
    if shape[start + 1 : start + 3] in ("z:", "y:", "zv", "yv"):  # "Key features:", "Purchase orders contain"
        return False
    if code == "v" and after == "w":  # "Concur integrates with SAP" is no order.
        return True
    # A count noun with no article is a name: "Apple makes phones", but "Water boils".
    if word.lower() in _MASS_NOUNS or word.endswith(_MASS_ENDINGS):
        return False
    return proper and shape[start] == "Q" and code in "nxjv" and after in tuple("db'lwyzr")


def settle_verbs(line: Line) -> None:
    """Decide each word that could be a noun or a verb. Names must already be marked."""
    shape = line.shape
    for pattern, code in _VERB_RULES:
        shape = pattern.sub(code, shape)
    if _VERB_OR_PLURAL.search(shape):
        shape = _ONLY_VERB.sub(r"\1w", shape)
    if "px" in shape:
        shape = _INFINITIVE.sub(lambda match: "v" if line.words[match.start() - 1] == "to" else "x", shape)
    line.shape = shape.translate(_NOUNS)
