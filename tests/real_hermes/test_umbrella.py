def test_hermes_lists_the_umbrella_and_not_its_members_and_loads_their_files(home, hermes_on):
    for job in ("brew", "store", "taste"):
        home.write(home.skill(f"food/tea-{job}", f"How to {job}.\n") / "scripts/run.sh", f"echo {job}")
    hermes = hermes_on(home)
    (family,) = home.json("skills", "families")
    home.json("skills", "umbrella", family["name"], *family["members"], "--yes")
    theirs = hermes.ask(
        """
        from agent.prompt_builder import build_skills_system_prompt
        from tools.skills_tool import skill_view, skills_list
        files = (None, "references/tea-store/GUIDE.md", "references/tea-store/scripts/run.sh")
        answer({
            "index": build_skills_system_prompt(),
            "listed": [skill["name"] for skill in json.loads(skills_list())["skills"]],
            "loaded": [json.loads(skill_view("tea-guides", file))["content"] for file in files],
        })
        """
    )
    router, guide, script = theirs["loaded"]
    assert "- tea-guides: brew, store, taste" in theirs["index"] and "tea-store" not in theirs["index"]
    assert theirs["listed"] == ["tea-guides"] and len(theirs["index"]) == home.json("status")["index_cost"]
    assert "references/tea-store/GUIDE.md" in router and guide.endswith("How to store.\n") and script == "echo store"
