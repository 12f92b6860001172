"""Settings. Each field is read from the environment variable `ONTOBUILD_<FIELD>`."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from platformdirs import user_data_path

from builder.errors import InputError

_SERVER = r"([^/?#]*@)?([^/?#@:]*|\[[^\]]+\])(:\d{1,5})?"
_BROKER = re.compile(rf"rediss?://{_SERVER}(/\d*)?(\?.*)?|amqps?://{_SERVER}([/?].*)?|(redis\+socket|sentinel)://.+")


def _default_database() -> str:
    return f"sqlite:///{user_data_path('ontobuild') / 'ontobuild.db'}"


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    database_url: str = msgspec.field(default_factory=_default_database)
    broker_url: str = ""
    embedding_model: str = "ibm-granite/granite-embedding-107m-multilingual"
    cache: str = ""
    mirror_url: str = ""
    mirror_auth: Literal["basic", "digest"] = "basic"
    llm_url: str = ""
    llm_model: str = ""
    llm_key: str = ""
    llm_timeout: Annotated[float, msgspec.Meta(gt=0, le=86400)] = 120.0

    def __post_init__(self) -> None:
        # Celery meets a bad address late, with a traceback that quotes part of the password.
        if self.broker_url and not _BROKER.fullmatch(self.broker_url):
            raise InputError(
                "ONTOBUILD_BROKER_URL is not a URL such as redis://:password@host:6379/0; "
                "in a password, write / as %2F, ? as %3F and # as %23"
            )

    @classmethod
    def from_environment(cls, **overrides: str) -> "Settings":
        given = {
            name: value for name in cls.__struct_fields__ if (value := os.environ.get(f"ONTOBUILD_{name.upper()}"))
        }
        try:
            return msgspec.convert(given | overrides, cls, strict=False)
        except msgspec.ValidationError as error:
            cause, _, field = str(error).partition(" - at `$.")
            raise InputError(f"bad setting ONTOBUILD_{field.strip('`').upper()}: {cause}") from error

    def __repr__(self) -> str:
        # The URLs and the key hold passwords, and a repr ends up in logs.
        return "Settings(...)"


def pinned_model(model: str) -> str:
    """An embedding model as a collection remembers it: empty for `none`, and a folder by its full path."""
    if model.lower() == "none":
        return ""
    folder = Path(model).expanduser()
    return str(folder.resolve()) if folder.is_dir() else model
