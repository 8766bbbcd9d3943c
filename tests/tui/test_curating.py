from contextlib import nullcontext

from tests.homes import idle
from tests.tui.driver import dashboard


async def test_a_pass_applies_just_what_is_included_and_a_skill_at_risk_can_be_pinned(demo):
    async with dashboard(demo.open()) as operator:
        await operator.press("3 t t t space a")
        assert "ups-battery-test" not in operator.screen
        await operator.press("ctrl+y end p ctrl+y")
        assert "1 of 1" in operator.screen
    skills = demo.skills()
    assert (skills["homelab/ups-battery-test"]["state"], skills["devops/nginx-502-triage"]["state"]) == (
        "stale",
        "stale",
    )
    assert skills["homelab/wireguard-add-peer"]["pinned"]


async def test_records_are_repaired_lost_lines_brought_back_and_the_host_paused(demo):
    async with dashboard(demo.open(), (80, 24)) as operator:
        await operator.press("7 t t a ctrl+y")
        assert "Every usage record agrees" in operator.screen
        await operator.press("4 t a ctrl+y")
        assert "nothing missing" in operator.screen
        await operator.press("3 t t t P enter ctrl+y")
        assert "only when you approve" in operator.screen
        await operator.press("7 t t t s")
        assert "▸ order-redirect" in operator.screen
    assert "fail2ban" in demo.read("skills/homelab/docker-disk-cleanup/SKILL.md")


async def test_marked_skills_are_archived_and_restored_together(home):
    for name in "abc":
        home.skill(f"cat/{name}")
    async with dashboard(home.open()) as operator:
        await operator.press("3 space space a ctrl+y")
        assert sorted(home.skills()) == [".archive/a", ".archive/b", "cat/c"]
        await operator.press("slash a r c h i v e d enter asterisk r ctrl+y")
    assert sorted(home.skills()) == ["cat/a", "cat/b", "cat/c"]


async def test_a_new_skill_is_validated_in_the_editor_and_its_draft_outlives_a_cancel(home):
    async with dashboard(home.open()) as operator:
        await operator.press("3 n A enter")
        assert "cannot name" in operator.screen
        await operator.press("backspace a enter end")
        area = operator.app.screen.area
        area.text += "Do it.\n"
        await operator.press("ctrl+s")
        assert "not be a valid skill" in operator.screen
        area.text = area.text.replace("description: ", "description: Does it.")
        await operator.press("ctrl+s escape q")
        assert "will be lost" in operator.screen
        await operator.press("escape n enter ctrl+s ctrl+y")
    assert home.skills()["a"]["description"] == "Does it."


async def test_an_edit_warns_when_the_agent_wrote_meanwhile_and_esc_asks_before_dropping_it(home):
    home.skill("a")
    home.usage({"a": idle(1)})
    async with dashboard(home.open()) as operator:
        await operator.press("3 e")
        operator.app.screen.area.text += "Mine.\n"
        home.skill("a", "Do the thing.\nTheirs.\n")
        await operator.press("escape")
        assert "Esc again" in operator.screen
        await operator.press("ctrl+s")
        assert "changed since you began" in operator.screen
        await operator.press("ctrl+s")
        assert "- Theirs." in operator.screen and "+ Mine." in operator.screen


async def test_the_operators_own_editor_leads_to_the_same_approval(home, monkeypatch):
    home.skill("a")
    monkeypatch.setenv("VISUAL", "sed -i s/thing/job/")
    async with dashboard(home.open()) as operator:
        monkeypatch.setattr(operator.app, "suspend", nullcontext)  # a test has no terminal to hand over
        await operator.press("3 E ctrl+y")
    assert "Do the job." in home.read("skills/a/SKILL.md")
