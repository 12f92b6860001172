"""Numbers, amounts and dates as Korean and English write them, read into typed values."""

import re
import unicodedata
from datetime import date
from decimal import Decimal

from builder.language.evidence import Value

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {
    form: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for form in (name, name[:3], name[:3] + ".")
} | {"sept": 9, "sept.": 9}

_LONGEST = 48
_YEAR, _DAY, _MONTH = r"(?P<y>\d{3,4})", r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<m>[A-Za-z]{3,9}\.?)"
# 03/04/2020 is left as text: nothing in it says which number is the month.
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"{_DAY} (?:of )?{_MONTH} ?,? {_YEAR}",
        rf"{_MONTH}(?: {_DAY})? ?,? {_YEAR}",
        r"(?P<y>\d{4})(?P<mark>[-/.]) ?(?P<m>\d\d?)(?P=mark) ?(?P<d>\d\d?)\.?(?:[ T]00:00:00)?",
        r"(?P<y>\d{4})-(?P<m>\d\d)",
        r"(?P<y>\d{4}) ?년(?:도| ?(?P<m>\d\d?) ?월(?: ?(?P<d>\d\d?) ?일)?)?",
    )
]
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_KOREAN_SCALES = {"십": 10, "백": 100, "천": 1000, "만": 10**4, "억": 10**8, "조": 10**12}
_CURRENCIES = {"$": "$", "US$": "USD", "€": "EUR", "£": "GBP", "₩": "원", "¥": "¥"}
_NUMBER = r"(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*|0)(?:\.\d+)?"
_KOREAN_PART = re.compile(r"([\d,.]*) ?([십백천만억조]?)")
_AMOUNT = re.compile(
    rf"(?P<sign>[-−+]?)(?P<currency>US\$|[$€£₩¥])? ?"
    rf"(?:(?P<korean>(?:{_NUMBER} ?[십백천만억조]+ ?)+(?:{_NUMBER})?)"
    rf"|(?P<number>{_NUMBER})(?: (?P<scale>{'|'.join(_SCALES)}))?)"
    r" ?(?P<unit>[%‰]|°[CF]?|(?:square |cubic )?[^\W\d_]{1,12}[23]?(?:/[^\W\d_]{1,4}[23]?)?)?"
)


def parse_value(text: str) -> Value | None:
    """The value that the whole text spells, with its unit; None if it is neither a date nor an amount."""
    if len(text) > _LONGEST:
        return None
    text = unicodedata.normalize("NFKC", text).strip()
    for pattern in _DATES:
        if (match := pattern.fullmatch(text)) and (value := _date(match)):
            return value
    match = _AMOUNT.fullmatch(text)
    return _amount(match) if match else None


def _date(match: re.Match[str]) -> Value | None:
    year, month, day = int(match["y"]), match["m"], match.groupdict().get("d")
    if not month:
        return Value("gYear", f"{year:04}")
    try:
        whole = date(year, int(month) if month.isdigit() else MONTHS.get(month.lower(), 0), int(day or 1)).isoformat()
    except ValueError:
        return None
    return Value("date", whole) if day else Value("gYearMonth", whole[:7])


def _amount(match: re.Match[str]) -> Value | None:
    unit = _CURRENCIES.get(match["currency"]) or match["unit"] or ""
    # "$5M" has a scale that is not spelled out, and "3rd" and "3 May" are no amounts.
    if (match["currency"] and match["unit"]) or unit in ("st", "nd", "rd", "th") or unit.lower() in MONTHS:
        return None
    if match["korean"]:
        number = _korean_number(match["korean"])
    else:
        number = Decimal(match["number"].replace(",", "")) * _SCALES.get(match["scale"], 1)
    if match["sign"] in ("-", "−"):
        number = -number
    if number == int(number) and (match["scale"] or "." not in (match["number"] or "")):
        return Value("integer", str(int(number)), unit)
    return Value("decimal", f"{number:f}", unit)


def _korean_number(text: str) -> Decimal:
    """3억 5천만: 십, 백 and 천 scale the digits before them; 만, 억 and 조 scale the whole group."""
    total = group = Decimal(0)
    for digits, mark in _KOREAN_PART.findall(text):
        number, scale = Decimal(digits.replace(",", "") or 0), _KOREAN_SCALES.get(mark, 1)
        if scale < 10**4:
            group += number * scale
        else:
            total, group = total + (group + number) * scale, Decimal(0)
    return total + group
