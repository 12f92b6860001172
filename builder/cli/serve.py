"""The HTTP server, and its tokens."""

from datetime import datetime
from typing import TYPE_CHECKING

import click

from builder.cli.common import json_option, open_builder, print_json, printable

if TYPE_CHECKING:
    from builder.api.tokens import Tokens


def _tokens() -> "Tokens":
    from builder.api.tokens import Tokens

    return Tokens(open_builder())


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any address but loopback requires tokens.")
@click.option("--port", type=click.IntRange(0, 65535), default=8700, show_default=True, help="0 picks a free one.")
@click.option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    help="A host name under which callers reach the server, as through a proxy. It requires tokens. May be repeated.",
)
def serve(host: str, port: int, allow_host: tuple[str, ...]) -> None:
    """Serve the console and the HTTP API.

    With no broker it also builds what is uploaded, and runs the sweep.
    """
    from builder.web.server import Server

    server = Server(open_builder(), host, port, allow_host)
    click.echo(f"The console is at {server.url}")
    if server.lacks_tokens:
        click.echo("Every request needs a token. Make one: ontobuild token create NAME --all --write", err=True)
    server.run()


@click.group()
def token() -> None:
    """Create, list and revoke tokens for the HTTP API and the console."""


@token.command()
@click.argument("name")
@click.argument("collections", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="For every collection, present and future.")
@click.option("--write", is_flag=True, help="Read-write. Otherwise it is read-only.")
def create(name: str, collections: tuple[str, ...], everything: bool, write: bool) -> None:
    """Print a new token for COLLECTIONS. From the first token on, every request needs one.

    NAME says who holds it, and is recorded as the author of their decisions.
    """
    if everything == bool(collections):
        raise click.UsageError("name the token's collections, or pass --all")
    click.echo(_tokens().create(name, collections or None, writes=write))
    click.echo("Copy it now: it is not stored and cannot be shown again.", err=True)


@token.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List tokens: name, access, collections and the day each was made."""
    for it in _tokens().list():
        if as_json:
            print_json(it)
            continue
        access = "revoked" if it.revoked else "read-write" if it.writes else "read-only"
        scope = "all collections" if it.collections is None else ", ".join(it.collections)
        click.echo(f"{it.name}\t{access}\t{printable(scope)}\t{datetime.fromtimestamp(it.created):%Y-%m-%d}")


@token.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Revoke a token. It stops working at once, open streams included."""
    _tokens().revoke(name)
    click.echo(f"revoked {name}")
