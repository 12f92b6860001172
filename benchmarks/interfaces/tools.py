"""MCP tools, through the SDK's client on `ontobuild mcp`."""

import asyncio
import json
from functools import partial
from typing import NamedTuple

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks.harness import seconds
from benchmarks.interfaces.deployment import Cases, Deployment, Times
from builder import Builder
from builder.agent.server import create_server
from tests.servers import ONTOBUILD, environment


class Call(NamedTuple):
    tool: str
    arguments: str

    def __str__(self) -> str:
        return " ".join(self)


CASES = Cases(
    reads=[
        Call("collections", "{}"),
        Call("search_ontology", '{"term": "$customers"}'),
        Call("describe_class", '{"iri": "$largest"}'),
        Call("sparql", '{"query": "$count"}'),
        Call("examples", '{"question": "$customers"}'),
        Call("metric", '{"name": "spend"}'),
        Call("search", '{"question": "$question"}'),
        Call("ask", '{"question": "$customers"}'),
        Call("eval", '{"cases": $cases}'),
    ]
)


def uncovered(builder: Builder) -> list[str]:
    """`builder` needs a language model's address, or `ask` is not offered."""
    offered = asyncio.run(create_server(builder).list_tools())
    return sorted({tool.name for tool in offered} - {case.tool for case in CASES})


def measure(deployment: Deployment) -> Times:
    server = StdioServerParameters(command=ONTOBUILD, args=["mcp"], env=environment(**deployment.settings))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def send(tool: str, arguments: dict[str, object]) -> None:
            if (result := portal.call(client.call_tool, tool, arguments)).is_error:
                raise RuntimeError(f"{tool} failed: {result.content}")

        def call(case: Call) -> float:
            return seconds(partial(send, case.tool, json.loads(deployment.fill(case.arguments))))

        return deployment.time(CASES, call)
