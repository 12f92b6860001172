"""Console pages in Chromium, each timed until all that it shows has been drawn."""

import shutil
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import seconds
from benchmarks.interfaces.deployment import Cases, Deployment, Times


class View(NamedTuple):
    label: str
    address: str
    shows: list[str]
    """CSS selectors that all match once it is drawn."""
    act: Callable[[Page, Deployment], object] | None = None
    """With this, the time is from the action, on the loaded page."""

    def __str__(self) -> str:
        return self.label


def _press(name: str, page: Page, _: Deployment) -> None:
    page.get_by_role("button", name=name, exact=True).first.dispatch_event("click")


def _find(page: Page, _: Deployment) -> None:
    page.get_by_placeholder("Find a node").fill("uni")


def _upload(page: Page, deployment: Deployment) -> None:
    note = (deployment.folder / "inbox" / "note.md").read_bytes()
    # With this name it is on the list's first page.
    file = {"name": f"!{deployment.new}.md", "mimeType": "text/markdown", "buffer": note}
    page.locator(".drop input[multiple]").set_input_files(file)


def _confirm(page: Page, deployment: Deployment) -> None:
    page.locator(".sheet input[type=file]").first.set_input_files(deployment.folder / "more.csv")


_TREE, _GRAPH, _CARD = ".tree .branch", ".network .caption:not(:empty)", ".card h2"
_LATEST = ".decisions .entry:first-child"

CASES = Cases(
    reads=[
        View("Explore", "page=explore", [_TREE, _GRAPH]),
        View("Explore, until the graph rests", "page=explore", [_GRAPH, "canvas[aria-busy=false]"]),
        View("Explore, the overview", "page=explore", [".cluster"], partial(_press, "Overview")),
        View("Explore, finding a node", "page=explore", ["[role=option]"], _find),
        View("The largest class", "page=explore&node=$largest", [_TREE, _GRAPH, _CARD]),
        View("The busiest entity", "page=explore&node=$busiest", [_TREE, _GRAPH, _CARD]),
        View("Ask", "page=ask&q=$question", [".findings .passage", ".answer button", _GRAPH]),
        View("Curate", "page=curate", [_LATEST]),
        View("Operate", "page=operate", [".documents tr", ".source", ".jobs tr"]),
    ],
    writes=[
        View("Operate, an upload until it is built", "page=operate", [".documents [aria-label*=$new]"], _upload),
        View("Curate, undoing a decision", "page=curate", [f"{_LATEST}.undone"], partial(_press, "Undo")),
        View("Curate, a glossary", "page=curate", [f"{_LATEST}:not(.undone)"], _confirm),
    ],
)

# Playwright's own waiting looks only twice a second.
_WAIT = """async (selectors) => {
  const deadline = performance.now() + 120_000;
  while (!selectors.every((it) => document.querySelector(it)) || document.body.textContent.includes("Loading…")) {
    if (performance.now() > deadline) throw new Error(`the page never showed ${selectors}`);
    await new Promise(requestAnimationFrame);
  }
}"""


def measure(deployment: Deployment) -> Times:
    with deployment.serving() as client, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])
        page = browser.new_page(base_url=str(client.base_url), locale="en", viewport={"width": 1400, "height": 900})
        return deployment.time(CASES, partial(_call, deployment, page))


def _call(deployment: Deployment, page: Page, view: View) -> float:
    page.goto("about:blank")  # A change of the fragment alone would load nothing.
    start = partial(page.goto, f"/#collection=c&{deployment.fill(view.address)}", wait_until="commit")
    if view.act:
        start()
        page.evaluate(_WAIT, ["main"])
        page.wait_for_timeout(500)
        start = partial(view.act, page, deployment)
    shows = [deployment.fill(selector) for selector in view.shows]
    return seconds(lambda: (start(), page.evaluate(_WAIT, shows)))
