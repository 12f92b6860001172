"""Reads what a question asks of a class: a count or a list, bounds on a value, an order. English and Korean."""

import re
from collections.abc import Iterator

from msgspec import Struct

from builder.language.evidence import Value
from builder.language.values import parse_value
from builder.search.quantities import DATES

_ENUMERATE = re.compile(
    r"\b(?:how many|(?:total )?number of|count(?: of)?|list(?: of)?|enumerate"
    r"|all(?: of)?|every|(?:kind|type|sort)s of)\b"
    r"|^(?:which|what|show|name)\b(?! (?:was|has|does)\b)(?= (?:are )?(?:me )?(?:the )?(?:\w+ )?\w+[^su\W]s\b)"
    r"|몇 ?(?:[개명곳건종곡권편]|가지|군데|대(?! ))"
    r"|(?<![가-힣])(?:개수|갯수|건수|수[는가를]|수\??$|모두|모든|전부|목록|나열|종류|리스트)"
    r"|어떤 ?(?:것|게)|무엇이 ?있|뭐가 ?있",
    re.IGNORECASE,
)
FILLER = re.compile(
    r"(?:there|exists?|ha(?:s|ve)|show|give|tell|find|please|total|many|much|mentioned|named?|are|were|which|who|with)\W*$"
    r"|(?:총|전체|몇|얼마|무엇|뭐|누구|어디|있|알려|보여|찾아|줘|주세요|해|하라|인가|것)[가-힣]{0,4}\W*$",
    re.IGNORECASE,
)

# The words before a value in English, and after it in Korean. A leading @ marks those that speak of time.
_BEFORE = {
    ">=": r"at least|no[t]? (?:less|fewer) than|>=|≥",
    "<=": r"at most|no[t]? (?:more|greater) than|up to|<=|≤",
    ">": r"over|above|exceeding|(?:more|greater|higher|larger|bigger|longer|heavier) than|>",
    "<": r"under|below|(?:less|fewer|lower|smaller|shorter|cheaper|lighter) than|<",
    "@>": r"after|(?:later|newer) than",
    "@<": r"before|prior to|earlier than",
    "@>=": r"since",
    "@<=": r"until|through",
    "@=": r"in|on|during|from",
    "=": r"exactly|equal to|=",
}
_AFTER = {
    ">=": r"이상",
    "<=": r"이하|이내",
    ">": r"(?:[을를이가] ?)?(?:초과|넘)|보다 ?(?:더 ?)?(?:[큰크많높긴길]|비[싼싸])",
    "<": r"미만|보다 ?(?:더 ?)?(?:[작적낮짧싼싸]|저렴)",
    "@>": r"보다 ?(?:늦|뒤|나중)|후|뒤",
    "@<": r"이전|전(?!체)|보다 ?(?:먼저|앞|[이빠][른르])",
    "@>=": r"이후|부터",
    "@<=": r"까지",
    "@=": r"에|의|중|(?= [가-힣])",
}
_RANGE = re.compile(r"\b(?:between|from) (?P<low>\S.{0,23}?) (?:and|to) ", re.IGNORECASE)
_KOREAN_VALUE = re.compile(r"(?<![\w,.-])[-$₩]?\d")
_LONGEST_VALUE = 24

# Highest first or not, the words, and words that the label of the property meant would have.
_SIZE = "total amount size population area revenue sales price 총액 금액 합계 규모 매출 인구 면적 가격"
_PRICE = "price cost total amount 가격 단가 금액 비용"
_LENGTH = "length duration milliseconds seconds minutes 길이 시간 기간"
_BIRTH = "@ birth born founded 생년 출생 설립"
_ORDERS = [
    (True, r"most recent|latest|newest|last", r"최근|최신|늦[은게]|나중", "@"),
    (False, r"earliest|first", r"먼저|이른|처음", "@"),
    (False, r"oldest", r"오래 ?된?", _BIRTH),
    (True, r"youngest", r"어린|젊은", _BIRTH),
    (True, r"most expensive|priciest|costliest", r"비[싼싸]", _PRICE),
    (False, r"least expensive|cheapest", r"싼|저렴한", _PRICE),
    (True, r"longest", r"긴", _LENGTH),
    (False, r"shortest", r"짧은", _LENGTH),
    (True, r"largest|biggest|highest|greatest|heaviest|maximum|most|top", r"큰|많[은이]|높은", _SIZE),
    (False, r"smallest|lowest|lightest|minimum|least|fewest|bottom", r"작은|적[은게]|낮은", _SIZE),
]
_ORDER_PATTERNS = [
    (
        highest,
        re.compile(
            rf"\b(?:top )?(?:(\d{{1,3}}) )?(?:{english})\b(?: (\d{{1,3}})\b)?|(?:가장|제일) ?(?:{korean})", re.I
        ),
        hints,
    )
    for highest, english, korean, hints in _ORDERS
]
_TAKE = re.compile(r"(?:상위 ?)?(?<![\d,])(\d{1,3}) ?[개건명곳곡]|^(?:\w+ ){0,3}the (\d{1,3})(?= )", re.IGNORECASE)


class Bound(Struct, frozen=True):
    start: int
    end: int
    operator: str
    value: Value
    temporal: bool
    hints: tuple[str, ...]


class Order(Struct, frozen=True):
    start: int
    end: int
    highest: bool
    take: int | None
    temporal: bool
    hints: tuple[str, ...]


class Request(Struct, frozen=True):
    enumerates: bool
    """Whether it asks for a count or a list."""
    bounds: list[Bound]
    order: Order | None
    places: list[tuple[int, int]]
    """Where the question says any of this."""


def read_request(question: str) -> Request:
    bounds = _apart([*_ranges(question), *_english_bounds(question), *_korean_bounds(question)])
    for bound in bounds:
        question = blanked(question, bound.start, bound.end)
    cues, (order, count) = [cue.span() for cue in _ENUMERATE.finditer(question)], _order(question)
    return Request(bool(cues), bounds, order, [*cues, *count, *((it.start, it.end) for it in (*bounds, order) if it)])


def blanked(text: str, start: int, end: int) -> str:
    return text[:start] + "\0" * (end - start) + text[end:]


def _apart(bounds: list[Bound]) -> list[Bound]:
    """Of two readings of the same words, the first."""
    kept: list[Bound] = []
    for bound in bounds:
        if all(bound.end <= other.start or other.end <= bound.start for other in kept):
            kept.append(bound)
    return kept


def _ranges(question: str) -> Iterator[Bound]:
    for found in _RANGE.finditer(question):
        if (low := parse_value(found["low"])) and (high := _value_at(question, found.end())):
            time = "@" * (_as_time(low) is not None and _as_time(high[0]) is not None)
            yield from _bound(found.start(), found.end("low"), f"{time}>=", low, "")
            yield from _bound(found.end("low"), high[1], f"{time}<=", high[0], "")


def _english_bounds(question: str) -> Iterator[Bound]:
    if any(map(str.isdigit, question)):
        for operator, words in _BEFORE.items():
            for found in re.finditer(rf"(?:\b|(?=\W))(?:{words})(?:(?<=\W) ?| )", question, re.IGNORECASE):
                if value := _value_at(question, found.end()):
                    yield from _bound(found.start(), value[1], operator, value[0], found[0].lower())


def _korean_bounds(question: str) -> Iterator[Bound]:
    for start in (it.start() for it in _KOREAN_VALUE.finditer(question)) if not question.isascii() else ():
        ends = range(min(start + _LONGEST_VALUE, len(question)), start, -1)
        for operator, words in _AFTER.items():
            pattern = re.compile(rf" ?(?:{words})")
            for end in ends:
                if (found := pattern.match(question, end)) and (value := parse_value(question[start:end])):
                    yield from _bound(start, found.end(), operator, value, found[0])
                    break


def _value_at(question: str, start: int) -> tuple[Value, int] | None:
    """The longest value that starts here, and its end. The end leaves out a next word, which may be no unit."""
    for word in reversed(list(re.finditer(r"\S*[^\s?.,!]", question[start : start + _LONGEST_VALUE]))):
        if value := parse_value(question[start : start + word.end()]):
            return value, start + len(question[start : start + word.end()].removesuffix(f" {value.unit}"))
    return None


def _bound(start: int, end: int, operator: str, value: Value, words: str) -> Iterator[Bound]:
    temporal = operator.startswith("@") or value.datatype in DATES
    if (time := _as_time(value)) and temporal:
        yield Bound(start, end, operator.lstrip("@"), time, True, ())
    elif not temporal or operator in ("@>=", "@<="):
        hints = (
            _LENGTH
            if re.search("long|short|[긴길짧]", words)
            else _PRICE
            if re.search("cheap|[싼싸]", words)
            else _SIZE
        )
        yield Bound(start, end, operator.lstrip("@"), value, False, tuple(hints.split()))


def _as_time(value: Value) -> Value | None:
    if value.datatype in DATES:
        return value
    is_year = re.fullmatch(r"1[0-9]{3}|2[01][0-9]{2}", value.lexical) and not re.fullmatch(r"[A-Z$¥원]+", value.unit)
    return Value("gYear", value.lexical) if is_year else None


def _order(question: str) -> tuple[Order | None, list[tuple[int, int]]]:
    """With the place of a count that stands apart from it: the 3 orders with the lowest weight."""
    for highest, pattern, hints in _ORDER_PATTERNS:
        if found := pattern.search(question):
            apart = _TAKE.search(question)
            take = next((int(it) for it in (*found.groups(), *(apart.groups() if apart else ())) if it), None)
            order = Order(*found.span(), highest, take, hints[0] == "@", tuple(hints.lstrip("@").split()))
            return order, [apart.span(apart.lastindex or 0)] if apart else []
    return None, []
