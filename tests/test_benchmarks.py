from benchmarks.interfaces import commands, routes, tools
from benchmarks.interfaces.__main__ import uncovered
from benchmarks.interfaces.deployment import Cases
from tests.llm_server import LlmServer


def test_every_command_route_and_tool_has_a_timed_case(monkeypatch):
    with LlmServer() as llm:
        assert uncovered(llm.url) == []
        for part in (commands, routes, tools):
            monkeypatch.setattr(part, "CASES", Cases([it for it in part.CASES if "ask" not in str(it)]))
        assert uncovered(llm.url) == ["ask", "POST /api/ask", "POST /api/collections/{collection}/ask", "ask"]
