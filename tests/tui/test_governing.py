from tests.tui.driver import dashboard


async def test_marked_writes_show_whether_they_fit_and_are_applied_or_rejected_together(home):
    home.limit(100)
    for days, name in enumerate("cba"):
        home.stage(name, days, action="add", content=name * 40)
    async with dashboard(home.open()) as operator:
        await operator.press("5 asterisk")
        assert "Each fits, but together they put MEMORY.md 26 chars over" in operator.screen
        await operator.press("end space a ctrl+y")
        assert home.entries() == ["a" * 40, "b" * 40] and "no room" in operator.screen
        await operator.press("x ctrl+y")
        await operator.sees("Nothing is waiting")


async def test_a_write_with_no_room_comes_with_its_trim_and_an_outdated_one_is_edited(demo):
    async with dashboard(demo.open()) as operator:
        await operator.press("5 j j a")
        assert "so this trims 1 entry as well" in operator.screen
        await operator.press("ctrl+y k e ctrl+s ctrl+y")
    assert "tea importer" in demo.entries()[-1] and "`volumes`" in demo.read(
        "skills/homelab/docker-disk-cleanup/SKILL.md"
    )


async def test_a_blocked_write_needs_an_override_with_a_reason(demo):
    async with dashboard(demo.open()) as operator:
        await operator.press("5 end a ctrl+y")
        assert "upload-private-file" in operator.screen and "Estimated by matching words" in operator.screen
        await operator.press("o enter")
        assert "needs a reason" in operator.screen
        await operator.press("o k enter ctrl+y")
    assert demo.json("history")[0]["override"]["reason"] == "ok"


async def test_an_alert_leads_to_its_remedy_and_a_finding_can_be_dismissed_and_recalled(demo):
    async with dashboard(demo.open()) as operator:
        await operator.press("j j enter")
        assert "deploy-shop has changed since" in operator.screen
        await operator.press("a ctrl+y x t t t")
        assert "1 of 1" in operator.screen and "secret" in operator.screen
        await operator.press("x")
        assert "Nothing has been dismissed" in operator.screen
    assert "Never deploy on a Friday" in demo.read("skills/devops/deploy-shop/SKILL.md")


async def test_the_agents_change_appears_live_and_is_reverted_from_history(home):
    home.memory("Use tabs.")
    async with dashboard(home.open()) as operator:
        await operator.press("6")
        home.memory("Use tabs.", "Something silly.")
        await operator.sees("by agent")
        await operator.press("u ctrl+y")
        home.stage("aa", action="add", content="Later.")
        await operator.sees("Inbox•1")
    assert home.entries() == ["Use tabs."]


async def test_a_new_entry_goes_through_the_save_gate(home):
    async with dashboard(home.open()) as operator:
        await operator.press("2 n")
        operator.app.screen.area.text = "Thanks!"
        await operator.press("ctrl+s")
        assert "one moment" in operator.screen
        operator.app.screen.area.text = "Prefers short answers."
        await operator.press("ctrl+s ctrl+y")
    assert home.entries("USER.md") == ["Prefers short answers."]


async def test_marking_all_leaves_out_a_write_to_a_pinned_skill(home):
    home.skill("held")
    home.usage({"held": {"pinned": True}})
    home.stage("a", 2, action="add", content="Uses port 7001.")
    home.stage("b", 1, action="patch", name="held", old_string="Do the", new_string="Do a")
    async with dashboard(home.open()) as operator:
        await operator.press("5 asterisk")
        assert "1 marked" in operator.screen and "Not marked: 1 write, since its skill is pinned" in operator.screen


async def test_a_secret_in_several_places_is_one_row_that_is_redacted_and_then_erased(home):
    for name in "abc":
        home.skill(name, f"The password for {name} is Tall-Heron-42\n")
    async with dashboard(home.open()) as operator:
        await operator.press("7")
        await operator.sees("3 places")
        assert "1 of 1" in operator.screen
        await operator.press("a ctrl+y")
        await operator.sees("Erase 1 secret")
        await operator.press("ctrl+y")
        assert any(b"Heron" in blob.read_bytes() for blob in home.path.glob("trimtab/blobs/*"))
        await operator.press("escape 6 F ctrl+e")
    assert not any(b"Heron" in file.read_bytes() for file in home.path.rglob("*") if file.is_file())
