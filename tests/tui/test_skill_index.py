"""The test bench, descriptions, disables, umbrellas and marked merges, from the dashboard."""

import json

import pytest

from tests.homes import idle
from tests.tui.driver import dashboard


@pytest.fixture
def shop(home):
    home.skill("printer", "## When to use\n\n- Toner streaks on paper\n", "Clear a printer that jams.")
    home.skill("paper", "Ring the supplier.\n", "Order paper and toner.")
    home.skill("plot", "Call gnuplot.\n", "Draw a chart.")
    return home


def typed(text):
    return " ".join("space" if letter == " " else letter for letter in text)


async def test_a_request_is_ranked_as_it_is_typed_and_can_be_saved_as_a_case(shop):
    async with dashboard(shop.open(), (80, 24)) as operator:
        await operator.press("3 t")
        await operator.sees("Toner streaks on paper")
        await operator.press(f"slash {typed('a chart')}")
        assert "plot: Draw a chart." in operator.screen and "Order paper" not in operator.screen
        await operator.press("enter s enter escape")
        await operator.sees("1 of 2")
    assert json.loads(shop.read("trimtab/decisions.json"))["cases"] == {"a chart": "plot"}


async def test_a_miss_is_mended_by_editing_the_description(shop):
    async with dashboard(shop.open()) as operator:
        await operator.press("3 t")
        await operator.sees("Meant for printer")
        await operator.press(f"D {typed(' Toner streaks on paper, or other smudges')}")
        assert "67 of 60 chars" in operator.screen and "paper: Order paper and toner." in operator.screen
        await operator.press("backspace " * 18 + "enter ctrl+y")
        await operator.sees("No request goes astray")
    assert shop.skills()["printer"]["description"] == "Clear a printer that jams. Toner streaks on paper"


async def test_the_model_replays_the_suite(shop, chat):
    shop.write("trimtab/config.yaml", f"model: {{name: m, base_url: '{chat.url}'}}")
    chat.script = [{"picks": [{"n": 1, "skills": ["printer"]}]}]
    async with dashboard(shop.open()) as operator:
        await operator.press("3 t")
        await operator.sees("Meant for printer")
        await operator.press("i ctrl+y")
        await operator.sees("No request goes astray")


async def test_a_suggested_disable_applies_and_the_catalog_enables_the_skill_again(shop):
    shop.write("skills/.bundled_manifest", "paper:0\n")
    shop.usage({"plot": idle(3)})
    async with dashboard(shop.open(), (80, 24)) as operator:
        await operator.press("3 t t")
        await operator.sees("Disable unused or doubled skills")
        await operator.press("a enter ctrl+y")
        await operator.sees("nothing to suggest")
        assert shop.skills()["paper"]["state"] == "disabled"
        await operator.press("t t x ctrl+y")
    assert shop.skills()["paper"]["state"] == "active"


async def test_marked_skills_go_under_an_umbrella_and_undo_brings_them_back(shop):
    before = shop.tree()
    async with dashboard(shop.open()) as operator:
        await operator.press("3 U")
        await operator.sees("needs at least two")
        await operator.press(f"space j space U {typed('office')} enter")
        await operator.sees("The description of office")
        await operator.press("enter ctrl+y")
        assert "Ring the supplier." in shop.read("skills/office/references/paper/GUIDE.md")
        assert "Toner streaks" in shop.read("skills/office/references/printer/GUIDE.md")
        await operator.press("u ctrl+y")
    assert shop.tree() == before


async def test_any_marked_skills_can_be_merged_read_and_described(shop):
    async with dashboard(shop.open()) as operator:
        await operator.press("3 space space m")
        await operator.sees("You chose these skills.")
        await operator.press("r")
        await operator.sees("The merged")
        assert "Ring the supplier." in operator.screen and "Call gnuplot." in operator.screen
        await operator.press(f"D {typed(' Both')} enter a ctrl+y")
    (survivor,) = (skill for path, skill in shop.skills().items() if path in ("paper", "plot"))
    assert survivor["description"].endswith(". Both")


async def test_guesses_start_unticked_in_a_list_whose_buttons_stay_in_view(home):
    for n in range(40):
        home.skill(f"stock-{n}")
    home.write("skills/.bundled_manifest", "".join(f"stock-{n}:0\n" for n in range(40)))
    async with dashboard(home.open(), (80, 24)) as operator:
        await operator.press("3 t t")
        await operator.sees("with guesses")
        await operator.press("a")
        assert "0 of 40 chosen" in operator.screen and "Cancel (Esc)" in operator.screen
        await operator.press("asterisk enter")
        await operator.sees("A guess: bundled")
