"""No order of keys crashes the dashboard, and no key but the one that approves changes the agent's files."""

import random
import string

import pytest

from tests.faults.soak import amount
from tests.tui.driver import dashboard, fixed_demo

KEYS_A_RUN = amount(150, 500)
LETTERS = [letter for letter in string.ascii_letters if letter not in "EN"]  # those two start $EDITOR
SIGNS = ["slash", "asterisk", "question_mark", "space", "left_square_bracket", "right_square_bracket"]
MOVES = ["enter", "escape", "up", "down", "pageup", "pagedown", "home", "end", "backspace"]
TYPED = [*LETTERS, *"1234567" * 3, *SIGNS, *MOVES, *["escape"] * 10, *["enter", "a", "t", "j"] * 2]
CHORDS = ["tab", "shift+tab", "ctrl+p", "ctrl+t", "ctrl+r", "ctrl+s", "ctrl+n", "ctrl+e", *["ctrl+y"] * 6]
SIZES = [(80, 24), (120, 40), (200, 50), (40, 12)]


async def hammer(home, seed, keys):
    """Half of the keys come before the screen has dealt with the last one. Quitting is put off."""
    draw = random.Random(seed)
    async with dashboard(fixed_demo(home.path), SIZES[seed % len(SIZES)], demo=True) as operator:
        before, operator.app.exit = home.tree(), lambda *_, **__: None
        for _ in range(KEYS_A_RUN):
            operator.app.simulate_key(draw.choice(keys))
            if draw.random() < 0.5:
                await operator.pilot.pause()
            if draw.random() < 0.01:
                await operator.pilot.resize_terminal(*draw.choice(SIZES))
        for _ in range(5):  # the driver closes the app at once, where quitting would wait for the keys before it
            await operator.pilot.pause(0.1)
        assert operator.app.is_running and operator.app._exception is None
        del operator.app.exit
    return before


@pytest.mark.parametrize("seed", range(amount(2, 20)))
async def test_random_keys_crash_nothing(home, seed, record_property):
    await hammer(home, seed, [*TYPED, *CHORDS])
    record_property("random keys", KEYS_A_RUN)


@pytest.mark.parametrize("seed", range(100, 100 + amount(1, 6)))
async def test_whatever_is_typed_changes_none_of_the_agents_files(home, seed, record_property):
    before = await hammer(home, seed, TYPED)
    assert agents_own(home.tree()) == agents_own(before)
    record_property("typed keys that approved nothing", KEYS_A_RUN)


def agents_own(tree):
    return {path: content for path, content in tree.items() if "trimtab" not in path.split("/")}
