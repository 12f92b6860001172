from tests.language.said import Said


def table(*rows):
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * len(rows[0]), *lines[1:]])


def test_headers_are_predicates_and_cells_are_typed():
    text = table(
        ["No.", "Model", "Maker", "Power (kW)", "Released", "Status", "Zip code", "Note"],
        ["1", "Aero X200", "Nurion Ltd.", "12.5", "2021", "Active", "12345", "n/a"],
    )
    said = Said(text)
    assert said.pairs("is_a") == {("Aero X200", "model")}
    assert said.triples("relation") == {("Aero X200", "maker", "Nurion Ltd.")}
    assert {triple[1:] for triple in said.triples("value")} == {
        ("no.", "integer||1"),
        ("power", "decimal|kW|12.5"),
        ("released", "gYear||2021"),
        ("status", "string||Active"),
        ("zip code", "string||12345"),
    }
    assert {text[it.start : it.end] for it in said.statements} == {text.split("\n")[2]}


def test_a_korean_table():
    said = Said(table(["회사", "매출(억 원)", "설립일"], ["삼성전자", "1,200", "1969년 1월 13일"]))
    assert said.triples("value") == {
        ("삼성전자", "매출", "integer|억 원|1200"),
        ("삼성전자", "설립일", "date||1969-01-13"),
    }


def test_neighbouring_cells_do_not_fuse():
    said = Said(table(["Name", "Employer"], ["Ann Lee", "Nurion"], ["Tom Reed", r"left \| fired"]))
    assert said.spelled("entity") == {"Ann Lee", "Nurion", "Tom Reed"}
    assert said.triples("value") == {("Tom Reed", "employer", "string||left | fired")}


def test_a_table_of_properties_describes_the_topic():
    said = Said("# Aero X200\n\n" + table(["Property", "Value"], ["Weight", "40 kg"]))
    assert said.triples("value") == {("Aero X200", "weight", "integer|kg|40")}


def test_a_table_without_a_header_gives_names_only():
    said = Said(table(["Nurion", "65"], ["Borealis", "9"]))
    assert said.spelled("entity") == {"Nurion", "Borealis"}
    assert not said.statements
