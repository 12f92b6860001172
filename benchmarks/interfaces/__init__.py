"""Times every command, HTTP route, MCP tool and console page on a small and a large collection."""
