"""Which columns plainly hold secrets or personal details, by their names and by a sample of their values."""

import re
from collections.abc import Mapping, Sequence

from builder.documents.masking import BIRTH_DATE, passes_luhn, passes_resident_check
from builder.sources.naming import words
from builder.store.plans import Column

SECRET, IDENTITY = "a secret", "an identity or account number"
PHONE, EMAIL = "a phone number", "an e-mail address"

# Each is matched against the words of a name, joined by spaces. The vowelless ones are Korea's standard abbreviations.
_NAMES = {
    SECRET: r"\b(?:pass ?(?:word|wd|phrase|code)\w*|pwd?|pswd|secret|salt|otp|cvv|cvc|credentials?|pin(?: code| hash)?$"
    r"|(?:api|private|access|session|encryption) ?key|(?:api|access|refresh|auth) ?token|token(?: hash| value)?$"
    r"|pass(?: hash)?$)\b|비밀 ?번호|암호|패스워드|토큰$",
    IDENTITY: r"\b(?:ssn|rrno?|jumin\w*|social security|resident (?:reg\w*|no|num\w*|id)|passport|national id|iban"
    r"|(?:card|bank (?:account|acct)|drivers? licen[cs]e) ?(?:no|num\w*)|credit ?card$|actno)\b"
    r"|(?:주민|외국인) ?(?:등록)? ?번호|^주민$|(?:여권|카드|계좌|면허) ?번호",
    "a birth date": r"\b(?:birth ?(?:date|day|dt|ymd)|birth$|date ?of ?birth|dob|brdt|brthdy|born(?: on| at)?$)\b"
    r"|생년월일|생일|출생일",
    PHONE: r"\b(?:(?:tele|cell|mobile|home|work|hand)?phones?|tel|mobile|fax) ?(?:no|num\w*|nbr|\d)?$"
    r"|\b(?:(?:hp|mbl|mbtl) ?(?:no|num)|fxno)$|전화|휴대폰|핸드폰|연락처|팩스",
    EMAIL: r"\b(?:(?:e ?)?mail|emails|eml) ?(?:add?r\w*|\d)?$|메일(?: ?주소)?$",
}
_ADDRESS = r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}"
_VALUES = {
    SECRET: r"\$(?:2[aby]|argon2\w*|scrypt|[56])\$\S+|pbkdf2\S+|eyJ[\w-]+\.[\w-]+\.[\w-]+|\w+://[^\s:/@]+:[^\s/@]+@\S+",
    IDENTITY: r"\d\d[01]\d[0-3]\d-[1-8]\d{6}|\d{3}-\d\d-\d{4}|\d{4}(?:[- ]\d{4}){3}",
    PHONE: r"01[016-9][- .]?\d{3,4}[- .]?\d{4}|\+\d{1,3}[ (-][\d ()-]{7,16}|\+[1-9]\d{9,13}"
    r"|0(?:2|[3-7]\d)[-)]\d{3,4}-\d{4}|(?:\([2-9]\d\d\) ?|[2-9]\d\d[-.])[2-9]\d\d[-.]\d{4}",
    EMAIL: rf"(?:[^<>@]{{0,64}}<)?{_ADDRESS}>?(?:[,;] ?{_ADDRESS})*",
}
_LOGIN_TABLE = re.compile(r"(?:^|\b(?:user|auth|login|web|http|django|spring) )sessions?$|\btokens?$|\bapi keys?$")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=-]{20,}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_SETTING_NAME = re.compile(r"(?:\w+ )?(?:key|name)")
_SETTING_VALUE = re.compile(r"(?:\w+ )?val(?:ue)?")
_FIELD = re.compile(r'"([^"\\]{1,64})"\s*(?::|=>)\s*(?!null|true|false|""|\s)')
_ITEM = re.compile(r'[^\[\]{},"]+')
_LOOKED_AT = 10_000


def by_name(column: Column) -> str:
    """What its name or type says that it holds, if that should not be copied."""
    if column.datatype == "binary":
        return "binary data"
    return "" if column.datatype == "boolean" else _named(column.name)


def by_values(table: str, sample: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The columns whose values give them away, each with what it holds."""
    found = {name: _mostly(texts) or _nested(texts) for name, texts in sample.items()}
    settings = [text for name, texts in sample.items() if _SETTING_NAME.fullmatch(words(name)) for text in texts]
    for name, texts in sample.items():
        if _SETTING_VALUE.fullmatch(words(name)):  # a table of names and values, such as smtp_password
            found[name] = found[name] or next(filter(None, (_named(text[:100]) for text in settings)), "")
        elif _LOGIN_TABLE.search(words(table)) and any(_RANDOM.fullmatch(it) and not _UUID.match(it) for it in texts):
            found[name] = SECRET
    return {name: what for name, what in found.items() if what}


def _named(name: str) -> str:
    return next((what for what, pattern in _NAMES.items() if re.search(pattern, words(name))), "")


def _looks_like(text: str) -> str:
    if len(text) > _LOOKED_AT:
        return ""
    if _is_bare_identity(text):
        return IDENTITY
    return next((what for what, pattern in _VALUES.items() if re.fullmatch(pattern, text)), "")


def _mostly(texts: Sequence[str]) -> str:
    """Half is enough, of all kinds together: a contact column holds both addresses and numbers."""
    found = list(filter(None, map(_looks_like, texts)))
    return found[0] if found and 2 * len(found) >= len(texts) else ""


def _nested(texts: Sequence[str]) -> str:
    """In JSON or an array, one private field or address is enough."""
    for text in (it[:_LOOKED_AT] for it in texts if it.startswith(("{", "[", '"'))):
        if what := next(filter(None, map(_named, set(_FIELD.findall(text)))), ""):
            return what
        if what := _mostly([it for it in map(str.strip, _ITEM.findall(text)) if "@" in it or it.startswith("+")]):
            return what
    return ""


def _is_bare_identity(text: str) -> bool:
    """Only its check digit tells a card or resident number from a bar code or a time in milliseconds."""
    if re.fullmatch(r"3[47][0-9]{13}|[4-6][0-9]{15}", text):
        return passes_luhn(text)
    return re.fullmatch(rf"{BIRTH_DATE}[1-8]\d{{6}}", text) is not None and passes_resident_check(text)
