"""Keeps an ontology of Korean and English documents and databases current. Start with `Builder`."""

from importlib import import_module
from typing import TYPE_CHECKING

from builder.errors import BuilderError, InputError, NotFoundError, UnavailableError

if TYPE_CHECKING:
    from builder.api.builder import Builder
    from builder.api.collection import Collection

__all__ = ["Builder", "BuilderError", "Collection", "InputError", "NotFoundError", "UnavailableError"]


def __getattr__(name: str) -> object:
    # Importing them on first use keeps `ontobuild --help` from loading SQLAlchemy.
    if name in ("Builder", "Collection"):
        return getattr(import_module(f"builder.api.{name.lower()}"), name)
    raise AttributeError(name)
