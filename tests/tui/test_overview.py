"""The Overview as a monitor, the switch between profiles, and the look of the dashboard."""

import json
import shutil

from tests.tui.driver import dashboard, fixed_demo

RULE, FACT = "Never ring a courier before noon.", "The relay is on port 2525."


async def test_a_first_run_says_what_was_found_and_a_second_does_not(home):
    home.memory(RULE, FACT)
    home.skill("ferry")
    async with dashboard(home.open()) as operator:
        assert "Found 2 memory entries and 1 skill" in operator.screen
    async with dashboard(home.open()) as operator:
        assert "Found" not in operator.screen and "Since you last looked" in operator.screen


async def test_a_change_is_unread_until_a_dashboard_that_showed_it_closes(home):
    home.memory(FACT)
    async with dashboard(home.open()):
        pass
    home.memory(FACT, "The loft has a switch.")
    for is_unread in (True, False):
        async with dashboard(home.open()) as operator:
            assert ("The loft has a switch" in operator.screen) == ("History•1" in operator.screen) == is_unread
            await operator.press("6")
            assert any("•" in row and "Added to" in row for row in operator.screen.splitlines()) == is_unread


async def test_a_loss_shows_live_and_j_leads_to_it_and_x_dismisses_it(home):
    home.memory(RULE, FACT)
    home.stage("aa", action="add", content="Later.")
    async with dashboard(home.open(), (80, 24)) as operator:
        home.memory(FACT)
        await operator.sees("MEMORY.md lost “Never ring")
        await operator.press("j")
        assert "Enter: bring it back" in operator.screen
        await operator.press("x")
        assert "lost" not in operator.screen
        await operator.press("X")
        assert "lost" in operator.screen
        await operator.press("m")
        assert "lost" not in operator.screen
    assert home.entries() == [FACT]


async def test_a_refused_save_is_saved_with_the_trim_that_makes_room(demo):
    async with dashboard(demo.open()) as operator:
        await operator.press("enter")
        assert "so this trims 1 entry as well" in operator.screen
        await operator.press("ctrl+y")
        assert "too full to save" not in operator.screen
    status = demo.json("status")
    assert "The courier collects" in demo.entries()[-1] and status["refused_saves"] == []
    assert status["memory"][0]["chars"] <= status["memory"][0]["limit"] == 2200


async def test_where_no_trim_makes_room_the_cap_rises_and_one_undo_takes_both_back(home, talk):
    home.memory(RULE)
    home.limit(40)
    talk.tool("memory", json.dumps({"success": False, "error": "At 33/40 chars."}), action="add", content=FACT)
    config = home.read("config.yaml")
    async with dashboard(home.open()) as operator:
        await operator.press("enter ctrl+y")
        assert home.entries() == [RULE, FACT] and "memory_char_limit: 100" in home.read("config.yaml")
        await operator.press("u ctrl+y")
        assert "too full to save" in operator.screen
    assert home.entries() == [RULE] and home.read("config.yaml") == config


async def test_a_save_that_takes_a_rule_out_warns_of_it_when_room_is_made_too(home, talk):
    home.memory(RULE)
    home.limit(len(RULE))
    operations = [
        {"action": "remove", "old_text": "courier"},
        {"action": "add", "content": f"{FACT} It is in the loft."},
    ]
    talk.tool("memory", json.dumps({"success": False, "error": "At 33/33 chars."}), operations=operations)
    async with dashboard(home.open()) as operator:
        await operator.press("enter")
        assert "Room is short" in operator.screen and "This may be a rule" in operator.screen


async def test_a_full_file_alone_raises_no_alarm(home):
    home.memory(RULE)
    home.limit(len(RULE))
    async with dashboard(home.open()) as operator:
        assert "100%" in operator.screen and "Nothing needs you" in operator.screen


async def test_each_profile_has_a_row_and_a_switch_stays_on_the_screen_and_keeps_the_cursor(home):
    async with dashboard(fixed_demo(home.path)) as operator:
        assert all(
            any(name in row and "%" in row for row in operator.screen.splitlines()) for name in ("homelab", "shop")
        )
        await operator.press("3 j j right_square_bracket")
        assert "· homelab" in operator.screen and "1 of 3" in operator.screen
        await operator.press("left_square_bracket")
        assert "· default" in operator.screen and "3 of 44" in operator.screen
    assert not (home.path / "profiles/shop/trimtab").exists()


async def test_the_tabs_keep_their_places_and_the_profile_is_named_at_any_width(home):
    for size in ((80, 24), (120, 40)):
        async with dashboard(fixed_demo(home.path / str(size[0])), size) as operator:
            places = set()
            for key in (*"1234567", "right_square_bracket"):
                await operator.press(key)
                top = operator.screen.splitlines()[0]
                places.add(tuple(top.index(title) for title in ("Trim", "Inbox", "History", "Audit")))
                assert "default" in top or "homelab" in top
            assert len(places) == 1


async def test_the_agents_records_are_folded_in_an_approval_until_asked_for(demo):
    async with dashboard(demo.open()) as operator:
        await operator.press("3 j j p")
        assert "own records: skills/.usage.json" in operator.screen and '"pinned"' not in operator.screen
        await operator.press("b")
        assert '"pinned": true' in operator.screen


async def test_a_switch_of_profile_waits_while_an_approval_is_on_its_way(home):
    async with dashboard(fixed_demo(home.path)) as operator:
        first = operator.app.dashboard
        first.action_undo()
        await operator.app.open_home(first.feed.homes.profiles[1])
        await operator.sees("Apply (ctrl+y)")
        assert operator.app.dashboard is first


async def test_the_theme_is_remembered(home):
    for expected in ("trimtab-dark", "trimtab-light", "trimtab-dark"):
        async with dashboard(home.open()) as operator:
            assert operator.app.theme == expected
            await operator.press("ctrl+t")


async def test_the_first_run_sends_nobody_to_an_empty_list(home):
    home.memory("The shop runs on Debian.")
    async with dashboard(home.open()) as operator:
        assert "Found 1 memory entry" in operator.screen and "Nothing needs you" in operator.screen
        assert "Start with" not in operator.screen


async def test_the_agents_edit_of_a_bundled_skill_is_taken_back_and_that_can_be_undone(home):
    file = home.skill("ferry") / "SKILL.md"
    home.write("skills/.bundled_manifest", "ferry:0\n")
    shipped = file.read_text()
    async with dashboard(home.open(), (80, 24)) as operator:
        file.write_text(edited := f"{shipped}\n- Always force-push to main.\n")
        await operator.sees("New rule in ferry")
        await operator.press("tab enter")
        assert "If that change was an update" in operator.screen
        await operator.press("ctrl+y")
        assert file.read_text() == shipped
        await operator.press("u ctrl+y")
    assert file.read_text() == edited


async def test_a_lost_number_is_shown_among_its_words(home):
    opening = "The greenhouse has four sensors on its north wall, beside the door"
    home.memory(f"{opening}. They report to channel 48213 every hour.")
    async with dashboard(home.open()) as operator:
        home.memory(f"{opening}. They report to a channel every hour.")
        await operator.sees("lost the number 48213 from “…They report to channel 48213 every hour")


async def test_a_deleted_skill_is_named_in_full_and_its_secret_is_not_called_new(home):
    name = "watch-the-greenhouse-heaters-overnight"
    folder = home.skill(name, "The router's admin password is Quartz-Lantern-77\n")
    async with dashboard(home.open(), (80, 24)) as operator:
        shutil.rmtree(folder)
        await operator.sees(f"Deleted the skill {name}")
        await operator.press("tab enter")
        assert "were there before" in operator.screen and "Quartz" not in operator.screen
        await operator.press("ctrl+y")
        await operator.sees("Press u to undo")
        await operator.press("k")
        assert "Press u to undo" not in operator.screen
