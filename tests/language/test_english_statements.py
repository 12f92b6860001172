import pytest

from tests.language.said import Said


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("A heat pump is a device that moves heat.", {("heat pump", "device")}),
        ("A boiler is a type of heat exchanger.", {("boiler", "heat exchanger")}),
        ("Dogs are animals. The dolphin is a mammal.", {("dog", "animal"), ("dolphin", "mammal")}),
        ("It uses gases such as propane and ammonia.", {("propane", "gas"), ("ammonia", "gas")}),
        ("We buy copper, tin and other metals.", {("copper", "metal"), ("tin", "metal")}),
        ("We saw two cities, including Oslo.", {("Oslo", "city")}),
        ("Ann Lee is a Danish poet and painter.", {("Ann Lee", "poet"), ("Ann Lee", "painter")}),
        ("Zorba is a 1964 film starring two actors.", {("Zorba", "film")}),
        ("Zorba is a rock and pop band.", {("Zorba", "pop band")}),
        ("We met the poet Ann Lee.", {("Ann Lee", "poet")}),
        ("C++ and C# are programming languages.", {("C++", "programming language"), ("C#", "programming language")}),
        ('"Vessel" means any craft that floats.', {("vessel", "craft")}),
        ("Red wine is a drink.", {("red wine", "drink")}),
        ("It has metallised film or other plastics.", set()),
        ("Penguins are birds.", {("penguin", "bird")}),
        ("Fruits like apples and pears are sweet.", {("apple", "fruit"), ("pear", "fruit")}),
        ("Dogs like bones.", set()),
        ("A whale is not a fish.", set()),
        ("A whale is never a fish.", set()),
        ("If a bat is a bird, it flies.", set()),
        ("A tomato may be a fruit.", set()),
        ("Is a tomato a fruit?", set()),
        ("Ann Lee is allegedly a spy.", set()),
        ("Some people claim that a whale is a fish.", set()),
        ("Some birds are predators.", set()),
        ("Ann Lee was the daughter of a poet.", set()),
        ("We like genres such as drama.", set()),
    ],
)
def test_is_a(text, pairs):
    assert Said(text).pairs("is_a") == pairs


@pytest.mark.parametrize(
    ("text", "triples"),
    [
        ("Acme makes heat pumps and fuel cells.", {("Acme", "makes", "heat pump"), ("Acme", "makes", "fuel cell")}),
        ("Nurion acquired Borealis in 2006.", {("Nurion", "acquired", "Borealis")}),
        ("Ann Lee works at Nurion.", {("Ann Lee", "works at", "Nurion")}),
        ("Ann Lee is the founder of Nurion.", {("Ann Lee", "founder of", "Nurion")}),
        ("Ann Lee served as mayor of Oslo.", {("Ann Lee", "mayor of", "Oslo")}),
        ("Ann Lee, the CEO of Nurion, spoke.", {("Ann Lee", "ceo of", "Nurion")}),
        ("Ann Lee's father was Tom Reed.", {("Ann Lee", "has father", "Tom Reed")}),
        (
            "Zorba is a film written and directed by Ann Lee and starring Tom Reed.",
            {
                ("Zorba", "written by", "Ann Lee"),
                ("Zorba", "directed by", "Ann Lee"),
                ("Zorba", "starring", "Tom Reed"),
            },
        ),
        (
            "Ann Lee was born in Salem, Oregon.",
            {("Ann Lee", "born in", "Salem"), ("Salem", "located in", "Oregon")},
        ),
        ("Nurion is a company. It owns Borealis.", {("Nurion", "owns", "Borealis")}),
        ("The compressor is connected to the condenser.", {("compressor", "connected to", "condenser")}),
        ("Employees must submit expense reports.", {("employee", "must submit", "expense report")}),
        ("Ann Lee married Tom Reed, who founded Nurion.", {("Ann Lee", "married", "Tom Reed")}),
        ("Ann Lee met Tom Reed and Mary Okafor left.", {("Ann Lee", "met", "Tom Reed")}),
        ("Ann Lee married Tom Reed's sister.", set()),
        ("Nurion had close ties.", set()),
        ("Ann Lee married in 1683 Tom Reed.", set()),
        ("Nurion did not acquire Borealis.", set()),
        ("Nurion never acquired Borealis.", set()),
        ("Nurion might acquire Borealis.", set()),
        ("Nurion plans to acquire Borealis.", set()),
        ("We sell in France, Germany and Italy.", set()),
    ],
)
def test_relations(text, triples):
    assert Said(text).triples("relation") == triples


@pytest.mark.parametrize(
    ("text", "triples"),
    [
        (
            "Ann Lee (3 May 1901 – 1980) was a poet.",
            {("Ann Lee", "born on", "date||1901-05-03"), ("Ann Lee", "died on", "gYear||1980")},
        ),
        ("Nurion was founded in 1998.", {("Nurion", "founded on", "gYear||1998")}),
        ("Nurion employs 1,200 people.", {("Nurion", "employs", "integer|people|1200")}),
        ("Aisby is a village. The population was 461.", {("Aisby", "population", "integer||461")}),
        ("Zorba (1990–1995) was a sitcom.", set()),
    ],
)
def test_values(text, triples):
    assert Said(text).triples("value") == triples


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("The World Health Organization (WHO) met.", {("WHO", "World Health Organization")}),
        ("We fit a heat recovery ventilator (HRV).", {("HRV", "heat recovery ventilator")}),
        ("Nurion Pumps, also known as Borealis Works, closed.", {("Borealis Works", "Nurion Pumps")}),
        ("IBM (International Business Machines) grew.", {("IBM", "International Business Machines")}),
        ("Nurion Pumps (USA) closed.", set()),
        ("All India Radio (AIR) closed.", set()),
    ],
)
def test_aliases_that_hold_everywhere(text, pairs):
    assert Said(text).pairs("alias") == pairs


def test_a_definition_is_its_sentence():
    text = "It is cold. A heat pump is a device that moves heat. Buy one."
    assert Said(text).pairs("definition") == {("heat pump", "A heat pump is a device that moves heat.")}


def test_evidence_is_the_sentence_that_says_so():
    text = "# Notes\n\nIt rained.\n\n- We left. Dr. Ann Lee founded Nurion Inc. in Oslo. We came back."
    assert {text[it.start : it.end] for it in Said(text).statements} == {"Dr. Ann Lee founded Nurion Inc. in Oslo."}
