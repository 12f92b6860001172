"""The TOML file that overrides what is chosen for a source's tables."""

from typing import Literal

from msgspec import Struct, field

from builder.sources.toml_files import Names, listed


class LinkMapping(Struct, frozen=True, forbid_unknown_fields=True):
    target: str = field(name="class")
    template: str = ""
    columns: Names = ()


class TableMapping(Struct, frozen=True, forbid_unknown_fields=True):
    concept: str = field(name="class", default="")
    key: Names = ()
    template: str = ""
    label: Names | None = None
    watermark: str | Literal[False] | None = None
    exclude: Names = ()
    include: Names = ()
    master: bool = False
    properties: dict[str, str] = {}
    links: dict[str, LinkMapping] = {}


class Mapping(Struct, frozen=True, forbid_unknown_fields=True):
    schemas: Names = ()
    only: Names = ()
    skip: Names = ()
    tables: dict[str, TableMapping] = {}

    def wants(self, table: str) -> bool:
        return table not in listed(self.skip) and (not self.only or table in listed(self.only))
