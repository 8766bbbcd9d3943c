from tests.tui.driver import dashboard


async def test_a_waiting_cap_is_shown_without_the_rest_of_the_config_and_applied_from_the_inbox(home):
    home.write("config.yaml", "{door: plainword, memory: {memory_char_limit: 2500}}\n")
    home.json("memory", "limit", "3000")
    async with dashboard(home.open()) as operator:
        await operator.press("5")
        assert "memory.memory_char_limit: 3000" in operator.screen
        assert "plainword" not in operator.screen
        await operator.press("a ctrl+y 6")
        await operator.sees("Raise the cap")
        assert "plainword" not in operator.screen
        await operator.press("1")
        await operator.sees("3,000")
    assert "memory_char_limit: 3000" in home.read("config.yaml")
