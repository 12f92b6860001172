"""What commands share: opening a collection, and printing."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from builder import Builder, Collection

collection_argument = click.argument("name", metavar="COLLECTION")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
detach_option = click.option(
    "--detach", is_flag=True, help="Return once it is stored; a worker or the sweep does the rest."
)


def open_builder() -> "Builder":
    from builder import Builder

    context = click.get_current_context()
    builder = context.with_resource(Builder())
    if context.params.get("detach"):
        builder.runner.leave_to_others()
    return builder


def open_collection(name: str, *, create: bool = False, domain: str | None = None) -> "Collection":
    builder = open_builder()
    if create:
        return click.get_current_context().with_resource(builder.adding_to(name, domain=domain))
    return builder.collection(name, create=False)


def print_json(value: object) -> None:
    import msgspec

    click.echo(msgspec.json.encode(value))


def printable(text: str) -> str:
    """Users' text on one line, with nothing that a terminal would obey."""
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
