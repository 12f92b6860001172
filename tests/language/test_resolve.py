import pytest

from tests.language.said import Said


@pytest.mark.parametrize(
    ("text", "about"),
    [
        ("# The Heart of Doreon\n\nIt is long.", {"heartofdoreon"}),
        ("# Mercury (planet)\n\nMercury is a planet.", {"mercury(planet)"}),
        ("# Salem, Oregon\n\nSalem is a city in Oregon.", {"salem(oregon)"}),
        ("# Comedy\n\nComedy is a 1930 drama film.", {"comedy(film)"}),
        ("# Tracks (1976 film)\n\nTracks is a 1976 film.", {"tracks(1976film)"}),
        ("# Heat Pumps\n\nHeat pumps are machines.", {"heatpump"}),
        ("Ann Lee (born 1901) is a poet.", {"annlee"}),
        ("# Introduction\n\nNurion makes pumps.", {"nurion"}),
        ("# 누리온텍\n\n냉각펌프를 만든다.", {"누리온텍"}),
        ("It rained.", set()),
    ],
)
def test_what_a_document_is_about(text, about):
    assert Said(text).about() == about


@pytest.mark.parametrize(
    "title",
    [
        "Princess Yolanda of Savoy",
        "Prince Arthur, Duke of Connaught",
        "Heonjong of Joseon",
        "Nurion Inc.",
        "Sir Ann Lee",
    ],
)
def test_a_title_has_the_key_that_other_texts_give_it(title):
    (about,) = Said(f"# {title}\n\nNothing more.").about()
    assert about in Said(f"They wrote to {title} twice.").names


def test_every_chunk_is_about_its_title_and_its_section():
    said = Said(
        "# Nurion\n\nWelcome.", "## Aero X200\n\nIt is quiet.", "It weighs 40 kg.", "## History\n\nIt owns Borealis."
    )
    assert [said.about(chunk) for chunk in range(4)] == [{"nurion"}, *[{"nurion", "aerox200"}] * 2, {"nurion"}]
    assert said.triples("value") == {("Aero X200", "weighs", "integer|kg|40")}
    assert said.triples("relation") == {("Nurion", "owns", "Borealis")}


@pytest.mark.parametrize(
    ("first", "later", "subjects"),
    [
        ("# Ann Lee\n\nAnn Lee is a poet.", "She visited Oslo.", {"Ann Lee"}),
        ("# Ann Lee\n\nAnn Lee is a poet.", "It visited Oslo.", set()),
        ("# Zorba\n\nZorba is a 1964 drama film.", "The film features Oslo.", {"Zorba"}),
        ("# Zorba\n\nZorba is a 1964 drama film.", "He visited Oslo.", set()),
        ("# Zorba\n\nZorba is a 1964 drama film.", "The novel features Oslo.", set()),
    ],
)
def test_a_word_that_points_back_must_fit_the_topic(first, later, subjects):
    assert {subject for subject, _, _ in Said(first, later).triples("relation")} == subjects


def test_a_surname_is_the_one_person_who_bears_it():
    said = Said("We hired Mary Okafor.", "Okafor visited Oslo.")
    assert said.triples("relation") == {("Mary Okafor", "visited", "Oslo")}
    assert "okafor" not in said.names


def test_a_surname_that_two_people_bear_joins_neither():
    said = Said("We hired Mary Okafor and John Okafor.", "Okafor visited Oslo.")
    assert said.triples("relation") == {("Okafor", "visited", "Oslo")}


def test_a_bare_surname_stays_within_its_document():
    one, other = (Said("We thank Dr. Okafor.", document=name) for name in ("a.txt", "b.txt"))
    assert one.spelled("entity") == other.spelled("entity") == {"Okafor"}
    assert set(one.names) & set(other.names) == {"person"}


def test_a_defined_term_stays_within_its_document():
    later = "The Supplier owns Borealis."
    for company in ("Nurion Ltd.", "Acme Inc."):
        said = Said(f'We engage {company} (the "Supplier") today.', later)
        assert said.triples("relation") == {(company, "owns", "Borealis")}
        assert not said.pairs("alias")
    assert not Said(later).triples("relation")


def test_accents_match_within_a_document():
    assert set(Said("We left Zürich.", "We reached Zurich.").names) == {"zürich"}


def test_the_full_name_of_the_first_sentence_leads_to_the_title():
    said = Said("# Frank Tuttle\n\nFrank Wright Tuttle was a film director.")
    assert said.pairs("is_a") == {("Frank Tuttle", "film director")}
    assert said.pairs("alias") == {("Frank Wright Tuttle", "Frank Tuttle")}


def test_a_title_outranks_the_name_that_it_abbreviates():
    said = Said("# HEI\n\nThe Harbor Energy Institute (HEI) is a laboratory.")
    assert said.about() == {"hei"}
    assert said.pairs("is_a") == {("HEI", "laboratory")}
    assert said.pairs("alias") == {("Harbor Energy Institute", "HEI")}


def test_declarations_come_from_types_known_anywhere_in_the_document():
    said = Said("Zenon Quill is a poet. Nurion is a company.", "Zenon Quill founded Nurion. Zenon Quill founded Xq.")
    assert said.triples("declaration") == {("organization", "founded by", "person")}
