"""A source's address. What is stored is a URL without its password, and where the password can be found."""

import os
import re
import uuid
from pathlib import Path

from msgspec import Struct
from platformdirs import user_config_path
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from builder.documents.decoding import decode
from builder.errors import InputError, UnavailableError, UnreadableError
from builder.store.sources import Fault, SourceRecord

_DRIVERS = {
    "postgresql": "postgresql+psycopg",
    "postgres": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",  # this dialect serves both servers
}
_PASSWORD_OPTIONS = ("password", "passwd")
_SECRET_OPTION = re.compile(r"password|passwd|passphrase|pwd|secret|token|api_?key|credential|odbc_connect|dsn", re.I)
_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")


class SourceError(UnavailableError):
    """One source, or one table of it, cannot be read as planned. Its rows stay as they are."""

    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


class Address(Struct, frozen=True):
    url: str
    secret: str = ""
    """`env:NAME`, `file:PATH`, or empty."""
    typed: str = ""
    """A password that came in the URL, and has yet to be put in a file."""

    def __repr__(self) -> str:
        return f"Address({self.url!r})"

    @classmethod
    def of(cls, source: SourceRecord) -> "Address":
        return cls(source.url, source.secret)

    def resolve(self) -> URL:
        url = make_url(self.url)
        url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
        return url.set(password=self.typed or _read(self.secret)) if self.typed or self.secret else url


def parse(text: str, password_env: str = "", password_file: str = "") -> Address:
    """No message here repeats the text, which may hold a password anywhere if it is malformed."""
    try:
        url = make_url(text.strip())
    except (ArgumentError, ValueError):
        raise InputError("that is not a database URL such as postgresql://user@host/db or sqlite:///file.db") from None
    if url.get_backend_name() == "sqlite":
        if url.database in (None, "", ":memory:"):
            raise InputError("a SQLite source must name a file, as in sqlite:///shop.db")
        path = Path(str(url.database).removeprefix("file:")).expanduser().absolute()
        return Address(URL.create("sqlite", database=str(path)).render_as_string())
    if url.password is not None and "@" in re.split(r"://[^:]*:[^@]*@", text, maxsplit=1)[-1]:
        raise InputError("the URL has an '@' after the password's end: write '@' in a password as %40")
    typed = url.password or next((str(url.query[it]) for it in _PASSWORD_OPTIONS if it in url.query), "")
    options = {name: value for name, value in url.query.items() if name not in _PASSWORD_OPTIONS}
    if secret := next((name for name in options if _SECRET_OPTION.search(name)), None):
        raise InputError(f"the URL's option {secret!r} may hold a secret, and would be stored: leave it out")
    if variable := _VARIABLE.fullmatch(typed):
        typed, password_env = "", password_env or variable[1]
    if sum(map(bool, (typed, password_env, password_file))) > 1:
        raise InputError("give the password in one way only: in the URL, by a variable or by a file")
    bare = URL.create(url.drivername, url.username, None, url.host, url.port, url.database, options).render_as_string()
    if password_file:
        return Address(bare, f"file:{Path(password_file).expanduser().absolute()}")
    if password_env and password_env not in os.environ:
        raise InputError("the environment variable that should hold the password is not set")
    return Address(bare, f"env:{password_env}" if password_env else "", typed)


def secrets_folder(collection_uid: str) -> Path:
    return user_config_path("ontobuild") / "secrets" / collection_uid


def keep(address: Address, collection_uid: str) -> Address:
    """Moves a typed password to a file that only this user can read."""
    if not address.typed:
        return address
    folder = secrets_folder(collection_uid)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / uuid.uuid4().hex
    path.touch(mode=0o600)
    path.write_text(address.typed + "\n", encoding="utf-8")
    return Address(address.url, f"file:{path}")


def forget(secret: str, collection_uid: str) -> None:
    """Deletes a password's file, if `keep` made it."""
    path = Path(secret.removeprefix("file:"))
    if path.parent == secrets_folder(collection_uid):
        path.unlink(missing_ok=True)


def _read(secret: str) -> str:
    kind, _, place = secret.partition(":")
    try:
        return os.environ[place] if kind == "env" else decode(Path(place).read_bytes()).rstrip("\n")
    except (KeyError, OSError, UnreadableError):
        where = f"the environment variable {place}" if kind == "env" else f"the file {place}"
        raise SourceError("no permission", f"its password is in {where}, which this process cannot read") from None
