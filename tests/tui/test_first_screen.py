"""What the dashboard shows before any key is pressed."""

from tests.tui.driver import dashboard


async def test_waiting_writes_are_on_the_first_screen_each_with_its_status(home):
    home.skill("a")
    home.stage("add", days=56, action="add", content="A fact.")
    home.stage("patch", action="patch", name="a", old_string="Something long gone", new_string="x")
    home.write("pending/memory/cut.json", '{"id": "cut", "pay')
    assert home.inbox() == {"add": "ready", "patch": "outdated", "cut": "unreadable"}
    async with dashboard(home.open(), (80, 24)) as operator:
        assert "3 changes waiting for you, the oldest for 56 days" in operator.screen
