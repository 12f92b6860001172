"""The `ontobuild` command. Commands parse, call the Python API and print: results to stdout, progress to stderr."""

import importlib
import logging

import click

from builder.errors import BuilderError
from builder.machine import collect_garbage_rarely

# Each module beside this one, with its commands. A command's function is named after it.
COMMANDS = {
    "documents": ("add", "unwatch", "remove", "show", "documents", "export"),
    "operate": ("build", "cancel", "sweep", "status", "collections", "domain", "delete", "migrate", "worker"),
    "explore": ("tree", "quality"),
    "search": ("search", "model"),
    "decide": ("decide",),
    "decisions": ("decisions", "glossary"),
    "relations": ("relations",),
    "sources": ("source", "ingest"),
    "registry": ("registry", "metric"),
    "agent": ("ontology", "sparql", "example", "ask", "eval", "mcp"),
    "serve": ("serve", "token"),
}


class Commands(click.Group):
    """Imports a command's module only when it is run or listed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in COMMANDS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in COMMANDS.items():
            if cmd_name in names:
                command: click.Command = getattr(importlib.import_module(f"builder.cli.{module}"), cmd_name)
                return command
        return None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BuilderError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly on it
        except OSError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="ontology-builder")
def main() -> None:
    """Keeps an ontology of Korean and English documents and databases current.

    With no settings it stores to a SQLite file in your data folder and works in this process. Set
    ONTOBUILD_DATABASE_URL and ONTOBUILD_BROKER_URL to use PostgreSQL and Celery workers.
    """
    logging.basicConfig(format="%(message)s")
    collect_garbage_rarely()
