"""What one word shows by itself: whether it is a name, of what, or a kind of thing."""

from functools import lru_cache

from builder.language.broad import KOREAN
from builder.language.evidence import Mention
from builder.language.korean import words
from builder.language.korean.morphemes import is_coinage, is_known_name, is_verbal, reads_as_common
from builder.language.korean.units import Word
from builder.language.korean.words import ending, is_sino_korean

PERSON, ORGANIZATION, PLACE = KOREAN.person, KOREAN.organization, KOREAN.place
COMPANY_MARK = "㈜"
_MAX_WORD_LENGTH = 30


@lru_cache(maxsize=1 << 16)
def is_proper(word: Word) -> bool:
    text = word.text
    if text.isascii():
        return len(text) > 1 and not text.islower() and text[0].isalpha() and text not in words.TITLES
    if not 1 < len(text) <= _MAX_WORD_LENGTH or text in words.EMPTY or text in words.TITLES or text in words.THINGS:
        return False
    if text in words.COUNTRIES or text in words.REGIONS or COMPANY_MARK in text:
        return True
    if device(text):
        return False
    if is_public_body(text) or _is_company(word) or is_korean_name(word):
        return True
    if len(word.parts) > 1 and (word.parts[-1][0] == "씨" or (has_known_ending(text) and word.parts[0][1] == "SL")):
        return True
    if len(word.parts) > 1 and ending(text, words.BODIES) and is_known_name(text):
        return True
    return any(tag == "NNP" and len(part) > 1 and not _is_headword(part) for part, tag in word.parts)


def device(word: str) -> str:
    """The part or machine that the word names, alone or after a familiar noun: 체크밸브, not 한빛펌프 or 갈릴레이."""
    head = ending(word, words.DEVICES)
    front = word.removesuffix(head)
    if not head or not front or front in words.DEVICES:
        return head
    is_compound = is_sino_korean(head) if len(front) == 1 else not is_coinage(front)
    return head if is_compound else ""


def _is_headword(part: str) -> bool:
    """A common noun that Kiwi tags as proper."""
    if len(part) > 2 and (part[-1] in "당대청" or (len(part) == 3 and part[-1] in words.PLACE_ENDINGS)):
        return False
    return (not has_known_ending(part[2:]) or bool(ending(part, words.TRADES))) and reads_as_common(part)


def has_known_ending(text: str) -> bool:
    return bool(ending(text, words.ORGANIZATIONS) or ending(text, words.PLACES))


def _is_company(word: Word) -> bool:
    text = word.text
    if len(text) < 4:
        return False
    if ending(text[2:], words.COMPANIES):
        return True
    if line := ending(text[2:], words.LINES_OF_BUSINESS):
        front = text.removesuffix(line)
        return word.parts[0] == (front, "NNP") or (len(front) == 2 and word.parts[0][1] != "XPN" and is_coinage(front))
    return False


def is_public_body(text: str) -> bool:
    """A body of the state or its head (기상청장), or a nationwide one (한국소비자원)."""
    if text in words.STATE_BODIES or (len(text) > 3 and text[:-1] in words.STATE_BODIES and text[-1] == "장"):
        return True
    if text.startswith(words.NATIONWIDE) and (body := ending(text, words.BODIES)):
        return len(text) - len(body) > 2
    if _is_army(text):
        return True
    return len(text) > 4 and (text.endswith(("부장관", "부차관")) or bool(ending(text[2:], words.SOLE_BODIES)))


def _is_army(text: str) -> bool:
    """미국군, which ends as the name of a county does."""
    return text[-1:] == "군" and text[:-1] in words.COUNTRIES


def broad_class(word: Word) -> Mention | None:
    """Organization or place, if the end of a name shows it."""
    text = word.text
    if text in words.COUNTRIES or text in words.REGIONS or ending(text, words.PLACES):
        return PLACE
    if ending(text, words.ORGANIZATIONS) or text in words.STATE_BODIES or _is_army(text) or _is_company(word):
        return ORGANIZATION
    if len(text) > 2 and text[-1] in words.PLACE_ENDINGS | words.ORGANIZATION_ENDINGS and _starts_with_place(text):
        return PLACE if text[-1] in words.PLACE_ENDINGS else ORGANIZATION
    return None


def _starts_with_place(text: str) -> bool:
    """순천시 and 서울대 are a proper noun and an ending; 김민주 is not, though it ends like 텍사스주."""
    if len(text) == 3 and text[0] in words.SURNAMES and text[-1] not in "시군읍역항대청당":
        return False
    if text[-1] not in "시군주현섬역대" and not is_sino_korean(text):
        return False
    return is_known_name(text[:-1])


def is_korean_name(word: Word) -> bool:
    """A surname and two syllables, which Kiwi keeps whole or cuts anywhere."""
    text = word.text
    if len(text) != 3 or text[0] not in words.SURNAMES or not is_sino_korean(text):
        return False
    if len(word.parts) > 1 and text[-1] in "과와의을":
        return False
    if word.parts[-1][1] == "XSN" and word.parts[0] != (text[0], "NNP"):
        return False
    if len(word.parts) == 1 and text[0] not in words.COMMON_SURNAMES and reads_as_common(text):
        return False
    return (
        (len(word.parts) == 3 or any(tag == "NNP" for _, tag in word.parts))
        and not broad_class(word)
        and not is_title(text)
    )


def is_title(word: str) -> bool:
    return bool(ending(word, words.TITLES))


@lru_cache(maxsize=1 << 16)
def is_thing(word: Word) -> bool:
    """Whether a common noun is a kind of thing: not boilerplate, a modifier or a bare action."""
    text = word.text
    last, tag = word.parts[-1]
    if len(text) == 1:
        return text in words.SHORT and tag == "NNG"
    if text in words.EMPTY or len(text) > _MAX_WORD_LENGTH or tag in ("NNB", "SN", "SH", "NP", "NR"):
        return False
    if text in words.THINGS or text.isascii() or device(text):
        return True
    if ending(text, words.FORMULAIC) or (len(word.parts) > 1 and last in words.MODIFYING):
        return False
    if len(word.parts) > 1 and len(text) > 3:
        return last not in words.EMPTY
    return not is_verbal(text)


def is_action(noun: str) -> bool:
    return noun not in words.THINGS and is_verbal(noun)


def modifies(word: Word) -> bool:
    """Whether the word can be part of the class that follows it."""
    text = word.text
    return (
        1 < len(text) <= _MAX_WORD_LENGTH
        and text not in words.EMPTY
        and word.parts[-1][1] != "XSN"
        and not is_title(text)
    )
