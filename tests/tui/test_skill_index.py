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
        await operator.press("enter s enter escape escape")
        await operator.sees("1 of 2")
    assert json.loads(shop.read("trimtab/decisions.json"))["cases"] == {"a chart": "plot"}


async def test_a_miss_is_mended_by_editing_the_description(shop):
    async with dashboard(shop.open()) as operator:
        await operator.press("3 t")
        await operator.sees("Meant for printer")
        await operator.press(f"D {typed(' Toner streaks on paper, or other smudges')}")
        assert (
            "67 chars; the model sees the first 60" in operator.screen
            and "paper: Order paper and toner." in operator.screen
        )
        await operator.press("backspace " * 18 + "enter ctrl+y")
        await operator.sees("No request goes astray")
    assert shop.skills()["printer"]["description"] == "Clear a printer that jams. Toner streaks on paper"


async def test_a_skill_that_shares_no_word_with_a_request_is_found_chosen_and_reworded_until_it_wins(shop):
    async with dashboard(shop.open(), (80, 24)) as operator:
        await operator.press(f"3 t slash {typed('graph paper')}")
        assert "Press Enter, then s, to choose it" in operator.screen and "1st" in operator.screen
        await operator.press("enter s z z enter")
        assert "Which skill should it be?" in operator.screen and "No skill has that" in operator.screen
        await operator.press("ctrl+u l o enter")
        await operator.sees("plot is not picked")
        await operator.press(f"ctrl+u {typed('Paper')}")
        assert "plot comes 2nd, behind paper" in operator.screen
        await operator.press(typed(" graph"))
        assert "plot comes 1st" in operator.screen and "Review (Enter)" in operator.screen
        await operator.press("enter ctrl+y")
        await operator.sees("Saved as a test, and plot comes 1st.")
    assert shop.skills()["plot"]["description"] == "Paper graph"
    assert json.loads(shop.read("trimtab/decisions.json"))["cases"] == {"graph paper": "plot"}


async def test_fixable_misses_lead_and_a_read_only_one_offers_the_skill_that_was_picked(shop):
    shop.write("skills/.bundled_manifest", "printer:0\n")
    shop.skill("atlas", "## When to use\n\n- Chart the coast line\n", "Show maps.")
    shop.write("trimtab/config.yaml", "cases: [{request: order a graph, skill: plot}]")
    async with dashboard(shop.open()) as operator:
        await operator.press("3 t")
        await operator.sees("Meant for plot")
        assert operator.screen.index("Chart the coast") < operator.screen.index("read-only  Toner")
        await operator.press("end")
        await operator.sees("read-only. Press e")
        await operator.press("e")
        assert "The description of paper" in operator.screen and "printer is not picked" in operator.screen
        await operator.press("escape x ctrl+y")
    assert shop.skills()["paper"]["state"] == "disabled"


async def test_a_description_outlasts_a_cancelled_approval_and_a_change_to_its_unseen_end_is_called_that(home):
    home.skill("plot", description="Draw a chart. " * 12 + "End")
    async with dashboard(home.open(), (80, 24)) as operator:
        await operator.press("3 D s enter")
        await operator.sees("The model still sees")
        await operator.press("escape D")
        assert "your draft" in operator.screen and operator.app.screen.text.endswith("Ends")
        await operator.press("home A")
        assert operator.app.screen.text.startswith("ADraw")
        await operator.press("ctrl+u")
        assert operator.app.screen.text == ""
        await operator.press("enter D")
        assert "your draft" not in operator.screen and operator.app.screen.text.endswith("End")


async def test_the_catalog_explains_its_words_and_calls_no_hidden_skill_active(home):
    home.write("skills/notes/SKILL.md", "---\nname: notes\ndescription: Notes.\nplatforms: [windows]\n---\nWrite.\n")
    home.usage({"notes": idle(3) | {"created_by": None}})
    async with dashboard(home.open()) as operator:
        await operator.press("3")
        await operator.sees("least recently used")
        (row,) = (line for line in operator.screen.splitlines() if "▸" in line)
        assert row.count("hidden") == 1 and " active " not in row and "It stays, even if unused" in operator.screen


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
