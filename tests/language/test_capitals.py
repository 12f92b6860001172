"""Kinds of things in Title Case, and proper names in ordinary words."""

import pytest

from tests.language.said import Said


@pytest.mark.parametrize(
    "text",
    [
        "# Heat Pumps",
        "# Heat Pump\n\nIt moves heat.",
        "# Heat Pumps\n\nNurion installs Heat Pumps.",
        "# Heat Pumps\n\nHeat Pumps are quiet.",
        "## Heat Pumps\n\nAsk about Heat Pumps today.",
        "Heat Pumps\n\nThey are quiet.",
        "Nurion makes Heat Pumps.",
        "Switch off the Heat Pump.",
    ],
)
def test_a_kind_in_title_case_is_the_class(text):
    said = Said(text)
    assert (said.names["heatpump"].kind, said.names["heatpump"].heads) == ("class", ("pump",))
    assert said.spelled("entity") <= {"Nurion"}


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("# Expense Claims\n\nSend Expense Claims to us.", "expenseclaim"),
        ("Ask all Team Captains, then ask our Travel Agents.", "travelagent"),
        ("Fire Extinguishers are inspected yearly.", "fireextinguisher"),
        ("Tell no Third Party.", "thirdparty"),
    ],
)
def test_grammar_shows_a_kind_that_no_list_holds(text, kind):
    assert Said(text).names[kind].kind == "class"


@pytest.mark.parametrize(
    ("chunks", "name"),
    [
        (["We hired Delta Valves.", "Delta Valves makes taps."], "Delta Valves"),
        (["# Safety Appliances\n\nSafety Appliances, or SA, is a maker of helmets."], "Safety Appliances"),
        (["# Paper Tigers\n\nPaper Tigers is a 2020 film."], "Paper Tigers"),
        (["She starred in Paper Tigers."], "Paper Tigers"),
        (['They sang "Heat Pumps" twice.'], "Heat Pumps"),
        (["- Datadog\n- Red Hat\n\nBoth are paid yearly."], "Red Hat"),
        (["He lives near Little Lever."], "Little Lever"),
    ],
)
def test_a_name_in_ordinary_words_stays_a_name(chunks, name):
    assert name in Said(*chunks).spelled("entity")
