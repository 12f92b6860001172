"""Adding, replacing and removing documents."""

import json
import subprocess
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import rdflib
from rdflib import OWL, RDF, RDFS

from builder import Builder, InputError, NotFoundError
from builder.documents import from_text
from builder.pipeline import build
from builder.store.schema import all_tables
from tests.graphs import add, edges, export, fresh, lines, nodes
from tests.servers import ONTOBUILD
from tests.texts import SENTENCES, corpus


def test_a_replacement_of_the_same_name_and_size_is_seen(builder, collection, tmp_path):
    file = tmp_path / "a.txt"
    for text in ("Northwind Thermal makes heat pumps.", "Northwind Thermal makes fuel cells."):
        file.write_text(text)
        receipt = collection.add(file)
    assert receipt.replaced == {"a.txt": ""}
    assert export(collection) == export(fresh(builder, {"a.txt": text}))


@pytest.mark.parametrize(("gone", "kept"), [("a", "b"), ("b", "a")])
def test_a_company_stays_while_any_document_names_it(builder, collection, gone, kept):
    texts = {"a": "Northwind Thermal makes heat pumps.", "b": "Northwind Thermal makes fuel cells."}
    add(collection, texts)
    collection.remove(gone)
    assert nodes(collection)["Northwind Thermal"]["sources"] == [kept]
    assert export(collection) == export(fresh(builder, {kept: texts[kept]}))


def test_order_and_batches_change_nothing(builder, collection):
    texts = {f"d{number}": sentence for number, sentence in enumerate(SENTENCES)}
    names = list(reversed(texts))
    for part in (names[:5], names[5:11], names[11:]):
        add(collection, {name: texts[name] for name in part})
    assert export(collection) == export(fresh(builder, texts))


def test_a_document_sent_twice_is_one(collection):
    receipt = collection.upload([from_text("a", SENTENCES[9])] * 2)
    assert (receipt.queued, receipt.unchanged) == (["a"], 1)
    before = collection.status()
    assert add(collection, {"a": SENTENCES[9]}).unchanged == 1
    assert collection.status() == before


def test_spellings_of_one_class_give_one_node(collection):
    add(
        collection,
        {
            "a": "We tested a Heat Pump.",
            "b": "The heat pump is quiet.",
            "c": "They sell heat pumps.",
            "d": "A pump broke.",
        },
    )
    assert nodes(collection)["heat pump"]["sources"] == ["a", "b", "c"]
    assert edges(collection) == {("heat pump", "pump")}


def test_spellings_of_one_entity_give_one_node(collection):
    spellings = ["누리온 텍", "누리온텍", unicodedata.normalize("NFD", "누리온텍"), "㈜누리온텍"]
    add(collection, {str(n): f"{name}은 서울에서 서울대와 일한다." for n, name in enumerate(spellings)})
    entities = {line["node"]: line["sources"] for line in lines(collection) if line.get("kind") == "entity"}
    assert entities == dict.fromkeys(["누리온텍", "서울", "서울대"], ["0", "1", "2", "3"])  # noqa: RUF024


@pytest.mark.parametrize(("format", "syntax"), [("ntriples", "nt"), ("turtle", "turtle")])
def test_every_node_has_its_own_valid_iri(builder, format, syntax):
    collection = builder.collection("odd", domain="과일 <& 언어>")
    add(collection, {name: f"# {name}\n\n{name}" for name in ("사과", "배", "C++", "C#")})
    graph = rdflib.Graph().parse(data=export(collection, format), format=syntax)
    iris = {str(label): subject for subject, label in graph.subject_objects(RDFS.label)}
    assert len({iris[name].n3() for name in ("사과", "배", "C++", "C#")}) == 4
    assert iris["사과"] == rdflib.URIRef("urn:ontobuild:과일%20%3C%26%20언어%3E:사과")
    assert len(graph) == collection.status().counts.triples


def test_owl_holds_definitions_only(builder):
    collection = builder.collection("c", domain="Machines")
    add(collection, dict(zip(map(str, range(99)), SENTENCES, strict=False)))
    graph = rdflib.Graph().parse(data=export(collection, "owl"), format="xml")
    kinds = set(graph.objects(None, RDF.type))
    assert {OWL.Ontology, OWL.Class, OWL.ObjectProperty} <= kinds
    assert kinds <= {OWL.Ontology, OWL.Class, OWL.ObjectProperty, OWL.DatatypeProperty, RDFS.Datatype}
    assert str(graph.value(graph.value(None, RDF.type, OWL.Ontology), RDFS.label)) == "Machines"
    assert set(graph.subject_objects(RDFS.subClassOf))


def test_awkward_text_is_cleaned_and_the_batch_survives(builder, collection, tmp_path):
    rows = [
        {"id": "nul", "title": "North\u0000wind", "text": "Northwind Thermal makes\u0000 pumps."},
        {"id": "surrogate", "title": "Half \ud800", "text": "Northwind Thermal \udfff makes valves."},
        {"id": "run", "title": "", "text": "은행" * 40_000},
        {"id": "token", "title": "뷁" * 3000, "text": "뷁" * 3000 + "은 펌프를 만든다."},
        {"id": "뷁" * 3000, "title": "", "text": "pumps"},
        {"id": "blank", "title": "", "text": " \n"},
    ]
    (file := tmp_path / "odd.jsonl").write_text("\n".join(map(json.dumps, rows)))
    receipt = collection.add(file)
    assert "no text" in receipt.failed["blank"]
    assert {"nul", "surrogate", "run", "token"} <= {document.id for document in collection.documents()}
    assert "\0" not in collection.show("nul")
    with Builder(database_url=f"sqlite:///{tmp_path}/other.db") as other:
        other.collection("c").add(file)
        assert export(collection) == export(other.collection("c"))


def test_an_unreadable_replacement_leaves_the_old_version_flagged(collection):
    add(collection, {"a": SENTENCES[9]})
    before = export(collection)
    assert list(add(collection, {"a": "  "}).failed) == ["a"]
    assert export(collection) == before
    assert collection.documents()[0].problem.startswith("its replacement failed: no text")
    add(collection, {"a": SENTENCES[9]})
    assert (collection.documents()[0].problem, collection.documents("failed")) == ("", [])


def test_a_mended_line_clears_its_complaint(collection, tmp_path):
    (file := tmp_path / "d.jsonl").write_text('{"id": "a", "text": "pumps"}\n{"id": "b"')
    assert list(collection.add(file).failed) == ["d.jsonl:2"]
    file.write_text('{"id": "a", "text": "pumps"}\n{"id": "b", "text": "valves"}')
    collection.add(file)
    assert ([it.id for it in collection.documents()], collection.documents("failed")) == (["a", "b"], [])


def test_a_file_from_elsewhere_does_not_replace_its_namesake_unnoticed(cli, tmp_path):
    for folder in ("2023", "2024"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "report.txt").write_text(f"The report of {folder}.")
        result = cli("add", "c", tmp_path / folder / "report.txt")
    assert f"came from {tmp_path}/2023/report.txt" in result.stderr


def test_removing_an_unknown_document_removes_nothing(collection):
    add(collection, {"a": SENTENCES[9]})
    with pytest.raises(NotFoundError, match="'typo'"):
        collection.remove("a", "typo")
    assert collection.show("a") == SENTENCES[9]


def test_deleting_a_collection_leaves_no_row_and_spares_the_others(builder, collection):
    def rows():
        with builder.database.read() as connection:
            return {
                name: connection.exec_driver_sql(f"SELECT count(*) FROM {name}").scalar()
                for name in all_tables().tables
            }

    add(collection, corpus(3))
    before, counted = export(collection), rows()
    add(builder.collection("doomed"), corpus(5) | {"blank": " "})
    builder.delete_collection("doomed")
    assert (export(collection), rows()) == (before, counted)
    assert [it.name for it in builder.collections()] == ["test"]


@pytest.mark.parametrize("name", ["", "a/b", "a b", "x" * 65, "-a", "a\0"])
def test_a_bad_collection_name_is_refused(name):
    with Builder() as builder, pytest.raises(InputError, match="cannot name a collection"):
        builder.collection(name)


def test_two_threads_on_two_collections_do_not_cross(builder):
    corpora = {"one": corpus(12), "two": corpus(12, start=500)}

    def grow(name):
        for document, text in corpora[name].items():
            builder.collection(name).upload([from_text(document, text)])

    with ThreadPoolExecutor() as pool:
        list(pool.map(grow, corpora))
    for name, texts in corpora.items():
        assert export(builder.collection(name)) == export(fresh(builder, texts))


def test_two_processes_add_to_a_new_sqlite_file_while_a_third_searches(tmp_path):
    def adding(part):
        (file := tmp_path / f"{part}.jsonl").write_text(
            "\n".join(json.dumps({"id": k, "text": v}) for k, v in corpus(1500, part).items())
        )
        return subprocess.Popen([ONTOBUILD, "add", "shared", file], stdout=subprocess.DEVNULL)

    adders = [adding(0), adding(1500)]
    with Builder() as builder:
        collection = builder.collection("shared")
        while any(adder.poll() is None for adder in adders):
            collection.search("heat pump")
        assert [adder.returncode for adder in adders] == [0, 0]
        assert export(collection) == export(fresh(builder, corpus(3000)))


def test_a_crew_of_processes_builds_what_one_does(builder, collection, monkeypatch):
    expected = export(fresh(builder, corpus(400)))
    monkeypatch.setattr(build, "BATCH_BYTES", 300)
    monkeypatch.setattr("builder.pipeline.crew.cores", lambda: 3)
    add(collection, corpus(400))
    assert export(collection) == expected


def test_a_failed_replacement_does_not_hide_the_live_document_from_the_next(collection):
    add(collection, {"a": SENTENCES[9]})
    add(collection, {"a": " "})
    assert collection.upload([from_text("a", "Other text.")], replace=False).clashes == ["a"]
    assert collection.show("a") == SENTENCES[9]
    assert list(add(collection, {"a": "Other text."}).replaced) == ["a"]


def test_the_same_file_from_another_place_is_unchanged_and_known_by_its_new_place(collection, tmp_path):
    for folder in ("old", "new"):
        (file := tmp_path / folder / "a.txt").parent.mkdir()
        file.write_text(SENTENCES[9])
        receipt = collection.add(file)
    assert (receipt.queued, receipt.replaced, receipt.unchanged) == ([], {}, 1)
    assert collection.documents()[0].origin == str(file)


def test_a_resumed_add_reports_what_the_first_would_have(cli, tmp_path):
    (folder := tmp_path / "d").mkdir()
    (folder / "a.txt").write_text(SENTENCES[9])
    cli("add", "c", folder)
    for name, text in {"a.txt": SENTENCES[8], "b.txt": SENTENCES[7], "blank.txt": " "}.items():
        (folder / name).write_text(text)
    assert "ontobuild sweep" in cli("add", "c", folder, "--detach").stdout
    assert len(cli("documents", "c", "--state", "pending").stdout.splitlines()) == 3
    assert cli("add", "c", folder, status=1).stdout.startswith("1 added, 1 replaced, 1 failed")


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("add c --sync a.csv", 2),
        ("glossary c a.csv", 1),
        ("decisions c --import a.csv", 1),
        ("decide c add class ...", 1),
        ("source add c crm sqlite:///missing.db", 1),
    ],
)
def test_a_refused_command_leaves_no_new_collection_and_keeps_an_old_one(
    builder, cli, tmp_path, monkeypatch, command, status
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("price,weight\n1,2")
    cli(*command.split(), status=status)
    assert builder.collections() == []
    builder.collection("c")
    cli(*command.split(), status=status)
    assert len(builder.collections()) == 1


def test_a_new_collection_that_took_something_outlives_a_refusal(builder):
    with pytest.raises(NotFoundError), builder.adding_to("c") as collection:
        add(collection, corpus(1))
        collection.remove("unknown")
    assert builder.collection("c", create=False).status().documents == 1


@pytest.mark.parametrize(
    "use",
    [
        lambda it: it.documents(limit=-1),
        lambda it: it.jobs(before=10**30),
        lambda it: it.job("1"),
        lambda it: it.decisions.history(limit=-1),
    ],
)
def test_a_bad_count_is_refused(collection, use):
    with pytest.raises(InputError, match="whole number"):
        use(collection)


@pytest.mark.parametrize(
    "use",
    [
        lambda it, _: it.add_text("a", "pumps"),
        lambda it, folder: it.sync(folder, watch=True),
        lambda it, _: it.build(),
        lambda it, _: it.job(1),
    ],
)
def test_a_deleted_collection_says_so_and_takes_nothing(builder, collection, tmp_path, use):
    builder.delete_collection(collection.name)
    with pytest.raises(NotFoundError, match="has been deleted"):
        use(collection, tmp_path)
    assert builder.sweep() == []


def test_delete_asks_about_a_collection_that_exists_and_names_it(cli):
    assert "no collection is named" in cli("delete", "c", status=1).stderr
    with Builder() as builder:
        add(builder.collection("c"), corpus(2))
    assert "Delete c, with its 2 documents" in cli("delete", "c", status=1).stderr
    cli("delete", "c", "--yes")
    assert cli("collections").stdout == ""


def test_an_unknown_state_or_format_is_refused(collection):
    with pytest.raises(InputError, match="live, pending"):
        collection.documents("built")
    with pytest.raises(InputError, match="jsonl, owl"):
        export(collection, "xml")


def test_a_retry_that_fails_again_exits_with_1(cli, tmp_path):
    (file := tmp_path / "blank.txt").write_text(" ")
    cli("add", "c", file, status=1)
    cli("build", "c")
    cli("build", "c", "--retry", status=1)


def test_mending_a_new_collections_model_builds_what_waited(cli, tmp_path, monkeypatch):
    (file := tmp_path / "a.txt").write_text(SENTENCES[9])
    monkeypatch.setenv("ONTOBUILD_EMBEDDING_MODEL", "mistyped")
    monkeypatch.setattr("builder.embedding.vectors._load", lambda _: (tmp_path / "absent").read_text())
    assert "`ontobuild model c MODEL`" in cli("add", "c", file, status=1).stderr
    cli("model", "c", "none")
    assert cli("show", "c", "a.txt").stdout.strip() == SENTENCES[9]


def test_documents_are_found_by_a_part_of_their_id_or_title(builder, collection, cli):
    collection.upload([from_text("100%", "pumps"), from_text("1000", "pumps", "은행 Report"), from_text("report", "")])
    assert [it.id for it in collection.documents(matching="0%")] == ["100%"]
    assert [it.id for it in collection.documents("failed", matching="PORT")] == ["report"]
    assert cli("documents", "test", "--matching", unicodedata.normalize("NFD", "은행 r")).stdout.startswith("1000")


def test_a_masked_number_is_nowhere_in_the_database_once_built(database_url, postgres):
    with Builder() as builder:
        builder.collection("c").add_text("a", "주민등록번호 900101-1234568")
        file = builder.database.engine.url.database
    if database_url.startswith("postgresql"):
        stored = subprocess.check_output([postgres.bin / "pg_dump", database_url])
    else:
        stored = b"".join(it.read_bytes() for it in Path(file).parent.glob("*.db*"))
    assert "주민등록번호".encode() in stored
    assert b"1234568" not in stored
    assert b"1234568".hex().encode() not in stored
