"""The edits that an operator makes in Trim, with no typing."""

import re

import pytest

from tests.trims import MIXED, TIDES, TWINS
from tests.tui.driver import dashboard, fixed_demo

FILLER = "Never rename the rack " + "x" * 60


def rows(operator):
    return [
        line for line in operator.screen.splitlines() if any(word in line[:22] for word in ("KEEP", "TRIM", "MOVE"))
    ]


async def test_marked_entries_are_combined_bracketed_and_included_together(home):
    home.memory("Staging is on port 7001.", "Use tabs.", "Docs are on port 7002.")
    async with dashboard(home.open()) as operator:
        await operator.press("2 c")
        assert "Mark two or more" in operator.screen
        await operator.press("m j j m c")
        first, second, _ = rows(operator)
        assert "TRIM   ┐" in first and "REMOVE ┘" in second and "Dropped  nothing" in operator.screen
        await operator.press("space")
        assert "nothing to apply" in operator.screen
        await operator.press("space a ctrl+y")
    assert home.entries() == ["Staging is on port 7001. Docs are on port 7002.", "Use tabs."]


async def test_a_clause_is_ticked_off_and_shown_as_dropped(home):
    home.memory("Box: Debian 12, 4 GB of RAM. Never reboot it.")
    async with dashboard(home.open()) as operator:
        await operator.press("2 T j j space enter")
        assert "Dropped  4 GB of RAM" in operator.screen
        await operator.press("a ctrl+y")
    assert home.entries() == ["Box: Debian 12. Never reboot it."]


async def test_an_entry_is_split_and_then_brought_back_from_its_note(home):
    home.memory(MIXED)
    async with dashboard(home.open()) as operator:
        await operator.press("2 o")
        assert "no notes yet" in operator.screen
        await operator.press("escape K x j space j space m enter a ctrl+y")
        assert home.entries()[0] == "Snapshots: Never prune the monthly ones."
        await operator.press("o")
        assert "restic nightly" in operator.screen
        await operator.press("b")
        assert "First select an entry" in operator.screen
        await operator.press("j b ctrl+y")
    assert home.entries() == [MIXED]


async def test_a_shortened_entry_can_be_shortened_further_or_have_its_cut_parts_moved(home):
    home.memory(MIXED)
    async with dashboard(home.open()) as operator:
        await operator.press("2 K T j space enter T")
        assert "Which parts stay?" in operator.screen
        await operator.press("j j space enter M enter a ctrl+y")
    assert home.entries()[0] == "Snapshots: Never prune the monthly ones."
    assert "restic nightly" in home.read("memory-bank/snapshots.md")


async def test_m_on_a_move_lets_more_of_the_entry_go(home):
    home.memory(MIXED)
    async with dashboard(home.open()) as operator:
        await operator.press("2 K x j space m enter M")
        assert "Which parts stay?" in operator.screen
        await operator.press("j j space m enter a ctrl+y")
    assert home.entries()[0] == "Snapshots: Never prune the monthly ones."


async def test_a_reworded_entry_is_shortened_further_in_the_editor(home):
    home.memory(MIXED)
    async with dashboard(home.open()) as operator:
        await operator.press("2 K e")
        operator.app.screen.area.text = "Restic at 02:40. Keep monthlies."
        await operator.press("ctrl+s T")
        assert operator.app.screen.area.text == "Restic at 02:40. Keep monthlies."


async def test_the_buttons_stay_in_view_under_a_long_entry_on_a_small_terminal(home):
    home.memory(" ".join(f"Shelf {n} holds the ledgers of one year." for n in range(20)))
    async with dashboard(home.open(), (80, 24)) as operator:
        await operator.press("2 x m")
        assert "Move the rest (m)" in operator.screen and "Untick" in operator.screen


async def test_marked_entries_move_to_one_note(home):
    home.memory(TIDES[0], TWINS[0])
    async with dashboard(home.open()) as operator:
        await operator.press("2 m j m M enter a ctrl+y")
    assert all(text in home.read("memory-bank/tide-board.md") for text in (TIDES[0], TWINS[0]))


async def test_fit_selects_what_reaches_the_target_or_says_what_else_to_try(home):
    home.limit(300)
    home.memory(FILLER, *TIDES)
    async with dashboard(home.open(), (80, 24)) as operator:
        await operator.press("2 f")
        assert "2 to apply · fit to 70%" in operator.screen
        await operator.press("F backspace backspace 3 0 enter")
        assert "fit to 30%" in operator.screen and "chars to go." in operator.screen
        await operator.press("L enter ctrl+y")
    assert home.json("status")["memory"][0]["limit"] == 500


async def test_entries_sort_by_size_and_by_saving(home):
    home.memory("Use tabs.", "Away until 2025-03-04.", FILLER)
    async with dashboard(home.open()) as operator:
        for first in ("Never rename", "Away until", "Use tabs"):
            await operator.press("2 s")
            assert first in rows(operator)[0]


async def test_an_answer_whose_edit_names_no_entry_is_not_called_sound(home, chat):
    home.memory(*TIDES)
    chat.usual = {"edits": [{"entries": ["nobody"], "keep": "Short.", "why": "Shorter."}]}
    async with dashboard(home.open()) as operator:
        await operator.press("2 i ctrl+y")
        await operator.sees("The model proposed 1 edit: 1 could not be used.")
        assert "an entry that is not there" in operator.screen


async def test_moving_a_link_that_would_free_nothing_selects_nothing(claude):
    claude.write(f"{claude.open().snapshot().bank.folder}/build.md", "Run make.\n")
    claude.memory("[Build](build.md)")
    async with dashboard(claude.open()) as operator:
        await operator.press("2 M")
        assert "a link to a note already" in operator.screen and "nothing to apply" in operator.screen


async def test_copy_and_paste_is_not_offered_under_the_word_send(home):
    home.memory(*TIDES)
    async with dashboard(home.open()) as operator:
        await operator.press("2 i")
        await operator.sees("Which model?")
        for _ in range(9):
            await operator.press("" if "sends nothing" in operator.screen else "j")
        assert "sends nothing" in operator.screen and "Use (Enter)" in operator.screen


async def test_a_small_terminal_keeps_seven_rows_under_what_a_fit_has_to_say(home):
    home.memory(*(f"{FILLER} {n}" for n in range(25)))
    home.memory(*(f"Never wake me at {n} {'z' * 90}" for n in range(12)), file="USER.md")
    async with dashboard(home.open(), (80, 24)) as operator:
        await operator.press("2 f")
        assert "chars to go" in operator.screen
        assert sum("Never rename" in row for row in rows(operator)) >= 7


async def test_where_lines_are_over_the_next_best_cuts_free_lines(tmp_path):
    async with dashboard(fixed_demo(tmp_path, "claude-code")) as operator:
        await operator.press("2 f")
        assert re.search(r"lines to go. Next best: items?( \d+ \(−\d+ lines?\)[,.])+", operator.screen)


@pytest.mark.parametrize(
    "who", ["Name: Ada Quill (GitHub: adaq).", "Name: Ada Quill | Role: archivist at the county museum."]
)
async def test_who_the_user_is_is_never_the_next_best_cut(home, who):
    home.write("config.yaml", "memory: {user_char_limit: 200}\n")
    setup = "Has the agent at /usr/local/lib/agent, with its data at /srv/agent/data on a Debian 12 server."
    home.memory(f"{who} Prefers short answers. {setup}", file="USER.md")
    async with dashboard(home.open()) as operator:
        await operator.press("2 f")
        assert "chars to go" in operator.screen and "Next best" not in operator.screen


async def test_the_approval_repeats_that_a_rule_leaves(home):
    home.memory("Never prune the monthly snapshots.", "The relay is on port 2525.")
    async with dashboard(home.open()) as operator:
        await operator.press("2 R a")
        assert "This may be a rule, and it leaves memory: Never prune" in operator.screen
