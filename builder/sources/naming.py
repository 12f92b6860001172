"""What names say: a table's class, a column's property, and which columns are labels or watermarks."""

import re
from collections.abc import Iterable, Mapping, Sequence

from builder.documents.text import one_line
from builder.language.lexicon import singular_phrase
from builder.store.plans import Column

_BOUNDARY = re.compile(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_KEY_ENDING = re.compile(r"(?<=.)(?: (?:id|no|key|code|cd|fk|uuid)|(?<=[가-힣]) ?(?:id|번호|코드|아이디))$")

# Each is matched against the words of a column's name, joined by spaces.
_WATERMARKS = (
    r"\b(?:updated?|updt?|modif(?:ied|y|ication)|mod|changed|edited|mtime|last(?:modified|updated?))\b|updatedat"
    r"|수정 ?(?:일|시)|변경 ?(?:일|시)|갱신 ?(?:일|시)",
    r"\b(?:created?|inserted|creation|reg|ctime)\b|createdat|등록 ?(?:일|시)|생성 ?(?:일|시)",
)
_DELETED = re.compile(r"(?:is )?(?:deleted?|del)(?: (?:at|on|date|dt|time|yn|flag))?|삭제 ?(?:여부|일시|일자?)")
_QUALIFIER = re.compile(r"^(?:last |date |row |sys )+|(?: at| on| date| time| timestamp| ts| dt| utc)+$")


def words(identifier: str) -> str:
    """`InvoiceLine` and `invoice_line` are both `invoice line`."""
    return " ".join(filter(None, _BOUNDARY.split(one_line(identifier)))).lower()


def class_name(table: str) -> str:
    name = singular_phrase(re.sub(r"^(?:tbl?|t) ", "", words(table))) or "table"
    return " ".join(word[0].upper() + word[1:] for word in name.split())


def link_name(columns: Sequence[str], parent: str) -> str:
    name = _KEY_ENDING.sub("", words(columns[0])) if len(columns) == 1 else ""
    return name if name not in ("", "id") else parent.lower()


def deletion_column(names: Iterable[str]) -> str | None:
    """The column that marks a row as deleted, in a table that keeps such rows."""
    return next((name for name in names if _DELETED.fullmatch(words(name))), None)


def label_columns(columns: Mapping[str, Column], concept: str) -> tuple[str, ...]:
    texts = {words(it.name).replace(" ", ""): it.name for it in columns.values() if it.datatype in ("string", "char")}
    own = words(concept).replace(" ", "")
    choices: list[tuple[str, ...]] = [(name,) for name in ("name", "fullname", "displayname", "이름", "성명", "명칭")]
    choices += [(own + ending,) for ending in ("name", "nm", "명", "이름", "title")]
    choices += [("firstname", "lastname"), ("givenname", "familyname"), ("firstname", "surname")]
    choices += [
        (name,) for name in ("title", "제목", "label", "companyname", "상호", "회사명", "subject", "username", own)
    ]
    choices += [(it,) for it in texts if (stem := re.sub("(?:name|nm)$", "", it)) != it and own.startswith(stem)]
    return next((tuple(texts[it] for it in choice) for choice in choices if texts.keys() >= set(choice)), ())


def watermark_column(columns: Mapping[str, Column], key: Sequence[str]) -> str | None:
    """The time of the last change; failing that a whole-number key or the time of creation, which show new rows."""
    changed, created = (
        [it.name for it in columns.values() if _is_moment(it) and re.search(pattern, words(it.name))]
        for pattern in _WATERMARKS
    )
    serial = key if len(key) == 1 and columns[key[0]].datatype == "integer" else ()
    changed.sort(key=lambda name: _QUALIFIER.sub("", words(name)).count(" "))  # updated_at before price_updated_at
    return next(iter([*changed, *serial, *created]), None)


def _is_moment(column: Column) -> bool:
    # SQLite has no type for time: it is text or a number there.
    named_so = re.search(r"(?:at|time|timestamp|ts|modified|updated|일시)$", words(column.name))
    return column.datatype in ("dateTime", "date") or (column.datatype in ("string", "integer") and bool(named_so))
