"""Jobs in order (`kinds`), the one runner, progress, cancel and the sweep."""
