from tests.long_skills import long_body
from tests.tui.driver import dashboard


async def test_a_finding_offers_its_split_or_link_repair_and_advice_is_folded(home):
    home.skill("big", long_body(105_000), "Is big.", header="version: 1\n")
    home.write(home.skill("linked", "See [gears](gears.md).\n") / "assets/gears.md", "Gears.")
    async with dashboard(home.open()) as operator:
        await operator.press("7 t")
        await operator.sees("f: split")
        assert "top-level keys" not in operator.screen
        await operator.press("f")
        await operator.sees("Split big")
        await operator.press("ctrl+y")
        await operator.sees("f: relink")
        await operator.press("f")
        await operator.sees("Relink linked")
        await operator.press("ctrl+y")
        await operator.sees("Nothing in the live skills")
        await operator.press("A")
        await operator.sees("top-level keys")
    assert len(home.read("skills/big/SKILL.md")) < 20_000
    assert "(assets/gears.md)" in home.read("skills/linked/SKILL.md")
