import io

import openpyxl
import pytest

from builder import InputError
from builder.graph.decisions.actions import SetParents
from tests.graphs import add, edges, export, nodes

TABLE = """\
term,parent,synonyms,definition
heat pump,heater,"HP; thermal pump","Moves heat, not fluid."
pump,machine,,
sump pump,,,
"""
PREFIXES = """\
@prefix : <http://example.org/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
SKOS = f"""{PREFIXES}
:c1 a skos:Concept; skos:prefLabel "heat pump"@en, "Wärmepumpe"@de; skos:altLabel "HP"@en, "thermal pump"@en-GB;
    skos:definition "Moves heat, not fluid."@en; skos:broader :heater .
:machine a skos:Concept; skos:narrower :pump .
:sump_pump a skos:Concept .
:old a skos:Concept; owl:deprecated true .
"""
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'


def workbook(*tables):
    book = openpyxl.Workbook()
    for table in tables:
        sheet = book.create_sheet()
        for line in table.splitlines():
            sheet.append(line.split("\t"))
    book.save(out := io.BytesIO())
    return out.getvalue()


TABBED = "pump\tmachine\nheat pump\theater\tHP, thermal pump\tMoves heat, not fluid.\nsump pump\n"
SAME = {
    "excel.csv": TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
    "titled.csv": f"Our terms,,,\n,,,\n{TABLE}\n,,,\n".encode(),
    "semicolons.csv": b"Synonyms;Note;Term;Broader;Description\nHP|thermal pump;x;heat pump;heater;"
    b"Moves heat, not fluid.\n-;;pump;machine;\n;;sump pump;N/A",
    "korean.tsv": f"용어\t상위어\t동의어\t정의\n{TABBED}".encode("cp949"),
    "unicode.txt": f"Term\tParent\tSynonyms\tDefinition\n{TABBED}".encode("utf-16"),
    "book.xlsx": workbook(f"term\tparent\tsynonyms\tdefinition\n\n{TABBED}"),
    "sheets.xlsx": workbook(
        "Read me\nAsk before you edit",
        f"term\tparent\tsynonyms\tdefinition\n{TABBED}",
        "Version\tDate\n1\tMay",
    ),
    "scheme.ttl": SKOS.encode(),
}


def test_a_table_is_confirmed_and_later_builds_follow_it(collection):
    collection.decisions.glossary("terms.csv", TABLE.encode())
    confirmed = {("heat pump", "heater"), ("pump", "machine"), ("sump pump", "pump")}
    assert edges(collection) == confirmed
    add(collection, {"a": "A thermal pump is a gadget. Heat Pumps are sold. A geothermal heat pump needs oil."})
    node = nodes(collection)["heat pump"]
    assert (node["kind"], node["comment"], node["sources"]) == ("class", "Moves heat, not fluid.", ["a"])
    assert edges(collection) == confirmed | {("geothermal heat pump", "heat pump")}


@pytest.mark.parametrize("name", SAME)
def test_every_form_of_a_glossary_gives_the_same_graph(local, name):
    local.decisions.glossary("terms.csv", TABLE.encode())
    (other := local.builder.collection("other")).decisions.glossary(name, SAME[name])
    assert export(other) == export(local)


@pytest.mark.parametrize("sheets", [("Read me", "pump\nvalve"), ("term\npump", "Name\tPhone\nAda\t1")])
def test_the_sheet_of_terms_is_not_guessed_at(local, sheets):
    with pytest.raises(InputError, match="several sheets"):
        local.decisions.glossary("terms.xlsx", workbook(*sheets))


def test_a_list_gets_its_hierarchy_by_inference(local, cli, tmp_path):
    (file := tmp_path / "terms.txt").write_text("# Terms\n- pump\n\nheat pump\n---\n은행\n저축은행\nnuts, bolts\n")
    assert "confirm 5 terms from terms.txt" in cli("glossary", "test", file).stdout
    assert edges(local) == {("heat pump", "pump"), ("저축은행", "은행")}


def test_owl_properties_and_individuals_and_a_round_trip(local):
    ontology = f"""{PREFIXES}
        :HeatPump a owl:Class; rdfs:subClassOf :Machine, owl:Thing, [a owl:Restriction]; rdfs:comment "Heats." .
        :madeBy a owl:ObjectProperty; rdfs:domain [owl:unionOf (:HeatPump :Valve)]; rdfs:range :Maker .
        :power a owl:DatatypeProperty; rdfs:range xsd:float .
        :b1 a owl:NamedIndividual, :HeatPump; rdfs:label "Borealis One" ."""
    local.decisions.glossary("plant.owl", ontology.encode())
    assert edges(local) == {("Heat Pump", "Machine"), ("Borealis One", "Heat Pump")}
    assert edges(local, "declaration") == {("Heat Pump", "Maker"), ("Valve", "Maker")}
    assert (nodes(local)["made by"]["range"], nodes(local)["power"]["range"]) == (["maker"], ["xsd:double"])

    (copy := local.builder.collection("copy", domain="test")).decisions.glossary("plant.owl", export(local, "owl"))
    assert export(copy, "owl") == export(local, "owl")


def test_a_new_version_of_a_file_replaces_the_old_and_another_file_adds(local, tmp_path):
    (tmp_path / "more").mkdir()
    (file := tmp_path / "terms.txt").write_text("pump\nvalve")
    first = local.decisions.glossary(file)
    assert local.decisions.glossary(file).unchanged
    file.write_text("pump\ntap")
    second = local.decisions.glossary(file)
    assert f"replaces decision {first.decision.id}" in second.notes[0]
    (namesake := tmp_path / "more" / "terms.txt").write_text("gate")
    local.decisions.glossary(namesake)
    assert nodes(local).keys() == {"pump", "tap", "gate"}
    local.decisions.undo(second.decision.id)
    assert nodes(local).keys() == {"pump", "valve", "gate"}


def test_it_overrules_inference_but_not_a_person_into_a_cycle(local):
    add(local, {"a": "A pump is a machine. A valve is a device."})
    local.decisions.glossary("a.csv", b"term,parent\nmachine,pump")
    assert ("machine", "pump") in edges(local)
    local.decisions.apply(SetParents("valve", ("device",)))
    with pytest.raises(InputError, match=r"cycle.*device → valve"):
        local.decisions.glossary("b.csv", b"term,parent\ndevice,valve")


def test_an_ambiguous_synonym_fuses_nothing(local):
    notes = local.decisions.glossary("a.csv", b"term,synonyms\nheat pump,HP\nhorsepower,HP;watt\nwatt,").notes
    assert nodes(local).keys() == {"heat pump", "horsepower", "watt"}
    assert [note.partition(": ")[2] for note in notes] == ["it cannot mean both", "it is a term of its own"]


LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n", "a.txt: it holds no terms"),
        ("a.txt", "pump\n" + "가" * 3000, "line 2.*over 160 characters"),
        ("a.pdf", "%PDF-", "cannot be a .pdf"),
        ("a.csv", "pump,machine\nvalve,device", "needs a header"),
        ("a.csv", "word,parent,definition\npump,machine,", "no column named 'term'"),
        ("a.csv", "term,definition\npump,Moves oil, or water", "row 2 has more cells"),
        ("a.csv", "term,parent\n,machine", "row 2 has no term"),
        ("a.csv", 'term,parent\n"pump,machine\nvalve,device', "never closed"),
        ("a.csv", "term,parent\npump,machine\nmachine,tool\ntool,pumps", "cycle.*machine → tool"),
        ("a.ttl", "<a> <b>", "not valid Turtle"),
        ("a.owl", f"<rdf:RDF {RDF}>", "not valid RDF/XML"),
        ("a.owl", '<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "OWL/XML"),
        ("a.owl", f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]><rdf:RDF {RDF}>&e9;</rdf:RDF>', "not valid RDF/XML"),
        ("a.owl", f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]><rdf:RDF {RDF}/>', "no terms"),
    ],
    ids=range(14),
)
def test_a_bad_file_is_refused_with_its_cause(local, name, content, message):
    with pytest.raises(InputError, match=message):
        local.decisions.glossary(name, content.encode())
    assert (export(local), local.decisions.history()) == (b"", [])
