import gc
import json

import pytest
from rich.cells import cell_len
from textual.events import Key

from tests.tui.driver import dashboard
from trimtab.tui.dialogs.description import DescriptionEditor
from trimtab.tui.dialogs.dialog import Dialog
from trimtab.tui.dialogs.models import ModelTrouble
from trimtab.tui.dialogs.paste import CopyAndPaste
from trimtab.tui.dialogs.progress import ProgressDialog

HOSTILE = "[/bold] [@click=app.quit]x \x1b[2J\u202e"


async def test_trim_merge_undo_undo_ends_byte_identical(demo):
    original = demo.tree()
    async with dashboard(demo.open()) as operator:
        await operator.press("2 a")
        assert demo.tree() == original
        await operator.press("ctrl+y")
        trimmed = demo.tree()
        assert "Teapot" not in demo.read("memories/MEMORY.md") and "nothing to apply" in operator.screen
        await operator.press("4 j a ctrl+y")
        assert (demo.path / "skills/.archive/pg-dump-nightly").is_dir()
        await operator.press("u ctrl+y")
        assert demo.tree() == trimmed
        await operator.press("u ctrl+y")
    assert demo.tree() == original


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
async def test_visiting_every_screen_and_cancelling_every_dialog_changes_nothing(demo, size):
    before, inbox, opened = demo.tree(), demo.json("inbox"), set()
    dialogs = {
        "1": "u H I enter",
        "2": "e d a x o F L n",
        "3": "u p a d e n D x",
        "4": "m e D n a",
        "5": "a e x",
        "6": "u",
        "6 t": "r F",
        "7": "a",
        "3 t slash d i s k enter": "s",
        "3 t t": "a p P",
    }
    async with dashboard(demo.open(), size) as operator:
        for screen, keys in dialogs.items():
            await operator.press(screen)
            for key in [*keys.split(), "question_mark"]:
                await operator.press(key)
                assert isinstance(operator.app.screen, Dialog), (screen, key)
                opened.add(type(operator.app.screen))
                await operator.press("escape")
                assert operator.app.screen is operator.app.dashboard
    assert opened == {*Dialog.__subclasses__(), DescriptionEditor} - {ProgressDialog, CopyAndPaste, ModelTrouble}
    assert demo.tree() == before and demo.json("inbox") == inbox


async def test_the_bars_move_with_each_choice_and_apply_does_what_they_show(home):
    home.memory("Away in Bonn until 2025-03-04.", "Port is 7001, as it has long been.", "Lives in Graz.", "Use tabs.")
    async with dashboard(home.open()) as operator:
        for keys, total in (
            ("2", "−33"),
            ("space", "   0"),
            ("j e f7 P o r t ctrl+s", "−30"),
            ("j d j j enter", "−47"),
            ("j R", "−59"),
        ):
            await operator.press(keys)
            assert f"{total} chars" in operator.screen.splitlines()[1]
        await operator.press("a ctrl+y")
    assert (home.entries(), home.entries("USER.md")) == (["Away in Bonn until 2025-03-04.", "Port"], ["Lives in Graz."])


async def test_the_screen_follows_the_disk_and_keeps_the_cursor_and_choices(home):
    home.memory("Alpha rule.", "Beta rule.")
    async with dashboard(home.open()) as operator:
        await operator.press("2 j R")
        home.memory("Newcomer.", "Alpha rule.", "Beta rule.")
        await operator.sees("Newcomer.")
        (row,) = (line for line in operator.screen.splitlines() if "▸" in line)
        assert "REMOVE" in row and "Beta rule." in row
        await operator.press("3")
        home.skill("new-category/first")
        await operator.sees("first: Does a thing.")
        home.skill("new-category/first", description="Patched.")
        await operator.sees("first: Patched.")


async def test_an_entry_that_changes_while_the_dialog_is_open_is_not_applied(home):
    home.memory("Away in Bonn until 2025-03-04.")
    async with dashboard(home.open()) as operator:
        await operator.press("2 a")
        home.memory("Clean the fan monthly.")
        await operator.press("ctrl+y")
        assert "Outdated" in operator.screen
    assert home.entries() == ["Clean the fan monthly."]


async def test_removing_a_survivor_leaves_its_duplicate_out(home):
    home.memory("Run the linter before each commit.", "Always run the linter before committing.")
    async with dashboard(home.open()) as operator:
        await operator.press("2 R a ctrl+y")
    assert home.entries() == ["Always run the linter before committing."]


async def test_a_need_jumps_to_its_entry_and_a_secret_shows_only_on_request(demo):
    async with dashboard(demo.open()) as operator:
        await operator.press("j enter")
        assert "TRIM · secret" in operator.screen and "Teapot" not in operator.screen
        await operator.press("e")
        assert "Teapot" not in operator.screen
        await operator.press("escape v")
        assert "Teapot" in operator.screen


async def test_skills_filter_and_sort(demo):
    async with dashboard(demo.open()) as operator:
        await operator.press("3 slash s t a l e space c s v enter")
        assert "1 of 1" in operator.screen and "tidy-csv" in operator.screen
        await operator.press("escape s")
        assert "sorted by lru" in operator.screen and "▸ ups-battery-test" in operator.screen


async def test_a_merge_follows_the_operators_choices_and_shows_what_an_edit_loses(demo):
    async with dashboard(demo.open()) as operator:
        await operator.press("4 s l l")
        assert "Merge into tidy-csv" in operator.screen and "references/csv-clean.md" in operator.screen
        await operator.press("e")
        area = operator.app.screen.area
        line = next(line for line in area.text.splitlines() if line.startswith("A supplier"))
        area.text = area.text.replace(line, "")
        await operator.press("ctrl+s a")
        assert "This merge loses 1 line" in operator.screen and line in operator.screen
        await operator.press("ctrl+y")
    assert line not in demo.read("skills/data/tidy-csv/SKILL.md")


async def test_not_duplicates_takes_the_group_away_for_good(demo):
    async with dashboard(demo.open()) as operator:
        await operator.press("4 n ctrl+y")
        assert "tidy-csv" not in operator.screen
    assert "tidy-csv" not in demo.run("skills", "overlaps").out


async def test_the_inbox_applies_and_history_restores_one_entry(demo):
    async with dashboard(demo.open()) as operator:
        await operator.press("5 j j j a ctrl+y")
        assert "Inbox•5" in operator.screen and "trade fair" not in demo.read("memories/USER.md")
        await operator.press("6 t slash f a i r enter r ctrl+y")
    assert "trade fair" in demo.entries("USER.md")[-1]


async def test_read_only_says_why_it_cannot_apply(demo):
    before = demo.tree()
    async with dashboard(demo.open(read_only=True)) as operator:
        await operator.press("2 R a ctrl+y")
        assert "Read-only: nothing can be applied" in operator.screen
    assert demo.tree() == before and not (demo.path / "trimtab/decisions.json").exists()


async def test_an_empty_home_says_what_to_do_and_every_key_is_harmless(home):
    async with dashboard(home.open(), (80, 24)) as operator:
        for screen, hint in zip(
            (*"1234567", "1 a", "3 t t t"),
            (
                "Nothing needs you",
                "no entries yet",
                "no skills yet",
                "To merge",
                "Nothing is waiting",
                "Nothing has changed",
                "Nothing is wrong",
                "No runs yet",
                "Nothing is due",
            ),
            strict=True,
        ):
            await operator.press(screen)
            assert hint in operator.screen
            await operator.press(
                "j enter space K e d a s l m n escape x r u o escape p escape"
                if screen != "3 t t t"
                else "space p 4 t a r 7 t t a"
            )
            assert operator.app.screen is operator.app.dashboard
            operator.app.clear_notifications()


async def test_hostile_text_stays_text_and_wide_glyphs_keep_columns_aligned(home):
    home.memory(f"2025-03-04: it rained. {HOSTILE}", "한" * 200, "字 " * 9)
    for name in "ab":
        home.skill(
            name,
            f"# {HOSTILE}\n\nPack the folder with tar, then list it.\n",
            json.dumps(HOSTILE),
            name=json.dumps(f"{HOSTILE}{name}"),
        )
    home.write("skills/[b]\x1b/SKILL.md", "broken")
    async with dashboard(home.open()) as operator:
        seen = ""
        for key in [
            "enter",
            "escape",
            "2",
            "e",
            "escape",
            "a",
            "y",
            "3",
            "j",
            "4",
            "m",
            "escape",
            "n",
            "escape",
            "a",
            "y",
            "6",
            "t",
            "1",
        ]:
            await operator.press(key)
            seen += operator.screen
            if key == "2":
                assert {cell_len(line) for line in operator.screen.splitlines() if "KEEP" in line} == {120}
    assert r"[/bold] [@click=app.quit]x \x1b[2J\u202e" in seen
    assert not set(seen) & set("\x1b\u202e")


async def test_the_mouse_and_the_palette_reach_actions(demo):
    async with dashboard(demo.open()) as operator:
        await operator.pilot.click(offset=(15, 0))
        await operator.settle()
        await operator.pilot.click(offset=(40, 9))
        await operator.sees("4. TRIM")
        await operator.press("ctrl+p w o r d i n g")
        await operator.sees("Key: e")
        await operator.press("enter")
        await operator.sees("The entry's new wording")


async def test_a_key_that_is_typed_ahead_goes_to_the_new_screen_and_a_digit_to_the_filter(demo):
    async with dashboard(demo.open()) as operator:
        await operator.press("3 slash 5 0 2 enter")
        assert "▸ nginx-502-triage" in operator.screen
        for key in "2a":
            operator.app.post_message(Key(key, key))
        await operator.sees("Trim MEMORY.md")


async def test_a_click_on_a_tick_leaves_the_entry_out(home):
    home.memory("Use tabs.", "Away in Bonn until 2025-03-04.")
    async with dashboard(home.open()) as operator:
        await operator.press("2")
        row = next(n for n, line in enumerate(operator.screen.splitlines()) if "✓" in line)
        await operator.pilot.click(offset=(operator.screen.splitlines()[row].index("✓"), row))
        await operator.settle()
        assert "✓" not in operator.screen and "   0 chars" in operator.screen


async def test_a_click_on_a_key_in_the_bottom_line_presses_it(home):
    async with dashboard(home.open()) as operator:
        await operator.pilot.click(offset=(operator.screen.splitlines()[-1].index("Help"), 39))
        await operator.sees("Help: Overview")


async def test_on_a_terminal_garbage_is_collected_on_a_timer(home, monkeypatch):
    monkeypatch.setattr("trimtab.tui.app._BETWEEN_COLLECTIONS", 0.01)
    monkeypatch.setattr("trimtab.tui.app._collect_in_small_steps", lambda: None)
    async with dashboard(home.open()) as operator:
        before = gc.get_stats()[2]["collections"]
        operator.app.schedule_collections()
        for _ in range(100):
            if gc.get_stats()[2]["collections"] < before + 3:
                await operator.pilot.pause(0.01)
        assert gc.get_stats()[2]["collections"] >= before + 3 and operator.app.is_running
