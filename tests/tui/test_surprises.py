"""What an operator and an agent do to an open dashboard that nobody planned for."""

import asyncio
import shutil

import pytest

from tests.tui.driver import dashboard, fixed_demo


@pytest.mark.parametrize("word", ["deploy", "day", "say", "already", "dy!", "ay"])
async def test_a_word_typed_on_skills_approves_nothing_even_with_enter(home, word):
    home.skill("a")
    before = home.tree()
    async with dashboard(home.open()) as operator:
        await operator.press(f"3 {' '.join(word)} space enter")
    assert home.tree() == before


async def test_a_plain_y_says_how_to_approve(home):
    home.skill("a")
    async with dashboard(home.open()) as operator:
        await operator.press("3 d y")
        assert "Press ctrl+y" in operator.screen and home.skills()
        await operator.press("ctrl+y")
    assert not home.skills()


async def test_it_follows_a_folder_that_is_replaced_by_a_copy(home):
    home.memory("First.")
    async with dashboard(home.open()) as operator:
        await operator.press("2")
        shutil.copytree(home.path / "memories", home.path / "copy")
        home.write("copy/MEMORY.md", "Second.")
        (home.path / "memories").rename(home.path / "old")
        (home.path / "copy").rename(home.path / "memories")
        await operator.sees("Second.")
        await operator.pilot.pause(0.5)
        home.memory("Third.")
        await operator.sees("Third.")


async def test_it_says_when_the_home_is_gone_and_goes_on_when_it_is_back(home):
    home.memory("First.", "Second.", "Third.")
    async with dashboard(home.open()) as operator:
        away = home.path.rename(home.path.with_name("away"))
        await operator.sees("not live")
        assert "is gone" in operator.app.dashboard.feed.trouble and not home.path.exists()
        away.rename(home.path)
        await operator.sees("● live")
        await operator.press("2")
        home.memory("First.", "Second.", "Third.", "Fourth.")
        await operator.sees("Fourth.")
    assert len(home.json("history")) == 1


async def test_the_palette_is_not_opened_twice_when_a_dialog_comes_between(demo):
    async with dashboard(demo.open()) as operator:
        await operator.press("2 ctrl+p")
        operator.app.dashboard.action_help()
        await operator.press("ctrl+p escape escape")
        assert operator.app.screen is operator.app.dashboard


async def test_one_replace_is_one_row_which_is_marked_once_it_is_undone(home):
    home.memory("Use tabs.", "Coffee is at nine.", "Lives in Graz.")
    home.json("status")
    home.memory("Use tabs.", "Drinks only tea.", "Lives in Graz.")
    async with dashboard(home.open()) as operator:
        await operator.press("6")
        assert "1 of 1" in operator.screen
        await operator.press("u ctrl+y")
        assert any("undone" in row and "Reworded in" in row for row in operator.screen.splitlines())
    assert home.entries() == ["Use tabs.", "Coffee is at nine.", "Lives in Graz."]


async def test_the_overview_counts_as_the_screens_do_and_puts_the_gravest_first(demo):
    demo.write("memories/USER.md", "§\n" + demo.read("memories/USER.md"))
    demo.memory(*(entry for entry in demo.entries() if "password" not in entry), "word " * 300)
    async with dashboard(demo.open()) as operator:
        feed = operator.app.dashboard.feed
        texts = [need.text for need in feed.needs]
        assert (
            "too full to save" in texts[0] and "over its cap" in texts[1] and any("misread" in text for text in texts)
        )
        assert any(text.startswith(f"{len(feed.groups)} groups") for text in texts)
        await operator.press("4")
        assert f"1 of {len(feed.groups)}" in operator.screen


async def test_a_dialog_that_is_answered_twice_takes_the_first_answer(home):
    async with dashboard(fixed_demo(home.path), demo=True) as operator:
        await operator.press("H")
        await operator.sees("Worst first")
        await operator.press("j")
        switcher = operator.app.screen
        for answer in (switcher.action_accept, switcher.action_accept, switcher.action_cancel):
            switcher.call_next(answer)
        await operator.sees("· shop ●")
        assert operator.app.screen is operator.app.dashboard


async def test_a_profile_that_is_left_just_as_it_paints_stops_its_work(home):
    async with dashboard(home.open()) as operator:
        screen = operator.app.dashboard
        await screen.pause()
        waiting, painted = asyncio.Event(), asyncio.Event()

        async def wait_for_refresh():
            waiting.set()
            await painted.wait()

        screen.wait_for_refresh = wait_for_refresh
        screen.resume()
        await waiting.wait()
        painted.set()
        await asyncio.sleep(0)
        async with asyncio.timeout(20) as patience:
            await screen.pause()
        assert not patience.expired()


async def test_paging_an_empty_palette_does_nothing(home):
    async with dashboard(home.open()) as operator:
        for key in ("ctrl+p", "pagedown", "pageup"):
            operator.app.simulate_key(key)
        await operator.press("z z q x pagedown pageup escape")
        assert operator.app.is_running


async def test_work_that_ends_after_its_dialog_has_closed_does_no_harm(home):
    async with dashboard(home.open()) as operator:
        await operator.press("H")
        switcher = operator.app.screen
        await operator.press("escape")
        switcher.remark("Too late.")
        assert "Too late" not in operator.screen
