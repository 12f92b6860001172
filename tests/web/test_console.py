"""Journeys through the console, in Chromium."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import builder.web
from builder.api.tokens import Tokens
from builder.graph.decisions.actions import AddNode, Relate, SetKind
from tests.graphs import add, edges, export, lines, nodes
from tests.servers import until
from tests.web.samples import TEXTS

CONSOLE = Path(builder.web.__file__).with_name("console")


@pytest.fixture(scope="module")
def chromium():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        # With none on the PATH, it is the one that `playwright install chromium` fetches.
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])
        yield browser
        browser.close()


@pytest.fixture
def page(live, chromium):
    """A tab that must throw no error, break no content policy and call no other server."""
    with chromium.new_context(
        base_url=str(live.base_url), locale="en", viewport={"width": 1400, "height": 900}
    ) as tabs:
        opened, faults = tabs.new_page(), []
        opened.on("pageerror", faults.append)
        opened.on("console", lambda it: it.type == "error" and "status of 4" not in it.text and faults.append(it.text))
        opened.on("request", lambda it: str(live.base_url) not in it.url and faults.append(it.url))
        yield opened
    assert faults == []


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def visit(page, tab):
    page.get_by_role("navigation").get_by_role("link", name=tab).click()


def drop(page, texts):
    files = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in texts.items()]
    page.locator(".drop input[multiple]").set_input_files(files)


def open_node(page, label):
    page.get_by_placeholder("Find a node").fill(label)
    page.get_by_role("option").filter(has=page.get_by_text(label, exact=True)).click()
    expect(page.locator(".card h2")).to_have_text(label)


def edit(page, item, verb=None, **fields):
    page.locator(".card summary").click()
    press(page, item)
    dialog = page.get_by_role("dialog")
    for label, value in fields.items():
        dialog.get_by_label(label).first.fill(value)
        dialog.get_by_label(label).first.blur()  # which closes its list of matches
    if verb:
        press(dialog, verb)
        expect(dialog).to_be_hidden()


def test_upload_watch_search_merge_rebuild_undo(page, deployment):
    page.goto("/")
    press(page.locator(".welcome"), "New collection")
    page.get_by_label("Name").fill("c")
    press(page, "Create")
    drop(page, TEXTS | {"scan.txt": " "})
    expect(page.locator(".pipeline")).to_contain_text("Done")
    expect(page.locator(".documents")).to_contain_text("no text")
    expect(page.locator(".activity")).to_have_text("1 document failed")
    collection = deployment.collection("c")
    before = export(collection)

    visit(page, "Ask")
    page.get_by_label("Ask a question").fill("What did Acme Robotics acquire?")
    page.keyboard.press("Enter")
    expect(page.locator(".findings .passage").first).to_contain_text("acquired Borealis Energy")
    expect(page.locator(".legend")).to_contain_text("Evidence")

    visit(page, "Explore")
    open_node(page, "Borealis Enerqy")
    edit(page, "Merge into…", "Merge", **{"Merge into": "Borealis Energy"})
    expect(page.locator(".card h2")).to_have_text("Borealis Energy")
    expect(page.locator(".card .badge.merged")).to_have_text("+1")

    visit(page, "Operate")
    press(page, "Rebuild")
    expect(page.locator(".jobs tr", has_text="Rebuild")).to_contain_text("Done")
    assert "Borealis Enerqy" not in nodes(collection)

    visit(page, "Curate")
    press(page.locator(".decisions"), "Undo")
    expect(page.locator(".duplicates")).to_contain_text("Borealis Enerqy")
    assert export(collection) == before
    press(page, "Not the same")
    expect(page.locator(".duplicates")).to_have_text("No likely duplicates.")


def test_replacing_a_document_asks_first(page, filled):
    page.goto("/#collection=c&page=operate")
    drop(page, {"news.txt": "Fresh news."})
    press(page.get_by_role("dialog"), "Cancel")
    expect(page.locator(".drop")).to_contain_text("0 queued")
    assert filled.show("news.txt") == TEXTS["news.txt"]
    dragged = page.evaluate_handle("""() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(["Fresh news."], "news.txt"));
        return transfer;
    }""")
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": dragged})
    press(page, "Replace")
    until(lambda: filled.show("news.txt") == "Fresh news.")
    page.get_by_placeholder("Find a document").fill("ACME")
    expect(page.locator(".documents td:first-child")).to_have_text(["pumps.md"])
    with page.expect_download() as download:
        press(page, "OWL")
    assert download.value.suggested_filename == "c.owl"


def test_a_source_opens_at_its_passage(page, filled):
    page.goto("/#collection=c&page=explore&node=acmerobotics")
    tie = page.locator(".tie", has_text="acquired")
    press(tie, "Rule")
    tie.locator(".passage").click()
    # An emoji stands before it, which JavaScript counts as two.
    expect(page.locator(".reader mark")).to_have_text("Acme Robotics acquired Borealis Energy.")
    expect(page.locator(".reader td")).to_have_text(["Product", "Price", "Zephyr One", "$500"])


def test_every_kind_of_decision_from_the_card(page, filled):
    page.goto("/#collection=c&page=explore&node=janedoe")
    edit(page, "Rename…", "Save", Name="Jane Roe")
    edit(page, "Edit definition…", "Save", Definition="An engineer.")
    edit(page, "Set class…", "Save", Class="engineer")
    edit(page, "Add a relation…", "Add", Relation="knows", Target="Maria Lopez")
    assert nodes(filled)["Jane Roe"]["comment"] == "An engineer."
    assert {("Jane Roe", "engineer"), ("Jane Roe", "person")} <= edges(filled)
    press(page, "knows")
    expect(page.locator(".card h2")).to_have_text("knows")
    edit(page, "Set domain and range…", "Save", Domain="engineer", Range="person")
    page.go_back()
    for other in ("Maria Lopez", "person"):
        press(page, f"Remove the link to {other}")
        expect(page.locator(".card").get_by_role("link", name=other)).to_be_hidden()
    edit(page, "Separate a merged name…", "Separate")

    open_node(page, "Borealis Energy")
    edit(page, "Split namesakes…", Qualifier="supplier")
    page.get_by_label("news.txt").check()
    press(page, "Split")
    expect(page.get_by_role("dialog")).to_be_hidden()
    edit(page, "Make it a class")
    expect(page.locator(".card .badge.accent")).to_have_text("Class")
    edit(page, "Hide")
    expect(page.locator(".card")).to_be_hidden()
    made = "rename define parent relate constrain unrelate unparent separate split kind hide"
    assert [it.action for it in reversed(filled.decisions.history())] == made.split()


def test_late_replies_show_nothing_that_was_left_behind(page, filled):
    held = []
    page.goto("/#collection=c&page=explore")
    page.route(re.compile(r"/node\?|/nodes\?q=Jan"), lambda route: held.append(route))
    with page.expect_request(re.compile(r"/node\?")):
        page.locator(".branch .name").first.click()
    page.go_back()
    held.pop().continue_()

    finder = page.get_by_placeholder("Find a node")
    finder.fill("a")
    expect(page.get_by_role("option").first).not_to_contain_text("Jane")
    expect(page.locator(".card")).to_be_hidden()
    with page.expect_request(re.compile("q=Jan")):
        finder.fill("Jan")
    finder.press("Enter")
    held.pop().continue_()
    expect(page).to_have_url(re.compile("node=janedoe"))


def test_a_curator_keeps_their_place_in_the_queue(page, deployment):
    collection = deployment.collection("c")
    for name in [name for number in range(15) for name in (f"Port Zorvath{number}", f"Zorvath{number} Port")]:
        collection.decisions.apply(AddNode(name, "entity"))
    page.goto("/#collection=c&page=curate")
    queue = page.locator(".duplicates")
    press(queue, "Show more")
    press(queue.locator(".entry").nth(14), "Merge")
    expect(queue.locator(".entry")).to_have_count(14)
    press(page, "Measure evidence coverage")
    expect(page.get_by_text("Chunks that name a node: 0 of 0")).to_be_visible()


def test_nothing_meant_for_one_collection_is_offered_in_another(page, deployment, filled):
    deployment.collection("d")
    page.goto("/#collection=c&page=explore&node=janedoe")
    edit(page, "Rename…", "Save", Name="Jane Roe")
    edit(page, "Edit definition…", "Save", Definition="An engineer.")
    expect(page.locator(".toast")).to_have_count(1)
    edit(page, "Rename…")
    page.goto("/#collection=d")
    expect(page.locator(".title h1")).to_have_text("d")
    assert page.locator(".toast, dialog[open]").count() == 0


def test_the_tree_stays_as_long_as_it_was_made(page, deployment):
    collection = deployment.collection("c")
    collection.decisions.glossary("terms.txt", "\n".join(f"term{number}" for number in range(120)).encode())
    page.goto("/#collection=c&page=explore")
    press(page, "70 more")
    expect(page.locator(".branch")).to_have_count(100)
    collection.decisions.apply(AddNode("valve", "class"))
    expect(page.get_by_role("button", name="21 more")).to_be_visible()


def test_a_long_document_is_read_a_stretch_at_a_time(page, filled):
    filler = "😀 and so on.\n\n" * 2000
    filled.add_text("long", f"It begins.\n\n{filler}Zorvath Systems is here.\n\n{filler}It ends.")
    page.goto("/#collection=c&page=explore&node=Zorvath Systems")
    page.locator(".card .passage").last.click()
    press(page, "Show earlier text")
    press(page, "Show later text")
    expect(page.locator(".reader .text p")).to_have_count(4003)
    expect(page.locator(".reader mark")).to_have_text("Zorvath Systems")


def test_a_refused_decision_shows_its_reason(page, filled):
    page.goto("/#collection=c&page=explore&node=pump")
    edit(page, "Set parent…", Parent="heat pump")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("cycle")


def test_the_picture_expands_turns_and_then_rests(page, filled):
    filled.decisions.apply(AddNode("Hub", "entity"))
    for number in range(45):
        filled.decisions.apply(AddNode(f"Spoke {number}", "entity"))
        filled.decisions.apply(Relate("Hub", "holds", f"Spoke {number}"))
    page.add_init_script("""
        const request = requestAnimationFrame;
        window.asked = 0;
        window.requestAnimationFrame = (draw) => (asked++, request(draw));
    """)
    page.goto("/#collection=c&page=explore&node=hub")
    total = sum(it.get("kind") in ("class", "entity") for it in lines(filled))
    expect(page.locator(".network .caption")).to_contain_text(f"Showing 41 of {total} nodes and 40 edges")
    press(page, "Expand in graph")
    expect(page.locator(".network .caption")).to_contain_text("Showing 46 of")
    press(page, "3D")
    expect(page.locator("canvas")).to_have_attribute("aria-busy", "false")
    asked = page.evaluate("asked")
    page.wait_for_timeout(500)
    assert page.evaluate("asked") == asked > 0

    press(page, "Overview")
    page.locator(".cluster > button", has_text="machine").click()
    expect(page.locator(".cluster strong")).to_have_text(["heat pump", "water pump"])


def test_a_node_answers_to_the_pointer(page, deployment):
    collection = deployment.collection("c")
    collection.decisions.apply(AddNode("Hub", "entity"))
    page.goto("/#collection=c&page=explore")
    expect(page.locator(".network .caption")).to_contain_text("Showing 1 of 1")
    canvas = page.locator("canvas[aria-busy=false]")
    canvas.click()  # a lone node rests in the middle
    expect(page.locator(".card h2")).to_have_text("Hub")
    with page.expect_request(re.compile("neighbours")):
        canvas.dblclick()
    canvas.click(position={"x": 30, "y": 200})
    expect(page.locator(".card")).to_be_hidden()


def test_an_answer_streams_in_and_cites_its_passage(llm, page, filled):
    page.goto("/#collection=c&page=ask&q=What did Acme Robotics acquire?")
    press(page.locator(".answer"), "S1")
    expect(page.locator(".reader h2")).to_have_text("Acme Robotics")
    page.goto("/#collection=c&page=operate")
    page.keyboard.press("Escape")
    llm.script = lambda request: '{"relations": []}'
    page.get_by_label("Extend to new documents automatically").check()
    press(page, "Build relations")
    expect(page.locator(".figure", has_text="LLM tokens")).to_contain_text("240")
    assert filled.relations.status().automatic


def test_a_source_is_ingested_and_probed(page, deployment, shop):
    deployment.collection("c").sources.add("shop", shop)
    page.goto("/#collection=c&page=operate")
    press(page, "Ingest now")
    expect(page.locator(".source")).to_contain_text("2 tables, 5 rows")
    press(page, "Run probes")
    expect(page.locator(".source")).to_contain_text("Probes passed")
    visit(page, "Explore")
    open_node(page, "Customer")
    edit(page, "Merge into…")
    page.get_by_label("Merge into").fill("c")
    expect(page.get_by_role("dialog").get_by_role("option").locator("span:not(.glyph)")).to_have_text(["Purchase"])
    page.get_by_role("dialog").get_by_label("Close").click()
    open_node(page, "Ada Park")
    expect(page.locator(".card section", has_text="Incoming relations").locator(".badge")).to_have_text(
        ["Database"] * 2
    )


def test_markup_in_documents_and_labels_stays_text(page, filled):
    markup = '<img src=x onerror="alert(1)">'
    add(filled, {markup: f"# {markup}\n\nAcme Robotics wrote {markup} here."})
    filled.decisions.apply(SetKind(markup, "class"))
    for view in ("page=explore", "page=ask&q=onerror", "page=curate", "page=operate"):
        page.goto(f"/#collection=c&{view}")
        expect(page.locator("main").get_by_text(markup).locator("visible=true").first).to_be_visible()
        expect(page.locator("main img")).to_have_count(0)


def test_a_token_holds_in_the_console(page, deployment, filled):
    deployment.collection("private")
    tokens = Tokens(deployment)
    secret = tokens.create("ana", ["c"])
    page.goto("/#collection=c&page=operate&node=pump")
    page.get_by_label("Access token").fill(f" {secret} ")
    press(page, "Sign in")
    expect(page.locator(".card h2")).to_have_text("pump")
    expect(page.get_by_label("Collection").locator("option")).to_have_text(["c"])
    expect(page.locator(".drop, .menu").or_(page.get_by_role("button", name="Rebuild"))).to_have_count(0)
    tokens.revoke("ana")
    expect(page.get_by_role("alert")).to_contain_text("revoked")
    expect(page.get_by_text("Acme Robotics")).to_have_count(0)


def test_the_console_speaks_korean(page, filled):
    page.goto("/")
    press(page, "한국어")
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["탐색", "질문", "정제", "운영"])
    visit(page, "운영")
    drop(page, {"빈 문서.txt": " "})
    expect(page.locator(".documents")).to_contain_text("글자가 없습니다")


def test_every_message_has_its_korean_and_no_other_is_kept():
    used = {key for file in CONSOLE.rglob("*.js") for key in re.findall(r'\bt\(\s*"([^"]+)"', file.read_text())}
    pairs = re.findall(r'(".+?"):\s+(".+"),', (CONSOLE / "lib" / "korean.js").read_text())
    korean = {json.loads(english): json.loads(text) for english, text in pairs}
    assert korean.keys() == used
    for english, text in korean.items():
        assert set(re.findall(r"\{\w+\}", text)) == set(re.findall(r"\{\w+\}", english))
